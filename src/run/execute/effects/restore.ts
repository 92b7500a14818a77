import type { Effect } from '../../../engine/effects.js';
import { commitMessage } from '../../../git/commit-message.js';
import { withExternalCommits } from '../../../git/merge.js';
import { shortCommit } from '../../../text/format.js';
import { Lookup } from '../../files/lookup.js';
import { type Driver, headOf, report } from '../driver.js';

/** Goes to an earlier boundary's tree, or a candidate's, by a new commit. History and people's commits stay. */
export async function restore({ run }: Driver, effect: Extract<Effect, { type: 'restore' }>): Promise<void> {
  const { repository } = run.storage;
  const { to, adopted, step, task } = effect;
  const head = headOf(run, effect);
  const done = (commit: string): void => report(run, effect, { type: 'restored', commit, adopted });
  if (adopted !== undefined && (await repository.isAncestor(head, to))) return done(to);

  const tree = await withExternalCommits(repository, to, run.view.integrations, head);
  if (tree === (await repository.treeOf(head))) return done(head);

  const [subject, parents] =
    adopted === undefined ? [`Go back to ${shortCommit(to)}`, [head]] : [`Adopt ${adopted}`, [head, to]];
  done(await repository.commit(tree, parents, commitMessage(subject, { run: run.id, step, task })));
}

export async function undoPlanChange(
  { run, worktrees, plans }: Driver,
  effect: Extract<Effect, { type: 'undo-plan-change' }>,
): Promise<void> {
  const { step, change } = effect;
  const { workspace, directory } = await worktrees.settled(effect);
  plans.undo(change, new Lookup(run, [], directory));

  // Plan files that the project itself holds were committed with the session's work.
  const changes = await workspace.changes();
  const message = commitMessage('Undo a change to the plan', { run: run.id, step });
  const commit =
    changes.length > 0
      ? await run.storage.repository.commit(await workspace.treeWith(changes), [workspace.commit], message)
      : undefined;
  workspace.accept(commit ?? workspace.commit);
  report(run, effect, { type: 'plan-change-undone', step, commit });
}
