import { writeRef } from '../../git/refs.js';
import type { Remote } from '../../git/remote.js';
import { stateRef } from '../../git/state-ref.js';
import type { Entry } from '../../ledger/events.js';
import { readRun, type StoredRun } from '../../run/lifecycle/open.js';
import { parseRunId } from '../../run/store/identity.js';
import type { RunStorage } from '../../run/store/storage.js';

/** The ids of the runs on the server that match one of these globs. */
export async function remoteRuns(remote: Remote, ...globs: string[]): Promise<string[]> {
  const refs = await remote.list(...globs.map(stateRef));
  return [...refs.keys()].map((ref) => ref.split('/')[2] ?? '').filter((id) => parseRunId(id));
}

export async function latestRemoteGeneration(remote: Remote, first: string): Promise<string | undefined> {
  const generation = (id: string): number => parseRunId(id)?.generation ?? 0;
  const ids = (await remoteRuns(remote, first, `${first}-*`)).filter((id) => parseRunId(id)?.first === first);
  return ids.sort((a, b) => generation(a) - generation(b)).at(-1);
}

/** The run as the server has it, unless this machine has continued from there. Undefined when the server has none. */
export async function fetchRun(storage: RunStorage, remote: Remote, id: string): Promise<StoredRun | undefined> {
  const ref = stateRef(id);
  const state = parseRunId(id) && (await remote.list(ref)).get(ref);
  if (!state) return undefined;

  await remote.fetch(state);
  if (!(await storage.repository.isAncestor(state, ref))) await writeRef(storage.repository, ref, state);
  return readRun(storage, id);
}

/** The state brings all of a run's commits to a full clone. A shallow one has to ask for them. */
export async function fetchWork(remote: Remote, { view, entries }: Pick<StoredRun, 'view' | 'entries'>): Promise<void> {
  await remote.fetch(view.started.base, ...commitsIn(entries));
  await remote.fetchSince(view.started.base, view.head);
}

/** A draft that was reworded may never have left its machine. */
export function commitsIn(entries: readonly Entry[]): string[] {
  const drafts = new Map<string, string>();
  const commits = new Set<string>();
  for (const entry of entries) {
    if (!('commit' in entry) || entry.commit === undefined) continue;
    if (entry.type === 'step-ended' && entry.draft) drafts.set(entry.thread, entry.commit);
    else commits.add(entry.commit);
    if (entry.type === 'reworded') drafts.delete(entry.thread);
  }
  return [...commits, ...drafts.values()];
}
