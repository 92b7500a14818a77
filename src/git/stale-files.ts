import { spawnSync } from 'node:child_process';
import { readdirSync, rmdirSync, rmSync } from 'node:fs';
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
