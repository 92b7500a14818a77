import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../pattern/refusal.js';
import { LARGEST_FILE_BYTES } from '../pattern/toml/document.js';
import { FileRefusal } from '../pattern/toml/problems.js';

const ABSENT = new Set(['ENOENT', 'ENOTDIR']);
const DEEPEST = 8;

/** A pattern, prompt or configuration file with `\n` line ends, or undefined if there is none. */
export function readText(path: string, label = path): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Refusal(`${label} is not a file. Name a file, or remove it.`);
    if (stats.size > LARGEST_FILE_BYTES) {
      throw new FileRefusal([{ file: label, line: 1, message: 'The file is over the limit of 1 MiB. Shorten it.' }]);
    }
    return decodeText(readFileSync(path), label).replaceAll('\r\n', '\n');
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { code = '' } = error as NodeJS.ErrnoException;
    if (ABSENT.has(code)) return undefined;
    throw new Refusal(`${label} cannot be read (${code}). Check its permissions.`);
  }
}

export function decodeText(bytes: Uint8Array, label: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new FileRefusal([{ file: label, line: 1, message: 'The file is not UTF-8 text. Save it as UTF-8.' }]);
  }
}

/** For looking over many files: one that cannot be read is refused only when it is used. */
export function readTextLeniently(path: string): string | undefined {
  try {
    return readText(path);
  } catch {
    return undefined;
  }
}

/** Whoever reads the file meanwhile sees the old text or the new, never a part. */
export function writeText(path: string, text: string): void {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text);
  renameSync(draft, path);
}

/** The files under a folder, as sorted relative paths. Links are followed; dot files and `skipped` folders are not. */
export function filesUnder(directory: string, skipped: readonly string[] = [], depth = 0): string[] {
  if (depth > DEEPEST) return [];

  return entriesOf(directory).flatMap(({ name, isFolder }) => {
    if (name.startsWith('.') || skipped.includes(name)) return [];
    return isFolder ? filesUnder(join(directory, name), [], depth + 1).map((inner) => `${name}/${inner}`) : [name];
  });
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** A tier that is absent, or closed to this user, is empty. */
function entriesOf(directory: string): { name: string; isFolder: boolean }[] {
  try {
    return readdirSync(directory, { withFileTypes: true })
      .map((entry) => {
        const target = entry.isSymbolicLink()
          ? statSync(join(directory, entry.name), { throwIfNoEntry: false })
          : entry;
        return { name: entry.name, isFolder: target?.isDirectory() ?? false };
      })
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
