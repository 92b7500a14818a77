import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { records } from './command.js';
import type { Repository } from './repository.js';

interface DiffOptions {
  /** Can be applied again, whatever the files hold. */
  readonly binary?: boolean;
  readonly paths?: readonly string[];
}

/**
 * Straight to a file, since a diff has no bound on its size. No worktree is named, so no `.gitattributes` that a
 * session wrote can keep a change out of it.
 */
export async function writeDiff(
  repository: Repository,
  from: string,
  to: string,
  file: string,
  options: DiffOptions = {},
): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  const form = options.binary ? '--binary' : '--find-renames';
  const args = ['diff-tree', '-r', '--patch', form, `--output=${file}`, from, to, '--', ...(options.paths ?? [])];
  await repository.git(args, { env: { GIT_LITERAL_PATHSPECS: '1' } });
}

/** What a worktree holds beyond a commit, while something works in it. It changes no index in use, and stores no file. */
export async function writeUncommittedDiff(
  repository: Repository,
  worktree: string,
  commit: string,
  file: string,
): Promise<void> {
  const options = { cwd: worktree, env: { GIT_WORK_TREE: worktree, GIT_INDEX_FILE: `${file}.index` } };
  rmSync(options.env.GIT_INDEX_FILE, { force: true });
  await repository.git(['read-tree', commit], options);
  // A new file may be gone again by the time that git reads it.
  await repository.attempt(['add', '--intent-to-add', '--ignore-errors', '--ignore-removal', '.'], options);
  await repository.git(['diff-files', '--patch', '--ignore-submodules', `--output=${file}`], options);
}

/** For each path that differs, its blob in `to`: all zeros where it is absent there. */
export async function changedBlobs(repository: Repository, from: string, to: string): Promise<Map<string, string>> {
  const fields = records(await repository.git(['diff-tree', '-r', '-z', '--no-renames', from, to]));
  const blobs = new Map<string, string>();
  for (let index = 0; index < fields.length; index += 2) blobs.set(fields[index + 1]!, fields[index]!.split(' ')[3]!);
  return blobs;
}

export interface ChangedPath {
  readonly path: string;
  readonly change: 'added' | 'modified' | 'deleted';
}

export async function changedPaths(repository: Repository, from: string, to: string): Promise<ChangedPath[]> {
  const fields = records(await repository.git(['diff-tree', '-r', '-z', '--no-renames', '--name-status', from, to]));
  return fields.flatMap((status, index): ChangedPath[] => {
    const change = status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified';
    return index % 2 === 0 ? [{ path: fields[index + 1]!, change }] : [];
  });
}

export interface ChangedLines {
  readonly path: string;
  /** Its earlier path, if it was renamed. */
  readonly from?: string;
  /** Absent for a binary file. */
  readonly lines?: { readonly added: number; readonly removed: number };
}

export async function changedLines(repository: Repository, from: string, to: string): Promise<ChangedLines[]> {
  const stats = await repository.git(['diff-tree', '-r', '-z', '--find-renames', '--numstat', from, to]);
  // A rename has an empty path, and then its two paths as fields of their own.
  return [...stats.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)/g)].map(
    ([, added, removed, earlier, path]) => ({
      path: path!,
      from: earlier,
      lines: added === '-' ? undefined : { added: Number(added), removed: Number(removed) },
    }),
  );
}
