import type { Integrated } from '../ledger/run-events.js';
import { GitError, records } from './command.js';
import { changedBlobs } from './diff.js';
import { mergeBase } from './history.js';
import type { Repository } from './repository.js';
import { editTree } from './trees.js';

export interface Merged {
  /** Holds markers where there are conflicts. */
  readonly tree: string;
  readonly conflicts: readonly string[];
}

export interface Residue {
  readonly path: string;
  readonly problem: string;
  readonly oneSided?: string;
}

/** Merges in the object store alone, so no checkout is ever left in the middle of a merge. */
export async function mergeTrees(repository: Repository, ours: string, theirs: string): Promise<Merged> {
  const args = [
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '--allow-unrelated-histories',
    '-z',
    ours,
    theirs,
  ];
  const { stdout, stderr, exitCode } = await repository.attempt(args);
  const [tree, ...conflicts] = records(stdout);
  if (tree === undefined || (exitCode !== 0 && exitCode !== 1)) throw new GitError(args, stderr, exitCode);
  return { tree, conflicts: [...new Set(conflicts)] };
}

/** The paths that both commits have changed since they parted. */
export async function changedByBoth(repository: Repository, ours: string, theirs: string): Promise<Set<string>> {
  const base = (await mergeBase(repository, ours, theirs)) ?? ours;
  const [byUs, byThem] = await Promise.all([
    changedBlobs(repository, base, ours),
    changedBlobs(repository, base, theirs),
  ]);
  return new Set([...byUs.keys()].filter((path) => byThem.has(path)));
}

/** What is still wrong with `tree` as a resolution of that merge. */
export async function residueOf(
  repository: Repository,
  ours: string,
  theirs: string,
  merged: Merged,
  tree: string,
): Promise<Residue[]> {
  if (tree === merged.tree && merged.conflicts.length === 0) return [];
  const [edited, unlikeOurs, unlikeTheirs] = await Promise.all([
    changedBlobs(repository, merged.tree, tree),
    changedBlobs(repository, ours, tree),
    changedBlobs(repository, theirs, tree),
  ]);

  const residue: Residue[] = [];
  for (const path of new Set([...merged.conflicts, ...edited.keys()])) {
    const [asMerged, ourMarkers, theirMarkers] = await Promise.all(
      [tree, ours, theirs].map((each) => countMarkers(repository, each, path)),
    );
    if (asMerged! > Math.max(ourMarkers!, theirMarkers!)) {
      residue.push({ path, problem: 'it holds conflict markers' });
    } else if (unlikeOurs.has(path) !== unlikeTheirs.has(path)) {
      const [kept, lost] = unlikeOurs.has(path) ? ['their', "the run's"] : ["the run's", 'their'];
      const oneSided = `${unlikeOurs.get(path) ?? unlikeTheirs.get(path)} ${path}`;
      residue.push({ path, problem: `it equals ${kept} version, so ${lost} change to it may be lost`, oneSided });
    }
  }
  return residue;
}

/** The tree of an earlier boundary, with what people have added to the run since. */
export async function withExternalCommits(
  repository: Repository,
  boundary: string,
  integrations: readonly Integrated[],
  head: string,
): Promise<string> {
  let tree = await repository.treeOf(boundary);
  for (const { before, commit } of integrations) {
    if ((await repository.isAncestor(commit, boundary)) || !(await repository.isAncestor(commit, head))) continue;

    // With `before` as its parent, the stand-in has that as its merge base, and so gains only what people changed.
    const standIn = await repository.commit(tree, [before], 'Stand-in');
    const merged = await mergeTrees(repository, standIn, commit);
    tree =
      merged.conflicts.length === 0
        ? merged.tree
        : await editTree(
            repository,
            merged.tree,
            merged.conflicts.map((path) => ({ path, from: commit })),
          );
  }
  return tree;
}

async function countMarkers(repository: Repository, tree: string, path: string): Promise<number> {
  const args = ['grep', '-h', '--count', '--text', '-E', '^(<{7}|>{7})( |\r?$)', tree, '--', path];
  const { stdout } = await repository.attempt(args, { env: { GIT_LITERAL_PATHSPECS: '1' } });
  return Number(stdout) || 0;
}
