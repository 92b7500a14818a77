import { records } from './command.js';
import type { Repository } from './repository.js';

/** A file of a commit, without its last line end. */
export function readBlob(repository: Repository, commit: string, path: string): Promise<string> {
  return repository.git(['cat-file', 'blob', `${commit}:${path}`]);
}

/** The paths of the plain files directly in a folder of a commit. `folder` is empty, or ends in a slash. */
export async function filesIn(repository: Repository, commit: string, folder: string): Promise<string[]> {
  const entries = records(await repository.git(['ls-tree', '-z', '--full-tree', commit, '--', folder || '.']));
  return entries.flatMap((entry) => /^100\d+ blob \w+\t([^]*)/.exec(entry)?.[1] ?? []);
}

/** The id of a file or a folder of a commit, if it has that path. */
export async function idOfPath(repository: Repository, commit: string, path: string): Promise<string | undefined> {
  return (await repository.attempt(['rev-parse', '--verify', '--quiet', `${commit}:${path}`])).stdout || undefined;
}

export async function hasPath(repository: Repository, commit: string, path: string): Promise<boolean> {
  return (await repository.attempt(['cat-file', '-e', `${commit}:${path}`])).ok;
}

/** Whether any file of the commit holds this line of text. It is kept out of the arguments, since it may be a secret. */
export async function holdsText(repository: Repository, commit: string, text: string): Promise<boolean> {
  return (await repository.attempt(['grep', '--quiet', '--fixed-strings', '-f', '-', commit], { input: text })).ok;
}

export function emptyTree(repository: Repository): Promise<string> {
  return repository.git(['mktree'], { input: '' });
}
