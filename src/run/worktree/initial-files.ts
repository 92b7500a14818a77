import { constants, cpSync, existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isReadable, statsOf } from '../../git/file-stats.js';
import { removeTree } from '../../git/stale-files.js';
import type { Workspace } from '../../git/workspace.js';

const EXACTLY = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };
/** A copy's time is rounded. */
const SAME_TIME_MS = 2;

/** Copies what the workflow's earlier steps left in the workspace, so that the proof can have it as it was. */
export async function keepInitialFiles(workspace: Workspace, store: string): Promise<void> {
  mkdirSync(store, { recursive: true });
  for (const path of await workspace.others('all')) {
    cpSync(join(workspace.directory, path), join(store, path), { ...EXACTLY, filter: canBeCopied });
  }
}

/** Makes all that git does not track equal to that copy. Where none was made, that is to remove it all. */
export async function restoreInitialFiles(workspace: Workspace, store: string): Promise<void> {
  const { directory } = workspace;
  const removeChanged = (path: string): void => {
    const [now, before] = [statsOf(join(directory, path)), statsOf(join(store, path))];
    if (!now || (!before && existsSync(store) && !canBeCopied(join(directory, path)))) return;

    if (now.isDirectory() && before?.isDirectory()) {
      for (const name of readdirSync(join(directory, path))) removeChanged(join(path, name));
    } else if (
      !before ||
      !now.isFile() ||
      now.size !== before.size ||
      now.mode !== before.mode ||
      Math.abs(now.mtimeMs - before.mtimeMs) > SAME_TIME_MS
    ) {
      removeTree(join(directory, path));
    }
  };
  for (const path of await workspace.others('all')) removeChanged(path.replace(/\/$/, ''));

  const isMissing = (_from: string, to: string): boolean => statsOf(to)?.isDirectory() ?? true;
  if (existsSync(store)) cpSync(store, directory, { ...EXACTLY, filter: isMissing });
}

/** A socket cannot be, and nor can what a container has left under another user. */
function canBeCopied(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isSymbolicLink() || ((stats.isFile() || stats.isDirectory()) && isReadable(path));
}
