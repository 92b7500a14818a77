import { cpSync } from 'node:fs';
import { join, posix } from 'node:path';
import { commitMessage } from '../../git/commit-message.js';
import { writeDiff } from '../../git/diff.js';
import { statsOf } from '../../git/file-stats.js';
import { screen } from '../../git/screen.js';
import type { Change, Workspace } from '../../git/workspace.js';
import type { LeftOut, StepEnded } from '../../ledger/events.js';
import type { Driver } from '../execute/driver.js';
import { readEnds } from '../files/read-ends.js';
import type { ChildEffect } from '../integrity/guard.js';
import { findWeakenings } from '../integrity/weakenings.js';
import type { Run } from '../run.js';
import { PATCHES, UNSHARED } from '../store/layout.js';
import type { ThreadWorktree } from './thread-worktree.js';

export type Work = Pick<StepEnded, 'commit' | 'leftOut' | 'weakenings' | 'notes'>;

const SHOWN_PATCH_BYTES = 16 * 1024;
const MOST_LISTED = 50;

/** Makes a step's changes one commit on top of its boundary, whatever commits the step made by itself. */
export async function commitWork(
  { run, host }: Driver,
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

  const leftOut = screened.leftOut.map((each) =>
    isRepository(workspace, changes, each) ? setAside(run, workspace, key, each) : each,
  );
  const withRefused = refused.length > 0 ? await workspace.treeWith(refused) : tree;
  for (const { path } of refused) {
    const file = `${workspace.index}.patch`;
    await writeDiff(repository, tree, withRefused, file, { paths: [path] });
    leftOut.push({ path, why: host.refuses!(path)!, patch: readEnds(file, SHOWN_PATCH_BYTES) });
  }
  // A gate judges the commit, so what is not in it must not stay on the disk.
  if (leftOut.length > 0) await workspace.reset(workspace.commit);

  const weakenings = commit
    ? await findWeakenings(
        workspace,
        parent,
        commit,
        kept.map(({ path }) => path),
      )
    : [];
  return { commit, leftOut: some(leftOut), weakenings: some(weakenings) };
}

/** Takes changes out of the worktree and keeps them as a patch in the orchestration directory, whose path it gives. */
export async function keepAsPatch(
  run: Run,
  worktree: ThreadWorktree,
  changes: readonly Change[],
  name: string,
): Promise<string | undefined> {
  if (changes.length === 0) return undefined;
  const { workspace } = worktree;
  const { kept } = await screen(workspace, changes, run.storage.redactor);
  const tree = await workspace.treeWith(kept);
  const patch = posix.join(PATCHES, `${name}.patch`);
  await writeDiff(run.storage.repository, workspace.commit, tree, join(run.directory, patch), { binary: true });
  await workspace.reset(workspace.commit);
  return patch;
}

/** Git names no other folder as one change. */
function isRepository({ directory }: Workspace, changes: readonly Change[], { path }: LeftOut): boolean {
  return changes.some((change) => change.path === path) && statsOf(join(directory, path))?.isDirectory() === true;
}

/** A repository within the project is someone's work, so a copy stays on this machine. */
function setAside(run: Run, { directory }: Workspace, key: string, { path, why }: LeftOut): LeftOut {
  const copy = posix.join(UNSHARED, 'left-out', key, path);
  cpSync(join(directory, path), join(run.directory, copy), { recursive: true, verbatimSymlinks: true });
  return { path, why: `${why}. A copy is in the run's ${copy}` };
}

function some<T>(items: readonly T[]): T[] | undefined {
  return items.length > 0 ? items.slice(0, MOST_LISTED) : undefined;
}
