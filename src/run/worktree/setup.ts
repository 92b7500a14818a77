import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../git/repository.js';
import { untrackedMatching } from '../../git/user-checkout.js';
import { Capture } from '../../process/capture.js';
import { isSuccess } from '../../process/child.js';
import { describeEnding } from '../../process/launch.js';
import type { Host } from '../execute/host.js';
import { Interrupted } from '../execute/interruption.js';
import { UNSHARED } from '../store/layout.js';
import { trustedFilters } from './filters.js';
import type { SetupFailure, ThreadWorktree, WorktreeContext } from './thread-worktree.js';

export const SETUP_TIMEOUT_MS = 60 * 60_000;
const EXCERPT_CHARS = 2000;

/**
 * Copies the user's ignored files in and runs `setup`, unless the worktree has had that. Whatever they leave is never
 * committed. A failure is left in `setupFailure`, since it may be the work's fault and not the option's.
 */
export async function setUp(context: WorktreeContext, worktree: ThreadWorktree, signal: AbortSignal): Promise<void> {
  const { run, host } = context;
  const { setup, copy } = host.settings;
  const { record, workspace, repository } = worktree;
  if ((!setup && copy.length === 0) || (record.prepared === setupOptions(host) && !record.isSetupStale)) return;

  if (record.prepared !== setupOptions(host)) await copyFromCheckout(run.storage.repository, copy, worktree.directory);
  worktree.mayBeDirty = true;
  worktree.setupFailure = setup ? await runSetup(context, worktree, setup, signal) : undefined;
  if (worktree.setupFailure) return;

  await repository.keepAsBaseline();
  worktree.remember({ filters: (await trustedFilters(run, repository)) ?? record.filters });
  const spared = [...record.spared, ...(await workspace.untracked())];
  worktree.remember({ prepared: setupOptions(host), isSetupStale: undefined, spared: [...new Set(spared)] });
  await workspace.reset(workspace.commit);
}

export function setupOptions({ settings: { setup, copy } }: Host): string {
  return JSON.stringify([setup, copy]);
}

/** Brings a worktree the files that git does not, such as an ignored `.env`. */
export async function copyFromCheckout(repository: Repository, globs: readonly string[], to: string): Promise<void> {
  if (globs.length === 0 || repository.root === to) return;
  for (const path of await untrackedMatching(repository, globs)) {
    cpSync(join(repository.root, path), join(to, path), { recursive: true, verbatimSymlinks: true });
  }
}

async function runSetup(
  { run, host, children }: WorktreeContext,
  { id, directory }: ThreadWorktree,
  setup: string,
  signal: AbortSignal,
): Promise<SetupFailure | undefined> {
  host.onNotice?.(`Setting up: ${setup}`);
  const capture = new Capture(join(run.directory, UNSHARED, `setup-${id}.log`));
  const ending = await children.shell({
    role: 'setup',
    text: `set -eo pipefail\n${setup}`,
    worktree: directory,
    timeoutMs: SETUP_TIMEOUT_MS,
    signal,
    onLine(line) {
      capture.line(line);
      host.onOutput?.('setup', line);
    },
  });
  capture.close();
  if (ending.kind === 'interrupted') throw new Interrupted();
  if (isSuccess(ending)) return undefined;

  const excerpt = capture.excerpt(EXCERPT_CHARS);
  return { reason: `The setup command ${describeEnding(ending)}.${children.sandboxAdvice(excerpt)}`, excerpt };
}
