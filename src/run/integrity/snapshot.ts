import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { statsOf } from '../../git/file-stats.js';

/** A file's mode and its bytes, one character each, or a link's target. */
type Item = { readonly mode: number; readonly bytes: string } | { readonly link: string };

/** The content and modes of some files and folders, as plain data. That a path is absent is part of it. */
export interface FileSnapshot {
  readonly roots: readonly string[];
  /** Paths within the roots that are free to change. */
  readonly except: readonly string[];
  readonly items: Readonly<Record<string, Item>>;
}

/** Of a file larger than this only the size is kept, so a step cannot make Gantry read a gigabyte. */
const LARGEST_KEPT = 64 * 1024 * 1024;

export function takeSnapshot(roots: readonly string[], except: readonly string[] = []): FileSnapshot {
  const items: Record<string, Item> = {};
  const visit = (path: string): void => {
    const stats = except.includes(path) ? undefined : statsOf(path);
    if (!stats) return;
    if (stats.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name));
    else if (stats.isSymbolicLink()) items[path] = { link: readlinkSync(path) };
    else items[path] = { mode: stats.mode, bytes: isReadable(stats) ? readFileSync(path, 'latin1') : `${stats.size}` };
  };
  for (const root of roots) visit(root);
  return { roots, except, items };
}

/** The paths that are no longer as the snapshot has them. */
export function differences({ roots, except, items }: FileSnapshot): string[] {
  const now = takeSnapshot(roots, except).items;
  return Object.keys({ ...now, ...items }).filter((path) => !isSame(items[path], now[path]));
}

export function restoreSnapshot(snapshot: FileSnapshot): void {
  const changed = differences(snapshot);
  for (const path of changed.filter((each) => statsOf(each))) rmSync(path, { recursive: true, force: true });
  for (const path of changed) {
    const item = snapshot.items[path];
    if (!item) continue;
    makeFolder(dirname(path));
    if ('link' in item) symlinkSync(item.link, path);
    else writeFileSync(path, item.bytes, 'latin1');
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

function isReadable(stats: Stats): boolean {
  return stats.isFile() && stats.size <= LARGEST_KEPT && (stats.mode & 0o400) !== 0;
}

function isSame(a: Item | undefined, b: Item | undefined): boolean {
  if (!a || !b) return false;
  return 'link' in a ? 'link' in b && a.link === b.link : 'mode' in b && a.mode === b.mode && a.bytes === b.bytes;
}
