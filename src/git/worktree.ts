import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { insist } from './command.js';
import { signatureOf } from './file-stats.js';
import type { Repository } from './repository.js';
import { removeTree } from './stale-files.js';
import type { Workspace } from './workspace.js';

/** What an unfinished or killed git command leaves behind. */
const LEFTOVERS = [
  'index.lock',
  'HEAD.lock',
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
];

/** What the `HEAD` file holds where refs are kept in a table, which only git can write. */
const REFTABLE_HEAD = 'ref: refs/heads/.invalid\n';

// Git's list of worktrees is not safe to change from two processes at once.
const oneAdditionAtATime = pLimit(1);

/** What git shows a session in its directory. The engine decides nothing by it, and sets it right before each step. */
export class LinkedWorktree {
  #shown = { original: '', copy: '' };

  private constructor(
    private readonly repository: Repository,
    readonly directory: string,
    readonly gitDirectory: string,
  ) {}

  /** A new linked worktree, still without files. */
  static async add(repository: Repository, directory: string, commit: string): Promise<LinkedWorktree> {
    removeTree(directory);
    mkdirSync(dirname(directory), { recursive: true });
    // Twice forced, git takes over the registration that a killed process left at this path.
    const args = ['worktree', 'add', '--force', '--force', '--detach', '--no-checkout', directory, commit];
    insist(args, await oneAdditionAtATime(() => repository.inCheckout(args)));
    const link = readFileSync(join(directory, '.git'), 'utf8');
    return LinkedWorktree.at(repository, directory, resolve(directory, link.replace(/^gitdir: |\n$/g, '')));
  }

  static async find(repository: Repository, directory: string): Promise<LinkedWorktree> {
    const args = ['rev-parse', '--absolute-git-dir'];
    return LinkedWorktree.at(repository, directory, insist(args, await repository.inCheckout(args, directory)));
  }

  static at(repository: Repository, directory: string, gitDirectory: string): LinkedWorktree {
    return new LinkedWorktree(repository, directory, gitDirectory);
  }

  get index(): string {
    return join(this.gitDirectory, 'index');
  }

  /** Whether a session has used git's index since `show`. */
  get isIndexTouched(): boolean {
    return signatureOf(this.index) !== this.#shown.copy;
  }

  /** Shows the workspace's boundary as a clean checkout of `branch`, or else as a detached one. */
  async show(workspace: Workspace, branch?: string): Promise<void> {
    for (const name of LEFTOVERS) {
      if (existsSync(join(this.gitDirectory, name))) rmSync(join(this.gitDirectory, name), { recursive: true });
    }
    this.#relink();
    await this.point(branch === undefined ? workspace.commit : `refs/heads/${branch}`);
    const original = signatureOf(workspace.index);
    if (this.#shown.original === original && !this.isIndexTouched) return;

    // Git tells from the index's own time which files it must read to be sure of them.
    const { atime, mtime } = statSync(workspace.index);
    rmSync(this.index, { force: true });
    copyFileSync(workspace.index, this.index);
    utimesSync(this.index, atime, mtime);
    this.#shown = { original, copy: signatureOf(this.index) };
  }

  /** Points `HEAD` at a commit, or at a ref in full. */
  async point(target: string): Promise<void> {
    const isRef = target.startsWith('refs/');
    const file = join(this.gitDirectory, 'HEAD');
    const [now, wanted] = [readFileSync(file, 'utf8'), `${isRef ? 'ref: ' : ''}${target}\n`];
    if (now === wanted) return;
    if (now !== REFTABLE_HEAD) {
      writeFileSync(`${file}.lock`, wanted);
      return renameSync(`${file}.lock`, file);
    }

    const args = isRef ? ['symbolic-ref', 'HEAD', target] : ['update-ref', '--no-deref', 'HEAD', target];
    insist(args, await this.repository.inCheckout([`--git-dir=${this.gitDirectory}`, ...args]));
  }

  remove(): void {
    for (const path of [this.directory, this.gitDirectory]) removeTree(path);
  }

  /** A session that ran `rm -rf .git && git init` has cut a linked worktree off from its repository. */
  #relink(): void {
    const link = join(this.directory, '.git');
    if (link === this.gitDirectory || lstatSync(link, { throwIfNoEntry: false })?.isFile()) return;
    rmSync(link, { recursive: true, force: true });
    writeFileSync(link, `gitdir: ${this.gitDirectory}\n`);
  }
}
