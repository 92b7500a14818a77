import type { Repository } from './repository.js';

/** A file of a commit, without its last line end. */
export function readBlob(repository: Repository, commit: string, path: string): Promise<string> {
  return repository.git(['cat-file', 'blob', `${commit}:${path}`]);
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
