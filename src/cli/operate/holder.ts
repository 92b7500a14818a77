import { type Holder, whereHeld } from '../../github/sync/claim.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Found } from '../../run/lifecycle/decide.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import type { RunStorage } from '../../run/store/storage.js';
import { holderElsewhere } from './remote.js';

/** Who is advancing a run: a process of this machine, or a job or a machine elsewhere. */
export type RunHolder = 'here' | Holder;

export function withHolder(storage: RunStorage, run: StoredRun, { force = false } = {}): Found<RunHolder> {
  if (run.live) return { run, holder: 'here' };
  return { run, holder: force ? undefined : holderElsewhere(storage, run) };
}

export function busyRefusal({ id }: StoredRun, holder: RunHolder): Refusal {
  if (holder === 'here') {
    return new Refusal(
      `Another process is already running ${id}. Watch it: gantry status ${id}\nOr end it: gantry abort ${id}`,
    );
  }
  return new Refusal(
    `${id} is still going ${whereHeld(holder)}. Ask it to pause first: gantry pause ${id}\n` +
      `If that has died, take the run anyway: gantry resume ${id} --force`,
  );
}
