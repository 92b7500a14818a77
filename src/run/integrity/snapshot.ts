import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../catalog/files.js';
import { isReadable, signatureOf, statsOf } from '../../git/file-stats.js';
import { removeTree } from '../../git/stale-files.js';

/** A file's mode and its bytes, one character each; a link's target; or a file that is too large for that, or unreadable. */
type Item =
  | { readonly mode: number; readonly bytes: string }
  | { readonly link: string }
  | { readonly mode: number; readonly signature: string; readonly copy?: string };

/** The content and modes of some files and folders, as plain data. That a path is absent is part of it. */
export interface FileSnapshot {
  readonly roots: readonly string[];
  /** Paths within the roots that are free to change. */
  readonly except: readonly string[];
  readonly items: Readonly<Record<string, Item>>;
}

/** A larger file is copied once, and then watched by its times, so that no step makes Gantry read it. */
const LARGEST_IN_MEMORY = 1024 * 1024;

/** `copies` is the folder for large files. Without one, a change to such a file can be seen and not undone. */
export function takeSnapshot(
  roots: readonly string[],
  { except = [], copies }: { except?: readonly string[]; copies?: string } = {},
): FileSnapshot {
  const items: Record<string, Item> = {};
  const visit = (path: string): void => {
    const stats = except.includes(path) ? undefined : statsOf(path);
    if (!stats) return;
    if (stats.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name));
    else items[path] = itemOf(path, stats, copies);
  };
  for (const root of roots) visit(root);
  return { roots, except, items };
}

/** The paths that are no longer as the snapshot has them. */
export function differences({ roots, except, items }: FileSnapshot): string[] {
  const now = takeSnapshot(roots, { except }).items;
  return Object.keys({ ...now, ...items }).filter((path) => !isSame(path, items[path], now[path]));
}

export function restoreSnapshot(snapshot: FileSnapshot): void {
  const changed = differences(snapshot).filter((path) => canBeRestored(snapshot.items[path]));
  for (const path of changed.filter((each) => statsOf(each))) rmSync(path, { recursive: true, force: true });
  for (const path of changed) {
    const item = snapshot.items[path];
    if (!item) continue;
    makeFolder(dirname(path));
    if ('link' in item) symlinkSync(item.link, path);
    else if ('bytes' in item) writeFileSync(path, item.bytes, 'latin1');
    else copyFileSync(item.copy!, path, constants.COPYFILE_FICLONE);
    if ('mode' in item) chmodSync(path, item.mode);
  }
}

/** The last whole line of a file of snapshots. */
export function readSnapshot(file: string): FileSnapshot | undefined {
  const line = existsSync(file) && readFileSync(file, 'utf8').split('\n').at(-2);
  return line ? (JSON.parse(line) as FileSnapshot) : undefined;
}

function makeFolder(path: string): void {
  if (existsSync(`${path}/.`)) return;
  makeFolder(dirname(path));
  rmSync(path, { force: true });
  mkdirSync(path);
}

function itemOf(path: string, stats: Stats, copies: string | undefined): Item {
  const { mode, size } = stats;
  if (stats.isSymbolicLink()) return { link: readlinkSync(path) };
  const canBeRead = stats.isFile() && isReadable(path);
  if (canBeRead && size <= LARGEST_IN_MEMORY) return { mode, bytes: readFileSync(path, 'latin1') };

  const signature = signatureOf(path);
  if (!canBeRead || copies === undefined) return { mode, signature };
  const copy = join(copies, digest(path), digest(signature));
  if (!existsSync(copy)) {
    removeTree(dirname(copy));
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(path, `${copy}.new`, constants.COPYFILE_FICLONE);
    renameSync(`${copy}.new`, copy);
  }
  return { mode, signature, copy };
}

function canBeRestored(item: Item | undefined): boolean {
  return !item || !('signature' in item) || item.copy !== undefined;
}

function isSame(path: string, was: Item | undefined, now: Item | undefined): boolean {
  if (!was || !now || !('signature' in was) || !('signature' in now)) return isDeepStrictEqual(was, now);
  if (was.signature === now.signature) return true;
  return was.mode === now.mode && was.copy !== undefined && spawnSync('cmp', ['-s', was.copy, path]).status === 0;
}
