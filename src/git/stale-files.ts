import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Removes a file or folder, and the folders above it that this leaves empty, up to `root`. */
export function removeStale(root: string, path: string): void {
  removeTree(join(root, path), join(root, path.split('/')[0]!));
  try {
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) rmdirSync(join(root, folder));
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

/** Some tools leave folders that nobody may write to, as Go does in its module cache. Those within `top` are opened. */
export function removeTree(path: string, top = path): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    spawnSync('/bin/chmod', ['-R', 'u+rwX', top]);
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** True of a folder that holds nothing but other such folders. */
export function isEmptyTree(folder: string): boolean {
  try {
    return readdirSync(folder, { withFileTypes: true }).every(
      (entry) => entry.isDirectory() && isEmptyTree(join(folder, entry.name)),
    );
  } catch {
    return false;
  }
}

/** Moves a file or folder, to another file system too, over whatever is there. */
export function moveTree(from: string, to: string): void {
  removeTree(to);
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch {
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    removeTree(from);
  }
}
