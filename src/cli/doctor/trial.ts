import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { projectEnvironment } from '../../agent/environment.js';
import { SessionRepository } from '../../git/session-repository.js';
import { removeTree } from '../../git/stale-files.js';
import { Workspace } from '../../git/workspace.js';
import type { Settings } from '../../options/settings.js';
import { Capture } from '../../process/capture.js';
import { type Environment, isSuccess } from '../../process/child.js';
import { describeEnding, launcher } from '../../process/launch.js';
import { sandboxAdvice } from '../../process/sandbox-advice.js';
import type { Sandbox } from '../../process/sandbox.js';
import { checkoutRedirect } from '../../run/execute/checkout-redirect.js';
import { allowanceFor } from '../../run/execute/children.js';
import { unmatchedGlobWarnings } from '../../run/files/globs.js';
import { PROJECT_GATE } from '../../run/store/layout.js';
import type { RunStorage } from '../../run/store/storage.js';
import { copyFromCheckout, SETUP_TIMEOUT_MS } from '../../run/worktree/setup.js';
import { formatDuration, lastLines } from '../../text/format.js';

export interface Finding {
  readonly status: 'ok' | 'note' | 'problem';
  readonly subject: string;
  readonly text: string;
  /** The start and the end of what a failed command printed. */
  readonly output?: string;
}

interface Conditions {
  readonly base: string;
  readonly settings: Settings;
  readonly env: Environment;
  readonly sandbox?: Sandbox;
  readonly signal: AbortSignal;
}

const NO_GATE = 'none is given, so an agent would write one. To use your own, pass --gate.';
const RED_GATE_ADVICE =
  'A worktree has only what is committed: see --setup and --copy.\n' +
  'If the plan is to fix this, run it with --param baseline allow-red.';

/** Prepares a worktree as a run would, runs the gate in it, and removes it. */
export async function* trySetupAndGate(storage: RunStorage, conditions: Conditions): AsyncGenerator<Finding> {
  const { repository } = storage;
  const { base, settings, env } = conditions;
  const directory = join(repository.scratch('trial'), basename(repository.root));
  try {
    mkdirSync(directory, { recursive: true });
    const workspace = new Workspace(repository, directory, base);
    const own = new SessionRepository(repository, directory, repository.scratch('trial-git'));
    await Promise.all([own.create(), workspace.populate()]);
    own.show(workspace);
    await copyFromCheckout(repository, settings.copy, directory);

    const run = shellIn(storage, directory, {
      ...conditions,
      env: { ...env, ...(await checkoutRedirect(repository, base, env))(directory) },
    });
    const setup = settings.setup === undefined ? undefined : await run('setup', settings.setup, SETUP_TIMEOUT_MS);
    if (setup) yield setup;
    if (setup?.status === 'problem') return;
    for (const text of await unmatchedGlobWarnings(settings.protect, workspace))
      yield { status: 'note', subject: 'protect', text };

    const command = settings.gate ?? (existsSync(join(directory, PROJECT_GATE)) ? PROJECT_GATE : undefined);
    if (command === undefined) {
      yield { status: 'note', subject: 'gate', text: NO_GATE };
      return;
    }
    const gate = await run('gate', command, settings.gateTimeoutMs);
    yield gate.status === 'ok' ? gate : { ...gate, text: `${gate.text}\n${RED_GATE_ADVICE}` };
  } finally {
    removeTree(directory);
  }
}

function shellIn(
  { repository, redactor }: RunStorage,
  cwd: string,
  { env, sandbox, settings, signal }: Conditions,
): (subject: 'setup' | 'gate', command: string, timeoutMs: number) => Promise<Finding> {
  return async (subject, command, timeoutMs) => {
    const allowed = sandbox?.allowing(allowanceFor(subject, settings, repository.scratch('home')));
    const launch = launcher({ redactor, sandbox: allowed, registry: repository.scratch('children') });
    const capture = new Capture(repository.scratch(`${subject}.log`));
    const startedAt = performance.now();
    const ending = await launch({
      command: 'bash',
      args: ['-eo', 'pipefail', '-c', command],
      cwd,
      env: projectEnvironment(env, [], settings),
      timeoutMs,
      signal,
      onLine: (line) => capture.line(line),
    });
    capture.close();

    if (isSuccess(ending)) {
      return { status: 'ok', subject, text: `${command} passed in ${formatDuration(performance.now() - startedAt)}` };
    }
    const output = bothEnds(capture.excerpt(4000));
    return {
      status: 'problem',
      subject,
      text: `${command} ${describeEnding(ending)}.${sandbox ? sandboxAdvice(output) : ''}`,
      output,
    };
  };
}

/** An installer gives its reason first and then its usage, and a test runner gives its verdict last. */
function bothEnds(output: string): string {
  const lines = output.trim().split('\n');
  return [...lines.slice(0, 8), lastLines(lines.slice(8).join('\n'), 14)].join('\n').trimEnd();
}
