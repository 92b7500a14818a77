import { stateRef } from '../../git/state-ref.js';
import type { HaltRequest } from '../../run/lifecycle/operator.js';

/** A run's refs on the server. All but `state` are there only for a while. */
export function runRefs(id: string): Record<'all' | 'state' | 'undelivered' | 'workers' | HaltRequest, string> {
  const folder = `refs/gantry/${id}`;
  return {
    all: `${folder}/*`,
    state: stateRef(id),
    /** The run's last commit, while its branch does not have it. */
    undelivered: `${folder}/undelivered`,
    /** The folder of the matrix workers' states. */
    workers: `${folder}/workers`,
    /** These two are flags for whoever holds the run: what they point at means nothing. */
    pause: `${folder}/pause`,
    abort: `${folder}/abort`,
  };
}

export function requestIn(refs: ReadonlyMap<string, string>, id: string): HaltRequest | undefined {
  return (['abort', 'pause'] as const).find((request) => refs.has(runRefs(id)[request]));
}
