import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { asInput, lines, records } from './command.js';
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

/** A file for `editTree`: as another commit has it, which may be not at all, or with this text. */
export type TreeEdit = { readonly path: string; readonly from: string; readonly text?: string };

/** The tree of `commit`, with these files replaced. */
export async function editTree(repository: Repository, commit: string, edits: readonly TreeEdit[]): Promise<string> {
  const env = { GIT_INDEX_FILE: repository.scratch(`edit-${randomUUID()}`) };
  const listings = new Map<string, Map<string, string>>();
  const entries: string[] = [];
  for (const { path, from, text } of edits) {
    if (!listings.has(from)) listings.set(from, await entriesOf(repository, from));
    const [mode = '0', , object = '0'.repeat(commit.length)] = listings.get(from)!.get(path)?.split(' ') ?? [];
    const written =
      text === undefined ? object : await repository.git(['hash-object', '-w', '--stdin'], { input: text });
    entries.push(`${mode} ${written}\t${path}`);
  }
  await repository.git(['read-tree', commit], { env });
  await repository.git(['update-index', '-z', '--index-info'], { env, input: asInput(entries) });
  return repository.git(['write-tree'], { env }).finally(() => rmSync(env.GIT_INDEX_FILE));
}

/** Each file's mode, type and object. */
async function entriesOf(repository: Repository, commit: string): Promise<Map<string, string>> {
  const listed = records(await repository.git(['ls-tree', '-r', '-z', commit]));
  return new Map(listed.map((record) => [record.slice(record.indexOf('\t') + 1), record.split('\t', 1)[0]!]));
}

/** The names of the filters that a commit's `.gitattributes` files assign. */
export async function filtersNamedIn(repository: Repository, commit: string): Promise<string[]> {
  const args = ['grep', '-h', '--only-matching', '-E', 'filter=[^[:space:]]+', commit, '--', '*.gitattributes'];
  return lines((await repository.attempt(args)).stdout).map((found) => found.slice('filter='.length));
}

export async function hasFileLike(repository: Repository, commit: string, name: RegExp): Promise<boolean> {
  return records(await repository.git(['ls-tree', '-r', '-z', '--name-only', commit])).some((path) => name.test(path));
}
