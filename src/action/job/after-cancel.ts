import type { StepResult } from '../../github/job/job-files.js';
import { fetchRun } from '../../github/sync/remote-run.js';
import { messageOf } from '../../github/publish/failures.js';
import { warn } from '../log.js';
import { openWorkspace, signIn, type Step } from './job.js';
import { showRun } from './runs.js';

/** A runner kills a cancelled step within ten seconds, and gives the steps after it five minutes. */
export async function catchUpAfterCancel(step: Step, { status, outputs }: StepResult): Promise<void> {
  if (status !== 'paused' || outputs?.run === undefined) return;
  try {
    const job = await openWorkspace(await signIn(step));
    const run = await fetchRun(job.storage, job.remote, String(outputs.run));
    if (run) await showRun(job, run);
  } catch (error) {
    warn(`The reports on GitHub may be behind: ${messageOf(error)}`);
  }
}
