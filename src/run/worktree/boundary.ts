import { join, posix } from 'node:path';
import { commitMessage } from '../../git/commit-message.js';
import { writeDiff } from '../../git/diff.js';
import { screen } from '../../git/screen.js';
import type { Change } from '../../git/workspace.js';
import type { StepEnded } from '../../ledger/thread-events.js';
import type { Driver } from '../execute/driver.js';
import { readEnds } from '../files/read-ends.js';
import type { ChildEffect } from '../integrity/guard.js';
import { findWeakenings } from '../integrity/weakenings.js';
import type { Run } from '../run.js';
import { PATCHES } from '../store/layout.js';
import { setAside, shortList } from './left-out.js';
import type { ThreadWorktree } from './thread-worktree.js';

export type Work = Pick<StepEnded, 'commit' | 'leftOut' | 'weakenings' | 'instructions' | 'notes'>;

const SHOWN_PATCH_BYTES = 16 * 1024;
const MOST_LISTED = 50;

/** Makes a step's changes one commit on top of its boundary, whatever commits the step made by itself. */
export async function commitWork(
  { run, host, instructions }: Driver,
  { step, context, key }: ChildEffect,
  { workspace }: ThreadWorktree,
  changes: readonly Change[],
  { message, durably }: { message: string; durably: boolean },
): Promise<Work> {
  if (changes.length === 0) return {};
  const { repository, redactor } = run.storage;
  const parent = workspace.commit;
  const screened = await screen(workspace, changes, redactor);
  const kept = screened.kept.filter(({ path }) => host.refuses?.(path) === undefined);
  const refused = screened.kept.filter(({ path }) => host.refuses?.(path) !== undefined);

  const tree = await workspace.treeWith(kept, { durably });
  const isChanged = tree !== (await repository.treeOf(parent));
  const text = commitMessage(redactor.redact(message), { run: run.id, step, task: context.taskId });
  const commit = isChanged ? await repository.commit(tree, [parent], text) : undefined;
  workspace.accept(commit ?? parent);

  const leftOut = setAside(run, workspace, key, screened.leftOut);
  const withRefused = refused.length > 0 ? await workspace.treeWith(refused) : tree;
  for (const { path } of refused) {
    const file = `${workspace.index}.patch`;
    await writeDiff(repository, tree, withRefused, file, { paths: [path] });
    const [copied] = setAside(run, workspace, key, [{ path, why: host.refuses!(path)! }]);
    leftOut.push({ ...copied!, patch: readEnds(file, SHOWN_PATCH_BYTES) });
  }
  // A gate judges the commit, so what is not in it must not stay on the disk.
  if (leftOut.length > 0) await workspace.reset(workspace.commit);

  const paths = commit ? kept.map(({ path }) => path) : [];
  const weakenings = commit ? await findWeakenings(workspace, parent, commit, paths) : [];
  return {
    commit,
    leftOut: some(shortList(leftOut, key)),
    weakenings: some(weakenings),
    instructions: some(await instructions.among(paths)),
  };
}

/** Takes changes out of the worktree. They are kept as a patch in the orchestration directory, or else as copies. */
export async function keepAsPatch(
  run: Run,
  { workspace }: ThreadWorktree,
  changes: readonly Change[],
  name: string,
): Promise<string | undefined> {
  if (changes.length === 0) return undefined;
  const { kept, leftOut } = await screen(workspace, changes, run.storage.redactor);
  const tree = await workspace.treeWith(kept);
  const patch = posix.join(PATCHES, `${name}.patch`);
  await writeDiff(run.storage.repository, workspace.commit, tree, join(run.directory, patch), { binary: true });
  for (const { path, why } of shortList(setAside(run, workspace, name, leftOut), name))
    run.append({ type: 'warned', warning: `${patch} lacks ${path}: ${why}` });
  await workspace.reset(workspace.commit);
  return patch;
}

function some<T>(items: readonly T[]): T[] | undefined {
  return items.length > 0 ? items.slice(0, MOST_LISTED) : undefined;
}
