import { persistently, RemoteError } from '../../git/remote-error.js';
import type { Remote } from '../../git/remote.js';
import { ciOwed } from '../../ledger/queries.js';
import type { Pause } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Host, Incoming } from '../../run/execute/host.js';
import { openRun, type StoredRun } from '../../run/lifecycle/open.js';
import type { HaltRequest } from '../../run/lifecycle/operator.js';
import type { Run } from '../../run/run.js';
import type { RunStorage } from '../../run/store/storage.js';
import { Delivery } from './delivery.js';
import { asOneCommit } from './green-only.js';
import { fetchWork } from './remote-run.js';
import { runRefs } from './run-refs.js';

export type SyncHooks = Required<Pick<Host, 'atBoundary' | 'incoming' | 'deepen' | 'homeTip' | 'land'>>;

/** How the driver keeps a claimed run in step with the server, in a job or on a person's machine. */
export function syncHooks(run: Run, remote: Remote, delivery: Delivery): SyncHooks {
  const { view } = run;
  const { foreign, mergesBase } = view.origin;
  let rewritten: Incoming | undefined;

  /** A run is complete only once its branch has all of it. What a person pushes meanwhile is merged in first. */
  async function deliver(green: boolean): Promise<Pause | 'abort' | undefined> {
    if (foreign && green) {
      const halt = (await delivery.flush()) ?? delivery.halt();
      if (halt || (await delivery.incoming()).length > 0) return halt;
      rewritten = await asOneCommit(run, delivery.branch.tip ?? view.started.base);
      if (rewritten) return undefined;
      delivery.markGreen();
    }
    const failure = await delivery.flush();
    // For outdated workflows the home branch is merged in next, and `land` is reached only if that fails.
    return (delivery.outdated ? undefined : failure) ?? delivery.halt();
  }

  return {
    atBoundary: (effect) => (effect.type === 'complete' ? deliver(effect.green) : delivery.atBoundary()),
    incoming() {
      const due = rewritten;
      rewritten = undefined;
      return due ? Promise.resolve([due]) : delivery.incoming();
    },
    deepen: (ours, theirs) => persistently(() => remote.connect(ours, theirs)),
    homeTip: () => (foreign && !mergesBase ? Promise.resolve(undefined) : fetchHome(remote, view)),
    land: () => Promise.resolve(delivery.outdated ?? unjudged(view) ?? `The work is on ${view.started.branch}.`),
  };
}

/** A job waits for CI before it comes here, which a person's own machine cannot do. */
function unjudged(view: RunView): Pause | undefined {
  const workflow = ciOwed(view);
  const note = `${workflow} has still to judge the work, and only a job can start it. Comment \`/gantry resume\` on the pull request.`;
  return workflow === undefined ? undefined : { reason: 'ci', note };
}

/** In an outage the run is finished as it stands, and its last push finds the trouble. */
async function fetchHome(remote: Remote, { started }: RunView): Promise<string | undefined> {
  try {
    return await persistently(async () => {
      const tip = started.home === undefined ? undefined : await remote.tip(started.home);
      if (tip) await remote.fetch(tip);
      return tip;
    });
  } catch (error) {
    if (error instanceof RemoteError) return undefined;
    throw error;
  }
}

/** Opens a run, after fetching the work that another machine did on it. */
export async function openRemoteRun(storage: RunStorage, remote: Remote, stored: StoredRun): Promise<Run> {
  await fetchWork(remote, stored);
  return openRun(storage, stored.id);
}

/** Records a person's decision that needs no step to be run, and pushes it. */
export async function amendRemoteRun(
  storage: RunStorage,
  remote: Remote,
  stored: StoredRun,
  change: (run: Run) => void | Promise<void>,
): Promise<Run> {
  const run = await openRemoteRun(storage, remote, stored);
  try {
    await change(run);
    if (await new Delivery(run, remote, { byPerson: true }).claim()) return run;
    throw new Refusal(`A job has just claimed ${run.id}. Give the command again.`);
  } finally {
    await run.close();
  }
}

/** Whoever holds the run looks for this ref before each step. */
export function requestRemoteHalt(remote: Remote, id: string, request: HaltRequest): Promise<void> {
  const refs = runRefs(id);
  return remote.push([`+${refs.state}:${refs[request]}`]);
}
