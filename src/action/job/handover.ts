import { dispatch } from '../../github/workflow.js';
import { isGate } from '../../ledger/queries.js';
import type { Pause } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { counted } from '../../text/format.js';
import type { Job } from './job.js';

/** The run is paused at a point from which only another job can continue. */
export function needsNewJob({ inputs }: Job, view: RunView): boolean {
  const reason = currentHalt(view)?.pause?.reason;
  return (
    reason === 'deadline' || (reason === 'gate' && inputs.lastStep) || (reason === 'matrix' && inputs.matrix === 'join')
  );
}

/** What keeps jobs from starting one another without end. */
export function brakeOnJobs({ record, inputs }: Job, view: RunView): Pause | undefined {
  if (currentHalt(view)?.pause?.reason === 'gate') {
    if (view.steps.some((step) => step.job === record.id && (isGate(step) || step.proof) && step.result))
      return undefined;
    return {
      reason: 'fault',
      note: 'No gate came to a verdict in this job. With `gates: steps`, a step that runs `gantry gate` must follow the action.',
    };
  }

  const { jobsUsed = 1, maxJobs = inputs.maxJobs } = view.origin;
  // The job that joins a matrix has counted the next one already.
  if (jobsUsed + (inputs.matrix === 'join' ? 0 : 1) <= maxJobs) return undefined;
  return {
    reason: 'budget',
    note: `The run has had ${counted(jobsUsed, 'job')}, which is \`max-jobs\`. Raise it: /gantry resume max-jobs=${jobsUsed * 2}`,
  };
}

/** Never on the run's branch, whose workflow files an agent may have written. */
export async function startNextJob({ workflows, runner }: Job, view: RunView): Promise<Pause | undefined> {
  const { workflow = runner.workflow, ref = runner.ref } = view.origin;
  const { run, home = '' } = view.started;
  // A pull request's own ref cannot be dispatched.
  const target = { workflow, ref: /^refs\/(?:heads|tags)\/(.+)/.exec(ref)?.[1] ?? home, run };
  const problem = await dispatch(workflows, target);
  return problem === undefined ? undefined : { reason: 'fault', note: `The run needs a new job, but ${problem}` };
}
