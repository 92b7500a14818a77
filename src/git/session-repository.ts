import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { lines } from './command.js';
import { configurationFiles, DEFAULT_IDENTITY, type Entry, formatEntries, parseEntries } from './configuration.js';
import { signatureOf, statsOf } from './file-stats.js';
import type { Repository } from './repository.js';
import { removeTree } from './stale-files.js';
import type { Workspace } from './workspace.js';

/** What ties a setting to the user's own `.git` or checkout, or holds a credential. */
const NOT_INHERITED =
  /^(core\.(worktree|bare|hookspath|fsmonitor|sparsecheckout\w*|splitindex)|extensions\.(worktreeconfig|refstorage)|lfs\.storage|(include|includeif|index|maintenance|gc)\..*|.*extraheader)$/;

/** What git obeys in a repository, beside the configuration files. */
const SETTINGS = ['info', 'hooks', 'commondir'];
/** All refs that are not a session's are packed, so any other changes one of these. */
const REFS = ['packed-refs', 'refs', 'refs/heads', 'refs/heads/gantry', 'refs/tags', 'refs/remotes'];

/** What an unfinished or killed git command leaves behind. */
const LEFTOVERS = [
  'index.lock',
  'HEAD.lock',
  'config.lock',
  'packed-refs.lock',
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
];

/**
 * The `.git` that `setup`, sessions and gates find in a worktree. It reads the user's objects, and has its own
 * configuration, refs and stash. Gantry decides nothing by it, and before each step makes it as `setup` left it.
 */
export class SessionRepository {
  readonly #path: string;
  #shown = { settings: '', refs: '', original: '', copy: '' };

  /** `baseline` is a folder out of the children's reach, which holds the settings and refs to go back to. */
  constructor(
    private readonly repository: Repository,
    private readonly directory: string,
    private readonly baseline: string,
  ) {
    this.#path = join(directory, '.git');
  }

