import type { StepResult } from '../../github/job/job-files.js';
import type { PullRequest } from '../../github/publish/pull-request.js';
import { listWaiting } from '../../github/sync/waiting.js';
import { keyOf } from '../../github/trigger/conversation.js';
import type { RunView } from '../../ledger/run-view.js';
import { warn } from '../log.js';
import { startNextJob } from './handover.js';
import type { Job } from './job.js';

/** Adds to a finished run's result what was asked on its pull request meanwhile, which this job works on next. */
export async function withWaiting(
  job: Job,
  view: RunView,
  pull: PullRequest | undefined,
  result: StepResult,
): Promise<StepResult> {
  if (view.status !== 'complete' || pull?.state !== 'open') return result;
  const asked = await listWaiting(job.remote, pull.number).catch(() => []);
  const keys = [...new Set([...asked, ...(view.ci?.state === 'red' ? [keyOf('ci', view.head)] : [])])];
  if (keys.length === 0) return result;
  if (!job.inputs.lastStep) return { ...result, waiting: { pull: pull.number, keys } };

  // No gate step is left in this job. The next one finds the run complete, and comes here again.
  const problem = await startNextJob(job, view);
  if (problem) warn(`${problem.note} Comment \`/gantry revise\` to work on what is waiting.`);
  return result;
}
