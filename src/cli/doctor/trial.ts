import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { projectEnvironment } from '../../agent/environment.js';
import { Workspace } from '../../git/workspace.js';
import { LinkedWorktree } from '../../git/worktree.js';
import type { Settings } from '../../options/settings.js';
import { Capture } from '../../process/capture.js';
import { type Environment, isSuccess } from '../../process/child.js';
import { describeEnding, launcher } from '../../process/launch.js';
import type { Sandbox } from '../../process/sandbox.js';
import { PROJECT_GATE } from '../../run/store/layout.js';
import type { RunStorage } from '../../run/store/storage.js';
import { copyFromCheckout, SETUP_TIMEOUT_MS } from '../../run/worktree/thread-worktree.js';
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
  const { base, settings } = conditions;
  const directory = join(repository.scratch('trial'), basename(repository.root));
  const worktree = await LinkedWorktree.add(repository, directory, base);
  try {
    const workspace = new Workspace(repository, directory, base);
    await workspace.reset(base);
    await worktree.show(workspace);
    await copyFromCheckout(repository, settings.copy, directory);

    const run = shellIn(storage, directory, conditions);
    const setup = settings.setup === undefined ? undefined : await run('setup', settings.setup, SETUP_TIMEOUT_MS);
    if (setup) yield setup;
    if (setup?.status === 'problem') return;

    const command = settings.gate ?? (existsSync(join(directory, PROJECT_GATE)) ? PROJECT_GATE : undefined);
    if (command === undefined) {
      yield { status: 'note', subject: 'gate', text: NO_GATE };
      return;
    }
    const gate = await run('gate', command, settings.gateTimeoutMs);
    yield gate.status === 'ok' ? gate : { ...gate, text: `${gate.text}\n${RED_GATE_ADVICE}` };
  } finally {
    worktree.remove();
  }
}

function shellIn(
  { repository, redactor }: RunStorage,
  cwd: string,
  { env, sandbox, signal }: Conditions,
): (subject: string, command: string, timeoutMs: number) => Promise<Finding> {
  const launch = launcher({ redactor, sandbox, registry: repository.scratch('children') });

  return async (subject, command, timeoutMs) => {
    const capture = new Capture(repository.scratch(`${subject}.log`));
    const startedAt = performance.now();
    const ending = await launch({
      command: 'bash',
      args: ['-eo', 'pipefail', '-c', command],
      cwd,
      env: projectEnvironment(env, []),
      timeoutMs,
      signal,
      onLine: (line) => capture.line(line),
    });
    capture.close();

    if (isSuccess(ending)) {
      return { status: 'ok', subject, text: `${command} passed in ${formatDuration(performance.now() - startedAt)}` };
    }
    const output = bothEnds(capture.excerpt(4000));
    return { status: 'problem', subject, text: `${command} ${describeEnding(ending)}.`, output };
  };
}

/** An installer gives its reason first and then its usage, and a test runner gives its verdict last. */
function bothEnds(output: string): string {
  const lines = output.trim().split('\n');
  return [...lines.slice(0, 8), lastLines(lines.slice(8).join('\n'), 14)].join('\n').trimEnd();
}
