import { fastForward } from './fast-forward.js';
import type { Repository } from './repository.js';

/** Gives a branch of the user's the tree of `commit`, as one new commit. Gives the reason if that is not safe. */
export async function squashOnto(
  repository: Repository,
  branch: string,
  commit: string,
  message: string,
): Promise<string | undefined> {
  const tip = await repository.resolve(`refs/heads/${branch}`);
  if (tip === undefined) return 'it no longer exists';
  const tree = await repository.treeOf(commit);
  // A process that died just after the squash has left it so.
  if (tree === (await repository.treeOf(tip))) return undefined;
  if (!(await repository.isAncestor(tip, commit))) return 'it has moved again';
  return fastForward(repository, branch, await repository.commit(tree, [tip], message));
}
