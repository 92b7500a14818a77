import { RemoteError } from '../../git/remote-error.js';
import { ORIGIN, originOf, Remote } from '../../git/remote.js';
import { type Holder, holderOf } from '../../github/sync/claim.js';
import { Delivery } from '../../github/sync/delivery.js';
import { commitsIn, fetchRun } from '../../github/sync/remote-run.js';
import { amendRemoteRun, openRemoteRun, requestRemoteHalt, syncHooks } from '../../github/sync/sync.js';
import { isFromGitHub } from '../../ledger/queries.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Host } from '../../run/execute/host.js';
import { within } from '../../run/files/lookup.js';
import { openRun, type StoredRun } from '../../run/lifecycle/open.js';
import type { HaltRequest } from '../../run/lifecycle/operator.js';
import type { Run } from '../../run/run.js';
import type { RunStorage } from '../../run/store/storage.js';

/** A run that a workflow began lives on the remote, and this machine holds it only for a while. */
export interface RemoteLease {
  /** What the driver does differently while it has the run. */
  readonly hooks: Partial<Host>;
  /** Pushes the run as it stands, and says how that went. */
  readonly handBack: () => Promise<string>;
}

/** Undefined when there is no remote, or it has no such run. */
export async function fetchFromGitHub(storage: RunStorage, id: string): Promise<StoredRun | undefined> {
  const origin = originOf(storage.repository);
  return origin && fetchRun(storage, origin, id).catch(refuse);
}

/** For a shallow clone to show a run's diffs. Without them, all else can still be shown. */
export async function fetchCommitsOf(storage: RunStorage, run: StoredRun): Promise<void> {
  if (!isFromGitHub(run.view)) return;
  await remoteOf(storage)
    .fetch(...commitsIn(run.entries))
    .catch((error: unknown) => {
      if (!(error instanceof RemoteError)) throw error;
    });
}

/** The job, or the other machine, that is advancing the run. */
export function holderElsewhere(storage: RunStorage, run: StoredRun): Holder | undefined {
  const holder = isFromGitHub(run.view) ? holderOf(run) : undefined;
  if (!holder || holder.silent) return undefined;
  // A ledger is read from the checkout only while no other machine has added to it.
  const isThisMachine =
    !holder.workflowRun && within(storage.runsDirectory(run.view.started.plan), run.directory) !== undefined;
  return isThisMachine ? undefined : holder;
}

export function askHolderTo(storage: RunStorage, id: string, request: HaltRequest): Promise<void> {
  return requestRemoteHalt(remoteOf(storage), id, request).catch(refuse);
}

/** Opens a run, wherever it lives. */
export function takeRun(storage: RunStorage, stored: StoredRun): Promise<Run> {
  return isFromGitHub(stored.view)
    ? openRemoteRun(storage, remoteOf(storage), stored).catch(refuse)
    : openRun(storage, stored.id);
}

/** Changes a run without advancing it, wherever it lives. */
export async function amendRun(
  storage: RunStorage,
  stored: StoredRun,
  change: (run: Run) => void | Promise<void>,
): Promise<void> {
  if (isFromGitHub(stored.view)) {
    await amendRemoteRun(storage, remoteOf(storage), stored, change).catch(refuse);
    return;
  }
  const run = await openRun(storage, stored.id);
  try {
    await change(run);
  } finally {
    await run.close();
  }
}

export function leaseRun(run: Run): RemoteLease {
  const remote = remoteOf(run.storage);
  const delivery = new Delivery(run, remote, { byPerson: true });
  const hooks: Partial<Host> = {
    ...syncHooks(run, remote, delivery),
    onOpened: () => delivery.claim().then(() => delivery.halt(), refuse),
  };

  async function handBack(): Promise<string> {
    const trouble = await delivery.flush({ patient: false });
    if (trouble) return `The run was not pushed to ${ORIGIN}. ${trouble.note}\nTo try again: gantry resume ${run.id}`;
    const purpose = run.view.status === 'complete' ? 'bring its pull request up to date' : 'continue in GitHub Actions';
    return `The run is back on ${ORIGIN}. To ${purpose}, comment there: /gantry resume`;
  }
  return { hooks, handBack };
}

function remoteOf({ repository }: RunStorage): Remote {
  return new Remote(repository, ORIGIN);
}

export function refuse(error: unknown): never {
  if (!(error instanceof RemoteError)) throw error;
  throw new Refusal(
    `The remote ${ORIGIN} did not answer as needed. Check that git can fetch from it and push to it.\n${error.message}`,
  );
}
