import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isReadable, statsOf } from '../../git/file-stats.js';
import { isGenerated } from '../../git/generated.js';
import { hasPath } from '../../git/trees.js';
import type { IgnoredFile } from '../../ledger/proof.js';
import type { Run } from '../run.js';
import { UNSHARED } from '../store/layout.js';
import type { ThreadWorktree } from './thread-worktree.js';

export const IGNORED = posix.join(UNSHARED, 'ignored');

/** Past this many new files, an ignored folder is named in their place. */
const FEW = 20;

/**
 * Copies the ignored files that sessions wrote, before the worktree loses them. They are known by their times, since
 * to list them around every session would cost more than all else that a boundary does.
 */
export async function keepIgnoredFiles(run: Run, { id, workspace }: ThreadWorktree): Promise<void> {
  const { view, directory, storage } = run;
  const sessions = view.steps
    .filter(({ kind }) => kind === 'agent')
    .map(({ startedAt, endedAt = view.updatedAt }) => [Date.parse(startedAt), Date.parse(endedAt)] as const);
  if (sessions.length === 0) return;
  const isBySession = (time: number): boolean => sessions.some(([start, end]) => start <= time && time <= end);

  const known = new Map<string, IgnoredFile>();
  for (const file of view.ignoredFiles) {
    if (!(await hasPath(storage.repository, workspace.commit, file.path))) known.set(file.path, file);
  }
  for (const ignored of await workspace.others('ignored')) {
    const written = filesIn(workspace.directory, ignored, isBySession);
    const isNamedAsFolder = written.length > FEW || (isGenerated(ignored) && written.length > 0);
    // Installed packages are not worth a copy, but a session's few edits among them are.
    const copied = written.length > FEW ? written.filter((path) => !isGenerated(path)) : written;
    const copyOf = (path: string): string => posix.join(IGNORED, id, path);

    for (const path of copied) copyFile(join(workspace.directory, path), join(directory, copyOf(path)));
    for (const path of isNamedAsFolder ? [ignored] : written) {
      const generated = isGenerated(path) || copied.length === 0 || undefined;
      known.set(path, { path, copy: copied.length > 0 ? copyOf(path) : undefined, generated });
    }
  }

  const files = [...known.values()];
  if (JSON.stringify(files) !== JSON.stringify(view.ignoredFiles)) run.append({ type: 'ignored-files', files });
}

/** For the session that repairs a red proof, which may well want to commit them. */
export function bringBackIgnoredFiles({ view, directory }: Run, worktree: ThreadWorktree): void {
  for (const { path, copy, generated } of view.ignoredFiles) {
    if (!generated && copy && existsSync(join(directory, copy)))
      copyFile(join(directory, copy), join(worktree.directory, path));
  }
}

function filesIn(root: string, path: string, isWanted: (time: number) => boolean): string[] {
  const stats = statsOf(join(root, path));
  if (!stats || !isReadable(join(root, path))) return [];
  // A file that is moved or unpacked keeps its time of modification.
  if (!stats.isDirectory()) return stats.isFile() && [stats.mtimeMs, stats.ctimeMs].some(isWanted) ? [path] : [];
  return readdirSync(join(root, path)).flatMap((name) => filesIn(root, posix.join(path, name), isWanted));
}

function copyFile(from: string, to: string): void {
  cpSync(from, to, { recursive: true, preserveTimestamps: true });
}
