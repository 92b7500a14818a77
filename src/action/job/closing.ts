import type { StepResult } from '../../github/job/job-files.js';
import { nextWave } from '../../github/matrix/branches.js';
import type { Delivery } from '../../github/sync/delivery.js';
import { currentHalt } from '../../ledger/view.js';
import type { Run } from '../../run/run.js';
import { keepArtifacts, keepBundle, keepPage } from './artifacts.js';
import { brakeOnJobs, needsNewJob, startNextJob } from './handover.js';
import type { Job } from './job.js';
import type { Reports } from './reports.js';
import { skipped } from './result.js';
import { withWaiting } from './waiting.js';

/** What is left of the ten seconds between a runner's first signal and its kill. */
const AFTER_SIGNAL_MS = 3000;

export const GATE_DUE: StepResult = {
  status: 'paused',
  message: "A gate is due in the workflow's next step.",
  gateFollows: true,
};

/** After the drive: the last push, the reports, and the next job if the run needs one. */
export async function closeJobRun(job: Job, run: Run, delivery: Delivery, reports: Reports): Promise<StepResult> {
  const { view } = run;
  const reason = (): string | undefined => currentHalt(view)?.pause?.reason;
  const hurried = reason() === 'signal' && !job.inputs.cancelled;
  const brake = needsNewJob(job, view) && brakeOnJobs(job, view);
  if (brake) run.pause(brake);

  let failure = await delivery.flush({ patient: !hurried });
  if (!failure && needsNewJob(job, view)) {
    // The next job must find the reports done, or both would post them.
    await reports.flush();
    const problem = await startNextJob(job, view);
    if (problem) {
      run.pause(problem);
      failure = await delivery.flush();
    }
  }
  if (!failure && reason() === 'gate' && !job.inputs.lastStep) {
    await reports.flush();
    return GATE_DUE;
  }

  const folder = keepArtifacts(job, run);
  const rescue = delivery.saved === (await run.save()) ? undefined : await keepBundle(folder, run);
  if (delivery.lost) {
    const { outputs, ...result } = skipped(`Another job has taken run ${run.id} over.`, view);
    return { ...result, outputs: { ...outputs, 'artifacts-dir': folder } };
  }

  // This pause is never pushed, and is not in the bundle, so the run's own ending holds again once that is pushed.
  if (failure && (rescue || reason() !== 'delivery'))
    run.pause({ ...failure, note: `${failure.note}\n\n${rescue ?? ''}`.trim() });
  if (!needsNewJob(job, view)) await reports.flush(hurried ? AFTER_SIGNAL_MS : undefined);
  await keepPage(folder, run);
  const result = await withWaiting(job, view, reports.pullRequest, await reports.summarise());
  const wave = reason() === 'matrix' && job.inputs.matrix === 'start' ? nextWave(run) : [];
  const branches = JSON.stringify(wave.map(({ label }) => label));
  return { ...result, outputs: { ...result.outputs, 'artifacts-dir': folder, branches } };
}
