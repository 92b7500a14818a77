import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statsOf } from './file-stats.js';
import type { Repository } from './repository.js';
import { copyIndex } from './session-repository.js';
import { moveTree, removeTree } from './stale-files.js';
import type { Workspace } from './workspace.js';

/**
 * In a job, sessions work in the workspace itself, where earlier steps have installed things. So the workspace's
 * own `.git` is moved aside, and `sessionDirectory` takes its place. Gives the way to swap them back.
 */
export function swapInSessionRepository(repository: Repository, sessionDirectory: string): () => void {
  const { root } = repository;
  mkdirSync(sessionDirectory, { recursive: true });

  renameSync(join(root, '.git'), asideOf(root));
  moveTree(sessionDirectory, join(root, '.git'));
  moveSubmodules(asideOf(root), join(root, '.git'));
  repository.follow(join(root, '.git'), asideOf(root));

  return () => {
    swapBack(root, sessionDirectory);
    repository.follow(asideOf(root), join(root, '.git'));
  };
}

/** Puts the workspace's own `.git` back, if a killed process could not. */
export function recoverCheckout(root: string): void {
  if (!existsSync(asideOf(root))) return;
  const isReplaced =
    existsSync(join(root, '.git', 'HEAD')) && !existsSync(join(root, '.git', 'objects', 'info', 'alternates'));
  // `actions/checkout` has made a new one since.
  if (isReplaced) removeTree(asideOf(root));
  else swapBack(root);
}

/** Leaves the workspace's own repository at the workspace's boundary, for the workflow's later steps. */
export async function showInCheckout({ repository, commit, index }: Workspace): Promise<void> {
  await repository.inCheckout(['update-ref', '--no-deref', 'HEAD', commit]);
  copyIndex(
    index,
    (await repository.inCheckout(['rev-parse', '--path-format=absolute', '--git-path', 'index'])).stdout,
  );
}

function swapBack(root: string, sessionDirectory?: string): void {
  const git = join(root, '.git');
  if (statsOf(git)?.isDirectory()) moveSubmodules(git, asideOf(root));
  if (sessionDirectory !== undefined && statsOf(git)) moveTree(git, sessionDirectory);
  removeTree(git);
  renameSync(asideOf(root), git);
}

/** Beside the workspace, so that it is on the same file system and outlasts the job. */
function asideOf(root: string): string {
  return join(dirname(root), `.${basename(root)}.git`);
}

/** A submodule finds its repository by a relative path through `.git`. */
function moveSubmodules(from: string, to: string): void {
  if (statsOf(join(from, 'modules'))?.isDirectory()) moveTree(join(from, 'modules'), join(to, 'modules'));
}
