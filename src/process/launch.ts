import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { ChildEnding, ChildRequest, Launch } from './child.js';
import { LineSplitter } from './lines.js';
import type { Access } from './mounts.js';
import { endProcessTree, newMarker } from './process-tree.js';
import type { Redactor } from './redactor.js';
import { noteChild } from './registry.js';
import type { Sandbox } from './sandbox.js';

export { endSurvivors } from './registry.js';

export interface LauncherOptions {
  readonly redactor: Redactor;
  readonly sandbox?: Sandbox;
  readonly access?: Access;
  /** A directory of this machine in which live children are noted, for `endSurvivors`. */
  readonly registry: string;
}

/** How long to wait for the last output, when something that outlived the child still holds its pipes. */
const DRAIN_MS = 150;
const YOUNG_MS = 1000;
/** A timer fires at once for anything longer. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function launcher(options: LauncherOptions): Launch {
  return async (request) => {
    if (request.signal.aborted) return { kind: 'interrupted' };

    const marker = newMarker();
    const child = await start(request, marker, options);
    if (typeof child === 'string') return { kind: 'not-started', reason: child };
    return supervise(child, marker, request, options);
  };
}

/** Completes a sentence that begins with the child, as in "The gate exited with code 1". */
export function describeEnding(ending: ChildEnding): string {
  switch (ending.kind) {
    case 'exited':
      return `exited with code ${ending.code}`;
    case 'killed':
      return `was killed by ${ending.signal}`;
    case 'timed-out':
      return 'timed out';
    case 'not-started':
      return `could not be started: ${ending.reason}`;
    case 'interrupted':
      return 'was interrupted';
  }
}

type Child = ChildProcessWithoutNullStreams & { readonly pid: number };

/** The child, or why there is none. */
async function start(request: ChildRequest, marker: string, options: LauncherOptions): Promise<Child | string> {
  const { command, args } = confine(request, options);
  try {
    const child = spawn(command, args, { cwd: request.cwd, env: { ...request.env, [marker]: '1' }, detached: true });
    if (child.pid !== undefined) return child as Child;
    throw await new Promise<Error>((resolve) => child.once('error', resolve));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== 'ENOENT') return options.redactor.redact(message);
    return existsSync(request.cwd) ? `${command} was not found` : `its folder ${request.cwd} does not exist`;
  }
}

function confine(
  request: ChildRequest,
  { sandbox, access, registry }: LauncherOptions,
): Pick<ChildRequest, 'command' | 'args'> {
  if (!sandbox) return request;
  const { writable, readOnly, hidden } = access ?? { writable: [request.cwd], readOnly: [], hidden: [] };
  // A forged note would have the next Gantry end a process of the child's choosing.
  mkdirSync(registry, { recursive: true });
  return sandbox.wrap(request, { writable, readOnly, hidden: [...hidden, registry] });
}

async function supervise(
  child: Child,
  marker: string,
  request: ChildRequest,
  { redactor, registry, sandbox }: LauncherOptions,
): Promise<ChildEnding> {
  const startedAt = performance.now();
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const output = (['stdout', 'stderr'] as const).map((name) => ({
    stream: child[name].setEncoding('utf8'),
    lines: new LineSplitter(redactor, (line) => request.onLine(line, name)),
  }));
  // A child is free not to read its input.
  child.stdin.on('error', () => {});
  if (typeof request.input === 'object') request.input.pipe(child.stdin);
  else child.stdin.end(request.input);

  let forget: (() => void) | undefined;
  const over = new AbortController();
  try {
    forget = noteChild(registry, marker, child.pid);
    return await Promise.race([endingOf(child, request, over.signal), ...output.map(relay)]);
  } finally {
    over.abort('over');

    // A script's `> >(tee log)` is still passing its last lines on.
    if (child.exitCode !== null) await briefly(closed);
    const young = performance.now() - startedAt < YOUNG_MS;
    await endProcessTree({ group: child.pid, marker, young, sandboxed: sandbox !== undefined }, request.stopSignal);
    await briefly(closed);

    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    forget?.();
    for (const { lines } of output) lines.end();
  }
}

/** Whichever comes first: the exit, the time limit or an interruption. It stops watching once the child is `over`. */
function endingOf(child: Child, { signal, timeoutMs }: ChildRequest, over: AbortSignal): Promise<ChildEnding> {
  return new Promise((resolve) => {
    child.once('exit', (code, killer) =>
      resolve(code === null ? { kind: 'killed', signal: String(killer) } : { kind: 'exited', code }),
    );

    const interrupt = (): void => resolve({ kind: 'interrupted' });
    signal.addEventListener('abort', interrupt);
    over.addEventListener('abort', () => signal.removeEventListener('abort', interrupt));
    if (signal.aborted) interrupt();

    if (timeoutMs === undefined) return;
    const timer = setTimeout(() => resolve({ kind: 'timed-out' }), Math.min(timeoutMs, LONGEST_TIMER_MS));
    over.addEventListener('abort', () => clearTimeout(timer));
  });
}

/** Passes a stream's text on, and settles only if the taker of its lines throws. */
function relay({ stream, lines }: { stream: Readable; lines: LineSplitter }): Promise<never> {
  return new Promise((_, reject) => {
    stream.on('data', (chunk: string) => {
      try {
        lines.write(chunk);
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    });
  });
}

function briefly(closed: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    // After a stall timers fire before pipes are read, and `setImmediate` gives the pipes their turn.
    const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    void closed.then(() => clearTimeout(timer)).then(resolve);
  });
}
