import type { StepResult } from '../../github/job/job-files.js';
import { findPullRequest } from '../../github/publish/pull-request.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { resume } from '../../run/lifecycle/operator.js';
import type { Home } from '../job/home.js';
import type { Job } from '../job/job.js';
import { skipped } from '../job/result.js';
import { continueRun, showRun } from '../job/runs.js';

/** One night of a goal. `checkAgain` begins the next generation, which leaves no trace if the goal holds. */
export async function runScheduledGoal(
  job: Job,
  latest: StoredRun,
  home: Home,
  checkAgain: () => Promise<StepResult>,
): Promise<StepResult> {
  const { view } = latest;
  const pull = view.head === view.started.base ? undefined : await findPullRequest(job.github, view.started.branch);
  if (pull?.state === 'merged') return checkAgain();
  if (pull?.state === 'closed') {
    return skipped(`${pull.url} was closed unmerged. Reopen it, or comment \`/gantry restart\` on it.`, view);
  }

  if (view.status === 'complete') {
    // The reports may have missed the night on which it finished.
    if (pull?.draft === false) return skipped(`${pull.url} waits to be merged.`, view);
    return !pull && (await leftNothingToMerge(job, view, home)) ? checkAgain() : showRun(job, latest);
  }

  const why = whyWait(view, home);
  if (why) return job.runner.event.name === 'schedule' ? skipped(why, view) : showRun(job, latest);
  return continueRun(job, latest, { home, isScheduled: true, steer: (run) => resume(run, { freshBudgets: true }) });
}

function whyWait(view: RunView, home: Home): string | undefined {
  const { stop, pause } = currentHalt(view) ?? {};
  const { run } = view.started;
  if (
    stop?.kind === 'aborted' ||
    pause?.reason === 'approval' ||
    pause?.reason === 'operator' ||
    pause?.reason === 'delivery'
  ) {
    return `Run ${run} waits for a person.`;
  }
  const wouldRepeat = stop && stop.resume !== 'entry' && view.origin.homeTip === home.tip;
  return wouldRepeat ? `Run ${run} is stopped, and ${home.branch} has not moved since.` : undefined;
}

/** With no pull request to say so: the run changed nothing, or a person merged or deleted its branch. */
async function leftNothingToMerge({ remote }: Job, { started, head, steps }: RunView, home: Home): Promise<boolean> {
  if (!steps.some((step) => step.result?.commit) || !(await remote.tip(started.branch))) return true;
  await remote.connect(head, home.tip);
  return remote.repository.isAncestor(head, home.tip);
}
