import { independentCommits } from '../../git/history.js';
import { readRef, writeRef } from '../../git/refs.js';
import { stateRef, stateTree } from '../../git/state-ref.js';
import type { Entry } from '../../ledger/events.js';
import { LEDGER, UNSHARED } from './layout.js';
import type { LedgerFile } from './ledger-file.js';
import type { RunPaths } from './paths.js';
import type { RunStorage } from './storage.js';

/**
 * Commits the run's directory to its state ref. The commits that the unsaved events name become further parents, so
 * the ref alone holds all of the work: drafts, parallel branches, and a run branch that someone has deleted.
 */
export async function saveState(
  { storage, id, ledger, paths }: { storage: RunStorage; id: string; ledger: LedgerFile; paths: RunPaths },
  unsaved: readonly Entry[],
): Promise<string> {
  const { repository, redactor } = storage;
  const text = ledger.text;
  const previous = await readRef(repository, stateRef(id));
  if (previous !== undefined && unsaved.length === 0) return previous;

  const tree = await stateTree(repository, {
    index: paths.stateIndex,
    directory: paths.directory,
    ledger: { name: LEDGER, text },
    without: UNSHARED,
    redactor,
  });
  const work = await independentCommits(repository, commitsNamedBy(unsaved));

  const message = `Record the state of ${id}\n`;
  // The first parents are always state commits, so `git log --first-parent` is the run's own history.
  const first = previous ?? (work.length > 0 ? await repository.commit(tree, [], message) : undefined);
  const commit = await repository.commit(tree, first === undefined ? [] : [first, ...work], message);
  await writeRef(repository, stateRef(id), commit);
  return commit;
}

function commitsNamedBy(entries: readonly Entry[]): string[] {
  // By key, so that a reworded commit takes the place of its draft, and only the branch's last move counts.
  const latest = new Map<string, string>();
  const onBranch = new Set<string>();
  for (const entry of entries) {
    if (entry.type === 'branch-moved') onBranch.add(entry.commit);
    const isNew =
      entry.type === 'merge-derived'
        ? entry.theirs !== undefined
        : entry.type !== 'step-started' && entry.type !== 'task-ended';
    if (isNew && 'key' in entry && 'commit' in entry && entry.commit) latest.set(entry.key, entry.commit);
  }
  const offBranch = [...latest.values()].filter((commit) => !onBranch.has(commit));
  return [...new Set([...[...onBranch].slice(-1), ...offBranch])];
}
