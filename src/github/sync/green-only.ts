import { commitsOnlyIn, messageOfCommit } from '../../git/history.js';
import type { Incoming } from '../../run/execute/host.js';
import type { Run } from '../../run/run.js';

/**
 * A run's history holds its red and its rejected attempts, which do not belong on someone else's branch. This gives
 * one commit on that branch's `tip` with the finished tree, unless the run has made only one.
 */
export async function asOneCommit({ view, storage: { repository } }: Run, tip: string): Promise<Incoming | undefined> {
  const base = view.merges.findLast(({ theirs }) => theirs)?.theirs;
  const parents = base === undefined || (await repository.isAncestor(base, tip)) ? [tip] : [tip, base];
  if ((await commitsOnlyIn(repository, view.head, parents)).length <= 1) return undefined;

  const built = view.steps.findLast(({ stage, result }) => stage === 'execute' && result?.commit);
  const message = await messageOfCommit(repository, built?.head ?? view.head);
  const commit = await repository.commit(await repository.treeOf(view.head), parents, message);
  return { from: view.started.branch, commit, required: true, replaces: true };
}
