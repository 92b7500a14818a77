import { existsSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { asInput, records } from './command.js';
import type { Entry } from './configuration.js';
import { signatureOf } from './file-stats.js';
import { type IndexEntry, parseIndexEntries } from './index-entries.js';
import { onlySeemModified } from './line-ends.js';
import type { Repository } from './repository.js';
import { isEmptyTree, removeStale } from './stale-files.js';
import { Submodule } from './submodules.js';

export interface Change {
  /** Ends in `/` for a new repository within the project, and for the files of a submodule. */
  readonly path: string;
  readonly isNew: boolean;
}

/** A folder that holds this many of the files that were there before the run is spared whole. */
const CROWDED = 100;
const SUBMODULE_MODE = '160000';

let indexes = 0;

/**
 * A directory of files and the boundary that they should equal. It compares them through an index of its own,
 * so nothing that a session does to git's index can hide a change.
 */
export class Workspace {
  readonly index: string;
  /** What is never committed and never removed. A folder with a final `/` is spared with all that it holds. */
  spared: ReadonlySet<string> = new Set();
  /** The spared files that git does not ignore, as last seen. People expect a change to such a file to be committed. */
  sparedInSight: readonly string[] = [];
  /** More configuration for this directory alone: the filters that its `setup` installed. */
  settings: readonly Entry[] = [];
  #indexSignature = '';
  #commit: string;

  constructor(
    readonly repository: Repository,
    readonly directory: string,
    commit: string,
  ) {
    this.index = repository.scratch(`index-${++indexes}`);
    this.#commit = commit;
  }

  get commit(): string {
    return this.#commit;
  }

  /** How the files differ from the boundary. New empty folders are removed on the way, since no commit can hold one. */
  async changes(): Promise<Change[]> {
    const list = async (...flags: string[]): Promise<Change[]> => {
      const listed = records(await this.git(['ls-files', '-z', '-t', '--others', '--exclude-standard', ...flags]));
      return listed.map((record) => ({ path: record.slice(2), isNew: record.startsWith('?') }));
    };
    let changes = await list('--modified', '--directory');
    const folders = changes.filter(({ path }) => path.endsWith('/') && !this.#isSpared(path)).map(({ path }) => path);
    for (const folder of folders) {
      if (!this.spared.has(folder.slice(0, -1)) && isEmptyTree(join(this.directory, folder)))
        removeStale(this.directory, folder);
    }
    if (folders.length > 0) changes = [...changes.filter(({ isNew }) => !isNew), ...(await list())];

    this.sparedInSight = changes.flatMap(({ path, isNew }) =>
      isNew && this.spared.has(path) && !path.endsWith('/') ? path : [],
    );
    const modified = changes.flatMap(({ path, isNew }) => (isNew ? [] : path));
    const untouched = await onlySeemModified(this.directory, modified, () => this.#entries());
    return [
      ...changes.filter(({ path, isNew }) => (isNew ? !this.#isSpared(path) : !untouched.has(path))),
      ...(await this.#changesInSubmodules()),
    ];
  }

  /** The ignored files that another index has and the boundary has not, as after `git add --force`. */
  async forcedInto(index: string): Promise<Change[]> {
    const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
    const env = { GIT_WORK_TREE: this.directory, GIT_INDEX_FILE: index };
    const theirs = records((await this.repository.attempt(args, { env, cwd: this.directory })).stdout);
    const ours = new Set(theirs.length > 0 ? records(await this.git(args)) : []);
    const forced = theirs.filter(
      (path) => !ours.has(path) && !this.#isSpared(path) && existsSync(join(this.directory, path)),
    );
    return forced.map((path) => ({ path, isNew: true }));
  }

  /** The tree of the boundary with these changes. Follow it with `accept` or `reset`. */
  async treeWith(changes: readonly Change[], { durably = false } = {}): Promise<string> {
    const config = durably ? ['-c', 'core.fsync=loose-object', '-c', 'core.fsyncMethod=batch'] : [];
    // Known paths go first: where a file became a folder, it must be gone before the folder's files come.
    // Where a folder became a link, git will not look through it, and `--replace` drops the folder's files.
    const added = new Set(changes.filter(({ isNew }) => isNew).map(({ path }) => path));
    const known = changes.filter(({ path, isNew }) => !isNew && !foldersOf(path).some((folder) => added.has(folder)));
    const paths = [...known.map(({ path }) => path), ...added];
    await this.git([...config, 'update-index', '-z', '--add', '--remove', '--replace', '--stdin'], asInput(paths));
    return this.git([...config, 'write-tree']);
  }

  /** Takes a commit of the tree that the index holds as the boundary. */
  accept(commit: string): void {
    this.#commit = commit;
  }

  /** Fills an empty directory with the boundary's files. */
  async populate(): Promise<void> {
    await this.#run(['read-tree', '--reset', '-u', this.#commit]);
    this.#indexSignature = signatureOf(this.index);
  }

  /** Makes the files equal to a commit, but for ignored and spared ones. */
  async reset(commit: string): Promise<void> {
    // The tracked files come first, because the commit's `.gitignore` decides what counts as stale.
    await this.git(['read-tree', '--reset', '-u', commit]);
    this.#commit = commit;
    for (const submodule of await this.#submodules()) await submodule.reset();

    // To remove an untracked `.gitignore` may bring more stale files to light.
    const removed = new Set<string>();
    for (let isDone = false; !isDone;) {
      const stale = (await this.changes()).flatMap(({ path, isNew }) => (isNew && !removed.has(path) ? path : []));
      for (const path of stale) {
        removed.add(path);
        await this.#remove(path);
      }
      isDone = !stale.some((path) => posix.basename(path) === '.gitignore');
    }
  }

  /** Writes every tracked file anew, as after a change of filters. */
  async rewriteFiles(): Promise<void> {
    await this.git(['read-tree', '--empty']);
    await this.populate();
  }

  /** All that git does not track, or only what it ignores. A folder of nothing else is named in place of its files. */
  async others(which: 'all' | 'ignored'): Promise<string[]> {
    const only = which === 'ignored' ? ['--ignored', '--exclude-standard'] : [];
    const here = records(await this.git(['ls-files', '-z', '--others', '--directory', ...only]));
    // Git may name a folder and then the files in it.
    const outermost = here.filter((path, index) => !path.endsWith('/') || !here[index + 1]?.startsWith(path));
    const inSubmodules = await Promise.all((await this.#submodules()).map((submodule) => submodule.ignored()));
    return [...outermost, ...inSubmodules.flat()];
  }

  async tracked(): Promise<string[]> {
    return records(await this.git(['ls-files', '-z']));
  }

  /** Every untracked path that is there now, in the form of `spared`. */
  async untracked(): Promise<string[]> {
    const list = async (...flags: string[]): Promise<string[]> =>
      records(await this.git(['ls-files', '-z', '--others', '--exclude-standard', ...flags]));
    const files = await list();
    const ignored = await list('--ignored', '--directory');
    const folders = (await list('--directory')).filter((path) => path.endsWith('/'));
    const crowded = folders.filter((folder) => files.filter((file) => file.startsWith(folder)).length >= CROWDED);

    // Git also lists a folder that merely holds nothing but ignored files, and new work may well go into that.
    const ignoredThemselves = ignored.filter(
      (path, index) => !path.endsWith('/') || !ignored[index + 1]?.startsWith(path),
    );
    const filled = (await this.#submodules()).filter(({ isFilledByHand }) => isFilledByHand);
    return [
      ...crowded,
      ...filled.map(({ folder }) => folder),
      ...folders.map((folder) => folder.slice(0, -1)),
      ...ignoredThemselves,
      ...files.filter((file) => !crowded.some((folder) => file.startsWith(folder))),
    ];
  }

  async git(args: readonly string[], input?: string): Promise<string> {
    if (signatureOf(this.index) !== this.#indexSignature) await this.#rebuildIndex();
    try {
      return await this.#run(args, input);
    } finally {
      this.#indexSignature = signatureOf(this.index);
    }
  }

  async #entries(): Promise<IndexEntry[]> {
    return parseIndexEntries(await this.git(['ls-files', '-z', '--stage']));
  }

  async #submodules(): Promise<Submodule[]> {
    if (!existsSync(join(this.directory, '.gitmodules'))) return [];
    return (await this.#entries())
      .filter(({ mode }) => mode === SUBMODULE_MODE)
      .map((entry) => new Submodule(this.repository, this.directory, entry))
      .filter(({ folder }) => !this.spared.has(folder));
  }

  async #changesInSubmodules(): Promise<Change[]> {
    const changes: Change[] = [];
    for (const submodule of await this.#submodules()) {
      if (await submodule.hasChangedFiles()) changes.push({ path: submodule.folder, isNew: false });
    }
    return changes;
  }

  async #rebuildIndex(): Promise<void> {
    rmSync(this.index, { force: true });
    await this.#run(['read-tree', this.#commit]);
    await this.#run(['update-index', '-q', '--refresh']);
  }

  #run(args: readonly string[], input?: string): Promise<string> {
    const env = { GIT_WORK_TREE: this.directory, GIT_INDEX_FILE: this.index, GIT_LITERAL_PATHSPECS: '1' };
    const settings = this.settings.flatMap(([key, value]) => ['-c', `${key}=${value}`]);
    return this.repository.git([...settings, ...args], { input, env, cwd: this.directory });
  }

  #isSpared(path: string): boolean {
    return this.spared.has(path) || foldersOf(path).some((folder) => this.spared.has(`${folder}/`));
  }

  async #remove(path: string): Promise<void> {
    if (!path.includes('\uFFFD')) return removeStale(this.directory, path);
    // The name is not UTF-8, so it can only be matched, not given.
    await this.git(['--no-literal-pathspecs', 'clean', '--quiet', '--force', '--', path.replace(/[\uFFFD*[\\]/g, '*')]);
  }
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
