import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { writeText } from '../../catalog/files.js';
import { signatureOf, statsOf } from '../../git/file-stats.js';
import type { PlanChange } from '../../ledger/thread-events.js';
import { bound } from '../../prompt/bound.js';
import type { Lookup } from '../files/lookup.js';
import { taskFilesIn } from '../files/task-list.js';
import { LARGEST_PLAN } from '../lifecycle/plan-source.js';
import { DirectoryWatcher } from './directory-watcher.js';

type Texts = Map<string, { signature: string; text: string }>;

const DIFF_CHARS = 60_000;
/** So many files are simply looked at after every step. */
const FEW = 50;

/** Notices edits to the plan files: the directories that `for` and `parallel` steps iterate. */
export class PlanWatch {
  readonly #known = new Map<string, Texts>();
  readonly #watchers = new Map<string, DirectoryWatcher>();

  /** What the dead process that left `file` knew still holds, so the edits of its last session are noticed too. */
  constructor(private readonly file: string) {
    const noted = existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as [string, [string, string][]][]) : [];
    for (const [directory, texts] of noted) {
      this.#known.set(directory, new Map(texts.map(([name, text]) => [name, { signature: '', text }])));
    }
  }

  /** Starts from what these directories hold now, unless they are known already. */
  follow(directories: readonly string[]): void {
    const unknown = directories.filter((directory) => !this.#known.has(directory));
    for (const directory of unknown) this.#known.set(directory, this.#scan(directory, new Map()));
    if (unknown.length > 0) this.#note();
  }

  /** A later cycle may fill the same directory anew. */
  forget(directory: string): void {
    this.#distrust(directory);
    if (this.#known.delete(directory)) this.#note();
  }

  /** A directory's watcher does not see a write through a hard link, so each task's own file is looked at when its turn comes. */
  verify(directory: string, name: string): void {
    if (this.#known.get(directory)?.get(name)?.signature !== signatureOf(join(directory, name)))
      this.#distrust(directory);
  }

  /** What has changed since the last look. */
  look(directories: readonly string[], lookup: Lookup): PlanChange | undefined {
    const edits = directories.flatMap((directory) => {
      const before = this.#known.get(directory);
      if (!before || this.#watchers.get(directory)?.hasChanged === false) return [];
      const after = this.#scan(directory, before);
      this.#known.set(directory, after);
      return [...new Set([...before.keys(), ...after.keys()])]
        .filter((name) => before.get(name)?.text !== after.get(name)?.text)
        .map((name) => ({
          place: lookup.locate(join(directory, name)),
          was: before.get(name)?.text,
          now: after.get(name)?.text,
        }));
    });
    const located = edits.flatMap(({ place, ...texts }) => (place ? [{ ...place, ...texts }] : []));
    if (located.length === 0) return undefined;

    this.#note();
    return {
      diff: bound(located.map(({ path, was, now }) => patchOf(basename(path), was, now)).join(''), DIFF_CHARS),
      files: located.map(({ root, path, was, now }) => {
        return { root, path, was, change: was === undefined ? 'added' : now === undefined ? 'removed' : 'changed' };
      }),
    };
  }

  undo({ files }: PlanChange, lookup: Lookup): void {
    for (const { root, path, was } of files) {
      const file = join(lookup[root], path);
      rmSync(file, { recursive: true, force: true });
      if (was !== undefined) writeText(file, was);
    }
    for (const directory of this.#known.keys()) this.#distrust(directory);
    this.look([...this.#known.keys()], lookup);
  }

  #scan(directory: string, known: Texts): Texts {
    this.#distrust(directory);
    if (known.size > FEW) this.#watchers.set(directory, new DirectoryWatcher(directory));
    return scan(directory, known);
  }

  #distrust(directory: string): void {
    this.#watchers.get(directory)?.close();
    this.#watchers.delete(directory);
  }

  #note(): void {
    const noted = [...this.#known].map(([directory, texts]) => [
      directory,
      [...texts].map(([name, { text }]) => [name, text]),
    ]);
    writeText(this.file, JSON.stringify(noted));
  }
}

function scan(directory: string, known: Texts): Texts {
  const texts: Texts = new Map();
  for (const name of existsSync(`${directory}/.`) ? taskFilesIn(directory) : []) {
    const file = `${directory}/${name}`;
    const signature = signatureOf(file);
    const earlier = known.get(name);
    texts.set(name, earlier?.signature === signature ? earlier : { signature, text: textOf(file) });
  }
  return texts;
}

function textOf(file: string): string {
  const stats = statsOf(file);
  return stats?.isFile() && stats.size <= LARGEST_PLAN ? readFileSync(file, 'utf8') : '(not a readable file)\n';
}

function patchOf(name: string, was: string | undefined, now: string | undefined): string {
  const [from, to] = [was === undefined ? '/dev/null' : `a/${name}`, now === undefined ? '/dev/null' : `b/${name}`];
  const options = { headerOptions: FILE_HEADERS_ONLY, maxEditLength: 2000 };
  return (
    createTwoFilesPatch(from, to, was ?? '', now ?? '', undefined, undefined, options) ?? `${name} was rewritten.\n`
  );
}
