import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { lines } from './command.js';
import type { Repository } from './repository.js';

/** Reads a loose ref from its file, which spares a process at most boundaries. */
export async function readRef(repository: Repository, ref: string): Promise<string | undefined> {
  const file = join(repository.commonDirectory, ref);
  const loose = existsSync(file) ? /^[0-9a-f]{40,64}$/m.exec(readFileSync(file, 'utf8'))?.[0] : undefined;
  return loose ?? repository.resolve(ref);
}

export async function writeRef(repository: Repository, ref: string, commit: string): Promise<void> {
  await repository.git(['update-ref', '--no-deref', ref, commit]);
}

/** Only for a run's own refs, and under the run's lock: no live process can then be holding one. */
export function removeStaleLock(repository: Repository, ref: string): void {
  const lock = join(repository.commonDirectory, `${ref}.lock`);
  if (existsSync(lock)) rmSync(lock);
}

/** The directory in which a branch is checked out, if there is one. */
export async function checkoutOf(repository: Repository, branch: string): Promise<string | undefined> {
  const { stdout } = await repository.inCheckout(['worktree', 'list', '--porcelain', '-z']);
  const worktrees = stdout.split('\0\0').map((block) => block.split('\0'));
  return worktrees.find((lines) => lines.includes(`branch refs/heads/${branch}`))?.[0]?.slice('worktree '.length);
}

export async function listRefs(repository: Repository, glob: string): Promise<string[]> {
  return lines(await repository.git(['for-each-ref', '--format=%(refname)', glob]));
}

/** The commit of each ref that one of the globs, or folders, matches. */
export async function refTips(repository: Repository, ...globs: string[]): Promise<Map<string, string>> {
  const listed = lines(await repository.git(['for-each-ref', '--format=%(refname) %(objectname)', ...globs]));
  return new Map(listed.map((line) => line.split(' ') as [string, string]));
}

/** Does nothing if the ref has moved from `commit`. */
export async function deleteRefAt(repository: Repository, ref: string, commit: string): Promise<void> {
  await repository.attempt(['update-ref', '-d', ref, commit]);
}

/** False when no checkout can be on the branch, which is told without starting git. */
export function mayBeCheckedOut(repository: Repository, branch: string): boolean {
  // Where refs are kept in a table, the file holds a name that is no branch's.
  const signs = [`ref: refs/heads/${branch}\n`, 'ref: refs/heads/.invalid\n'];
  return checkoutDirectories(repository)
    .map((directory) => join(directory, 'HEAD'))
    .some((file) => existsSync(file) && signs.includes(readFileSync(file, 'utf8')));
}

/** The git directory of each of the repository's checkouts. */
export function checkoutDirectories({ commonDirectory }: Repository): string[] {
  const worktrees = join(commonDirectory, 'worktrees');
  return [
    commonDirectory,
    ...(existsSync(worktrees) ? readdirSync(worktrees).map((name) => join(worktrees, name)) : []),
  ];
}
