import { isWithin } from '../../engine/stopping.js';
import { pushLargeFiles } from '../../git/lfs.js';
import { writeRef } from '../../git/refs.js';
import { persistently, RemoteError } from '../../git/remote-error.js';
import { stateRef } from '../../git/state-ref.js';
import { jobInterrupter } from '../../github/job/interrupter.js';
import type { StepResult } from '../../github/job/job-files.js';
import { nextWave, workerBudgets } from '../../github/matrix/branches.js';
import { workerRef } from '../../github/matrix/workers.js';
import { holderOf } from '../../github/sync/claim.js';
import { deliveryPause } from '../../github/sync/push-advice.js';
import { fetchWork } from '../../github/sync/remote-run.js';
import { requestIn, runRefs } from '../../github/sync/run-refs.js';
import { openRemoteRun } from '../../github/sync/sync.js';
import { ThrottledSender } from '../../github/sync/throttled-sender.js';
import { currentHalt } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { openRun, type StoredRun } from '../../run/lifecycle/open.js';
import type { Run } from '../../run/run.js';
import { keepArtifacts, keepBundle } from './artifacts.js';
import { enterHome } from './home.js';
import { driveOnRunner } from './host.js';
import type { Job } from './job.js';
import { preflight } from './preflight.js';
import { skipped } from './result.js';

/** One job of a matrix. It drives one branch in a copy of the run, which it pushes to a ref of its own. */
export async function workOnBranch(job: Job, stored: StoredRun, label: string): Promise<StepResult> {
  const { id, view } = stored;
  if (
    currentHalt(view)?.pause?.reason !== 'matrix' ||
    holderOf(stored)?.workflowRun?.id !== job.runner.workflowRun.id
  ) {
    return skipped(`Run ${id} no longer waits for this matrix.`, view);
  }
  await enterHome(job, view.started.home);
  const env = await preflight(job, view.settings, stored.programs);

  const from = (await job.storage.repository.resolve(stateRef(id)))!;
  const shared = await openRemoteRun(job.storage, job.remote, stored);
  const thread = nextWave(shared).find((branch) => branch.label === label)?.thread;
  const settings = { ...view.settings, ...workerBudgets(shared) };
  await shared.close();
  if (thread === undefined)
    throw new Refusal(`Run ${id} has no branch "${label}". Pass \`matrix-branch\` one of the \`branches\` output.`);

  const ref = workerRef(id, from, thread);
  const run = await ownCopy(job, id, ref);
  const push = async (state: string): Promise<void> => {
    await pushLargeFiles(job.remote, view.started.base, state);
    await job.remote.push([`${state}:${ref}`]);
  };
  // The limit on pushes is the repository's, and every worker draws on it.
  const pushes = new ThrottledSender(job.inputs.pushIntervalMs * 6, push);

  try {
    await driveOnRunner(job, run, {
      // The job that joins the branches finishes the run.
      homeTip: () => Promise.resolve(undefined),
      land: () => Promise.resolve({ reason: 'matrix', note: 'A worker does not finish a run.' }),
      env,
      settings,
      signal: jobInterrupter(job.record.deadline).signal,
      // A stop is left for the job that joins, so that its hook runs once.
      threads: (each) => isWithin(each, thread) && run.state.stopping === undefined,
      async atBoundary() {
        if (run.view.spent.sessions > view.spent.sessions) pushes.offer(await run.save());
        const refs = await job.remote.list(runRefs(id).pause, runRefs(id).abort).catch(() => new Map<string, string>());
        return requestIn(refs, id) && { reason: 'operator', note: 'A person asked the run to halt.' };
      },
    });
    await pushes.settle();
    return await finish(job, run, label, push);
  } finally {
    await run.close();
  }
}

/** A worker that is run again continues from what it had pushed. */
async function ownCopy({ storage, remote }: Job, id: string, ref: string): Promise<Run> {
  const earlier = (await remote.list(ref)).get(ref);
  if (earlier) {
    await remote.fetch(earlier);
    await writeRef(storage.repository, stateRef(id), earlier);
  }
  const run = await openRun(storage, id);
  await fetchWork(remote, run);
  return run;
}

async function finish(job: Job, run: Run, label: string, push: (state: string) => Promise<void>): Promise<StepResult> {
  const state = await run.save();
  const folder = keepArtifacts(job, run);
  const result = { status: 'paused', outputs: { run: run.id, 'artifacts-dir': folder } } as const;
  try {
    await persistently(() => push(state));
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    await keepBundle(folder, run);
    return {
      ...result,
      fails: true,
      message: `${deliveryPause(error).note}\nThe \`artifacts-dir\` output holds the work as a bundle.`,
    };
  }

  const pause = currentHalt(run.view)?.pause;
  if (!pause || pause.reason === 'matrix') return { ...result, message: `Branch ${label} is ready to be joined.` };
  const fails = pause.reason === 'provider' || pause.reason === 'fault';
  return { ...result, fails, message: `Branch ${label} is left unfinished, for the job that joins. ${pause.note}` };
}
