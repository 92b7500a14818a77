import { MAIN_THREAD } from '../../engine/state.js';
import { restoreGuardedFiles } from '../integrity/guard.js';
import { keepAsPatch } from '../worktree/boundary.js';
import { type Driver, report } from './driver.js';

/** Closes the steps that a dead process had begun, and keeps what its sessions had written. */
export async function recoverSteps({ run, worktrees }: Driver): Promise<void> {
  for (const { thread, key, kind, commit } of [...run.view.running.values()]) {
    const workspace = run.state.threads[thread]?.workspace ?? MAIN_THREAD;
    restoreGuardedFiles(run.paths, thread);
    const worktree = kind === 'agent' ? worktrees.asLeft(workspace, commit) : undefined;
    const patch =
      worktree && (await keepAsPatch(run, worktree, await worktree.changes(), `${key}.${run.view.steps.length}`));
    report(run, { thread, key, workspace }, { type: 'step-interrupted', patch });
  }
}

/** A person may have tried a fix in the waiting run's worktree, which the next step would wipe. */
export async function keepHandEdits({ run, host, worktrees }: Driver): Promise<void> {
  const { view, entries } = run;
  const wasAtRest =
    entries.findLast(({ type }) => type === 'opened' || type === 'paused' || type === 'stopped')?.type !== 'opened';
  const worktree =
    wasAtRest && view.running.size === 0 && !host.workspace ? worktrees.asLeft(MAIN_THREAD, view.head) : undefined;
  const patch = worktree && (await keepAsPatch(run, worktree, await worktree.changes(), `by-hand.${entries.length}`));
  if (!patch) return;

  const warning = `Changes in the run's worktree were set aside as ${patch}. For the run to take a change in, commit it on ${view.started.branch}.`;
  run.append({ type: 'warned', warning });
}
