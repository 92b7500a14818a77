import { writeRef } from '../../git/refs.js';
import type { HandedGate, StepResult } from '../../github/job/job-files.js';
import { absorbWorkers } from '../../github/matrix/workers.js';
import { type Holder, holderOf, whereHeld } from '../../github/sync/claim.js';
import { openRemoteRun } from '../../github/sync/sync.js';
import { hasEnded } from '../../github/workflow.js';
import type { Budgets, JobMetadata, RunOrigin, TakenFeedback } from '../../ledger/origin.js';
import { currentHalt } from '../../ledger/view.js';
import type { Settings } from '../../options/settings.js';
import { createRun } from '../../run/lifecycle/create.js';
import type { AboutStoredRun, Found } from '../../run/lifecycle/decide.js';
import type { RunDraft } from '../../run/lifecycle/draft.js';
import { openRun, type StoredRun } from '../../run/lifecycle/open.js';
import type { Run } from '../../run/run.js';
import { enterHome, type Home } from './home.js';
import { JobRun } from './job-run.js';
import type { Job } from './job.js';
import { preflight } from './preflight.js';
import { Reports } from './reports.js';
import { skipped } from './result.js';
import { settingsToContinue, settingsToStart } from './settings.js';
import { withWaiting } from './waiting.js';

export interface Start {
  readonly id: string;
  readonly home: Home;
  readonly origin: RunOrigin & Pick<JobMetadata, 'feedback'>;
  /** An existing branch to work on, in place of a new one from `home`. */
  readonly onto?: { readonly branch: string; readonly commit: string };
  /** What holds where the inputs say nothing. */
  readonly settings?: Settings;
  readonly supply?: Readonly<Record<string, string>>;
}

export async function startRun(job: Job, draft: RunDraft, start: Start): Promise<StepResult> {
  const { id, home, onto, supply } = start;
  const { workflow, ref, workflowRun } = job.runner;
  const { metadata, ...chosen } = settingsToStart(job, start.settings);
  const env = await preflight(job, chosen.settings, draft.programs);

  const base = onto?.commit ?? home.commit;
  await job.remote.fetch(base);
  // A workspace that is used again may have an older branch of this name, which would pass for a person's work.
  if (onto) await writeRef(job.storage.repository, `refs/heads/${onto.branch}`, base);
  const origin = { ...start.origin, workflow, ref, begunBy: workflowRun.id };
  const run = await createRun(job.storage, draft, {
    ...chosen,
    id,
    base,
    home: home.branch,
    branch: onto?.branch,
    origin,
    supply,
  });
  await job.checkout.switchTo(base);
  await job.checkout.complete();

  const claim = start.origin.rechecks ? 'when-needed' : 'now';
  return new JobRun(job, run, { ...chosen, env, metadata: { ...metadata, homeTip: home.tip }, claim }).work();
}

export interface Continuation {
  readonly home?: Home;
  readonly byPerson?: boolean;
  readonly budgets?: Budgets;
  /** All that the run has been given, now that it is given more. */
  readonly feedback?: TakenFeedback;
  /** A schedule has fired: it merges the base in first, and counts its jobs afresh. */
  readonly isScheduled?: boolean;
  /** Appends what the person or the schedule has decided. */
  readonly steer?: (run: Run) => void;
}

/** Continues a run that no live job holds. */
export async function continueRun(job: Job, stored: StoredRun, how: Continuation): Promise<StepResult> {
  const { view, programs } = stored;
  const { byPerson, isScheduled } = how;
  const home = how.home?.branch === view.started.home ? how.home! : await enterHome(job, view.started.home);
  const { metadata, ...chosen } = settingsToContinue(job, view, how.budgets);
  const env = await preflight(job, chosen.settings, programs);

  const run = await openRemoteRun(job.storage, job.remote, stored);
  const workers = await absorbWorkers(run, job.remote);
  how.steer?.(run);
  await job.checkout.switchTo(run.view.head);
  await job.checkout.complete();

  // A new job for the gate steps, or for the next wave of a matrix, is no sign of a run that takes too long.
  const counts = currentHalt(view)?.pause?.reason === 'deadline' || workers.unfinished;
  const jobsUsed = isScheduled ? 1 : (metadata.jobsUsed ?? 1) + Number(counts);
  return new JobRun(job, run, {
    ...chosen,
    env,
    metadata: { ...metadata, homeTip: home.tip, jobsUsed, feedback: how.feedback },
    claim: 'now',
    byPerson,
    mergesHome: isScheduled,
    workers,
  }).work();
}

/** A later use of the action in a job that has gates as steps. */
export async function afterGate(job: Job, { run: id, settings, held }: HandedGate): Promise<StepResult> {
  const run = await openRun(job.storage, id);
  const env = await preflight(job, settings, run.programs);
  return new JobRun(job, run, { env, settings, metadata: {}, claim: held ? 'now' : 'when-needed', held }).work();
}

/** Shows a run as it stands, and catches up whatever its reports have missed. */
export async function showRun(job: Job, run: Pick<StoredRun, 'view' | 'directory' | 'programs'>): Promise<StepResult> {
  const { base, branch } = run.view.started;
  const reports = new Reports(job, run);
  const tip = await job.remote.tip(branch);
  if (tip) await job.remote.fetchSince(base, tip);
  await reports.delivered(tip);
  await reports.flush();
  return withWaiting(job, run.view, reports.pullRequest, await reports.summarise());
}

/** A stored run, with the job or machine that is advancing it. */
export async function withHolder({ workflows, runner, inputs }: Job, run: StoredRun): Promise<Found<Holder>> {
  const holder = holderOf(run);
  if (!holder) return { run };
  const keptForUs =
    inputs.matrix === 'join' && run.view.status === 'paused' && holder.workflowRun?.id === runner.workflowRun.id;
  return keptForUs || (await hasEnded(workflows, holder, runner.workflowRun)) ? { run } : { run, holder };
}

export function describeBusy(id: string, holder: Holder): string {
  return `Run ${id} is still going, ${whereHeld(holder)}`;
}

/** Does what the lifecycle has decided about a run that exists. */
export async function carryOut(job: Job, decision: AboutStoredRun<Holder>, how: Continuation): Promise<StepResult> {
  const { run } = decision;
  switch (decision.kind) {
    case 'continue':
      return continueRun(job, run, how);
    case 'ask':
    case 'show':
      return showRun(job, run);
    case 'busy':
      return skipped(describeBusy(run.id, decision.holder), run.view);
  }
}
