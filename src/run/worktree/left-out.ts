import { constants, copyFileSync, cpSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isReadable, statsOf } from '../../git/file-stats.js';
import type { Rejected } from '../../git/screen.js';
import { moveTree } from '../../git/stale-files.js';
import type { Workspace } from '../../git/workspace.js';
import type { LeftOut } from '../../ledger/thread-events.js';
import type { Run } from '../run.js';
import { UNSHARED } from '../store/layout.js';
import type { ThreadWorktree } from './thread-worktree.js';

export const LEFT_OUT = posix.join(UNSHARED, 'left-out');
const MOST_LISTED = 50;

/** Copies what cannot be committed to where it stays on this machine, and says so. */
export function setAside(run: Run, { directory }: Workspace, key: string, rejected: readonly Rejected[]): LeftOut[] {
  return rejected.map(({ path, why, files = [path] }) => {
    const found = files.flatMap((file) => namesOnDisk(directory, file));
    for (const name of found) copyAside(directory, join(run.directory, folderOf(key)), name);
    const isCopied = found.length > 0;
    return { path, why: isCopied ? `${why}. A copy is in the run's ${posix.join(folderOf(key), path)}` : why };
  });
}

export function shortList(leftOut: readonly LeftOut[], key: string): LeftOut[] {
  if (leftOut.length <= MOST_LISTED) return [...leftOut];
  const rest = { path: `${leftOut.length - MOST_LISTED + 1} more`, why: `copies are in the run's ${folderOf(key)}` };
  return [...leftOut.slice(0, MOST_LISTED - 1), rest];
}

/** What a session stashed, or committed on a branch that it then left, is in no file of the worktree. */
export async function keepStrayCommits(run: Run, worktree: ThreadWorktree, key: string): Promise<LeftOut[]> {
  const copy = `${folderOf(key)}.patch`;
  if (!(await worktree.repository.writeStrayCommits(join(run.directory, copy), worktree.workspace.commit))) return [];
  return [
    { path: '.git', why: `the session left work in its stash or on another branch. A copy is in the run's ${copy}` },
  ];
}

function folderOf(key: string): string {
  return posix.join(LEFT_OUT, key);
}

/** A name that is not UTF-8 has lost its bytes on the way from git, so it is looked up again, part by part. */
function namesOnDisk(root: string, path: string): (string | Buffer)[] {
  if (!path.includes('\uFFFD')) return statsOf(join(root, path)) ? [path] : [];
  return path.split('/').reduce<Buffer[]>(
    (folders, part) =>
      folders.flatMap((folder) =>
        readdirSync(below(root, folder), 'buffer')
          .filter((name) => name.toString() === part)
          .map((name) => below(folder, name)),
      ),
    [Buffer.from('.')],
  );
}

function copyAside(from: string, to: string, name: string | Buffer): void {
  const copy = join(to, name.toString());
  mkdirSync(dirname(copy), { recursive: true });
  if (typeof name !== 'string') return copyFileSync(below(from, name), copy);
  // A file that cannot be read can still be moved.
  if (!isReadable(join(from, name))) return moveTree(join(from, name), copy);
  cpSync(join(from, name), copy, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
}

function below(folder: string | Buffer, name: Buffer): Buffer {
  return Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
}
