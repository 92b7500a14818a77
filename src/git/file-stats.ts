import { accessSync, constants, lstatSync, type Stats } from 'node:fs';

/** Of the path itself, not of a link's target. Also undefined where a file stands in the place of a folder on the way. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Differs once a file has been written, replaced or given another mode: no call can set `ctime` back. */
export function signatureOf(path: string): string {
  const stats = statsOf(path);
  return stats ? `${stats.ino}:${stats.size}:${stats.mode}:${stats.ctimeMs}` : 'absent';
}

export function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
