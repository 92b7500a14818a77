import { RemoteError } from '../../git/remote-error.js';
import { stateRef } from '../../git/state-ref.js';
import { fetchRun } from '../../github/sync/remote-run.js';
import { RunIndex } from '../../run/store/all-runs.js';
import { startNextJob } from '../job/handover.js';
import type { Job } from '../job/job.js';
import { say, warn } from '../log.js';

/** Longer than any provider's limit lasts, the monthly ones included. */
const LOOK_BACK_MS = 40 * 86_400_000;

/** Starts a job for each run whose provider's limit has reset, unless a schedule of its own will continue it. */
export async function continueAfterLimits(job: Job): Promise<void> {
  const { storage, remote } = job;
  const index = new RunIndex(storage, Date.now() - LOOK_BACK_MS);
  try {
    const refs = await remote.list(stateRef('*'));
    await index.fetch(remote, refs);

    for (const { id, pausedUntil } of (await index.read(refs)).digests) {
      if (!pausedUntil || Date.parse(pausedUntil) > Date.now()) continue;
      const view = (await fetchRun(storage, remote, id))?.view;
      if (!view || view.origin.trigger === 'schedule') continue;

      const failure = await startNextJob(job, view);
      if (failure) warn(`Run ${id} stays paused. ${failure.note}`);
      else say(`The provider's limit has reset, so run ${id} continues in a job of its own.`);
    }
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    warn(`Runs that wait for a provider's limit could not be looked for: ${error.message}`);
  }
}