  get index(): string {
    return join(this.#path, 'index');
  }

  /** Whether a child has used git's index since `show`. */
  get isIndexTouched(): boolean {
    return signatureOf(this.index) !== this.#shown.copy;
  }

  /** Starts from the user's settings and refs. `fallbackRefs` stand in for those that a shallow clone lacks. */
  async create(fallbackRefs: Readonly<Record<string, string>> = {}): Promise<void> {
    const { repository, baseline } = this;
    const { commonDirectory, localEntries } = repository;
    const listed = await repository.git([
      'for-each-ref',
      '--format=%(refname) %(objectname)',
      'refs/heads',
      'refs/tags',
      'refs/remotes',
    ]);
    const refs = new Map([
      ...Object.entries(fallbackRefs),
      ...lines(listed).map((line) => line.split(' ') as [string, string]),
    ]);
    // The user's identity may come from an `includeIf` that names their own folder.
    const identity = DEFAULT_IDENTITY.map(([key, fallback]): Entry => [key, repository.setting(key) ?? fallback]);

    removeTree(baseline);
    mkdirSync(baseline, { recursive: true });
    const config = [
      ...localEntries.filter(([key]) => !NOT_INHERITED.test(key)),
      ...identity,
      ['gc.auto', '0'] as const,
    ];
    writeFileSync(join(baseline, 'config'), formatEntries(config));
    writeFileSync(join(baseline, 'packed-refs'), [...refs].map(([ref, object]) => `${object} ${ref}\n`).join(''));
    for (const name of ['info/exclude', 'info/attributes', 'git-crypt']) copyOver(commonDirectory, baseline, name);

    const kept = statsOf(this.#path)?.isDirectory() ? readdirSync(this.#path) : [];
    for (const name of kept.filter((each) => each !== 'modules')) removeTree(join(this.#path, name));
    this.#rebuildIfBroken();
    this.#keepSubmoduleSettings();
  }

  /** Takes the settings and refs as they are now for those to go back to. */
  async keepAsBaseline(): Promise<void> {
    this.#rebuildIfBroken();
    await this.#git('pack-refs', '--all');
    for (const name of ['config', 'packed-refs', 'info', 'hooks']) copyOver(this.#path, this.baseline, name);
    this.#keepSubmoduleSettings();
  }

  /** The filters that the baseline has and the user's repository has not, and its attributes, which may assign them. */
  async addedFilters(): Promise<{ entries: Entry[]; attributes?: string }> {
    const { stdout } = await this.repository.attempt([
      'config',
      '--file',
      join(this.baseline, 'config'),
      '--list',
      '-z',
      '--show-scope',
    ]);
    const entries = parseEntries(stdout).filter(
      ([key, value]) => key.startsWith('filter.') && this.repository.setting(key) !== value,
    );
    const attributes = join(this.baseline, 'info', 'attributes');
    return { entries, attributes: existsSync(attributes) ? attributes : undefined };
  }

  /** Undoes whatever a child has configured. Until then, no git of Gantry's may run in the worktree. */
  restoreSettings(): void {
    this.#rebuildIfBroken();
    if (this.#signSettings() === this.#shown.settings) return;

    for (const name of ['config', ...SETTINGS]) copyOver(this.baseline, this.#path, name);
    for (const file of this.#submoduleFiles()) {
      if (existsSync(join(this.baseline, file))) copyOver(this.baseline, this.#path, file);
    }
    this.#shown.settings = this.#signSettings();
  }

  /** Writes a patch of what a session stashed, or committed on a branch that it then left. False if there is none. */
  async writeStrayCommits(file: string, boundary: string): Promise<boolean> {
    if (this.#signRefs() === this.#shown.refs) return false;

    const known = new Set(readFileSync(join(this.baseline, 'packed-refs'), 'utf8').match(/^\w+(?= refs\/)/gm));
    const branches = lines(await this.#git('for-each-ref', '--format=%(objectname)', 'refs/heads'));
    const stashes = lines(await this.#git('rev-list', '--walk-reflogs', '--ignore-missing', 'refs/stash', '--'));
    const tips = [...branches.filter((commit) => !known.has(commit)), ...stashes];
    const range = [...tips, '--not', 'HEAD', boundary, '--'];
    if (tips.length === 0 || (await this.#git('rev-list', '--ignore-missing', '-1', ...range)) === '') return false;

    mkdirSync(dirname(file), { recursive: true });
    const form = ['--patch', '--binary', '--no-ext-diff', '--no-textconv', '--no-color', '--diff-merges=first-parent'];
    await this.#git('log', '--ignore-missing', ...form, `--output=${file}`, ...range);
    return true;
  }

  /** Shows the workspace's boundary as a clean checkout of `branch`, or else as a detached one. */
  show(workspace: Workspace, branch?: string): void {
    this.restoreSettings();
    for (const name of LEFTOVERS) if (statsOf(join(this.#path, name))) removeTree(join(this.#path, name));
    this.#showRefs(workspace.commit, branch);
    // A fetch may have brought more history, or a commit without its parents.
    if (statsOf(join(this.repository.commonDirectory, 'shallow')) || statsOf(join(this.#path, 'shallow')))
      copyOver(this.repository.commonDirectory, this.#path, 'shallow');

    const original = signatureOf(workspace.index);
    if (this.#shown.original === original && !this.isIndexTouched) return;
    copyIndex(workspace.index, this.index);
    Object.assign(this.#shown, { original, copy: signatureOf(this.index) });
  }

  #showRefs(commit: string, branch: string | undefined): void {
    if (this.#signRefs() !== this.#shown.refs) {
      for (const name of ['refs', 'logs']) removeTree(join(this.#path, name));
      for (const name of ['refs/heads/gantry', 'refs/tags']) mkdirSync(join(this.#path, name), { recursive: true });
      copyOver(this.baseline, this.#path, 'packed-refs');
    }
    if (branch !== undefined) this.#write(`refs/heads/${branch}`, `${commit}\n`);
    this.#write('HEAD', branch === undefined ? `${commit}\n` : `ref: refs/heads/${branch}\n`);
    this.#shown.refs = this.#signRefs();
  }

  /** A session may have run `rm -rf .git && git init`, or put a link to another repository in its place. */
  #rebuildIfBroken(): void {
    const alternates = join(this.#path, 'objects', 'info', 'alternates');
    const objects = `${join(this.repository.commonDirectory, 'objects')}\n`;
    const isFolder = statsOf(this.#path)?.isDirectory();
    if (isFolder && statsOf(alternates)?.isFile() && readFileSync(alternates, 'utf8') === objects) return;

    removeTree(isFolder ? join(this.#path, 'objects') : this.#path);
    mkdirSync(dirname(alternates), { recursive: true });
    writeFileSync(alternates, objects);
    for (const name of ['config', 'git-crypt', ...SETTINGS]) copyOver(this.baseline, this.#path, name);
    this.#shown = { settings: '', refs: '', original: '', copy: '' };
  }

  #keepSubmoduleSettings(): void {
    for (const file of this.#submoduleFiles()) copyOver(this.#path, this.baseline, file);
  }

  #submoduleFiles(): string[] {
    const files = configurationFiles(this.#path).map((file) => relative(this.#path, file));
    return files.filter((file) => file !== 'config');
  }

  /** Never through a link that a child has left. */
  #write(name: string, text: string): void {
    const file = join(this.#path, name);
    if (statsOf(file)?.isFile() && readFileSync(file, 'utf8') === text) return;
    removeTree(file);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  #signSettings(): string {
    return this.#sign(['config', 'info/exclude', 'info/attributes', ...SETTINGS, ...this.#submoduleFiles()]);
  }

  #signRefs(): string {
    return this.#sign(REFS);
  }

  #sign(names: readonly string[]): string {
    return names.map((name) => signatureOf(join(this.#path, name))).join();
  }

  async #git(...args: string[]): Promise<string> {
    return (await this.repository.inCheckout([`--git-dir=${this.#path}`, ...args], this.directory)).stdout;
  }
}

/** Git tells from the index's own time which files it must read to be sure of them. */
export function copyIndex(from: string, to: string): void {
  const { atime, mtime } = statSync(from);
  rmSync(to, { force: true });
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

/** Makes `name` in one folder what it is in another, which may be absent. */
function copyOver(from: string, to: string, name: string): void {
  removeTree(join(to, name));
  if (statsOf(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true });
}
