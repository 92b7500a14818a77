import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { records } from './command.js';
import { statsOf } from './file-stats.js';
import type { IndexEntry } from './index-entries.js';
import type { Repository } from './repository.js';
import { removeTree } from './stale-files.js';

/** A boundary holds a submodule's commit and none of its files, so no gate may see a change to those. */
export class Submodule {
  /** With a final `/`. */
  readonly folder: string;
  readonly #directory: string;
  readonly #commit: string;

  constructor(
    private readonly repository: Repository,
    root: string,
    { path, object }: IndexEntry,
  ) {
    this.folder = `${path}/`;
    this.#directory = join(root, path);
    this.#commit = object;
  }

  /** It holds files, though it is not checked out. Git does not look at them. */
  get isFilledByHand(): boolean {
    return !this.#isCheckedOut && this.#names().length > 0;
  }

  async hasChangedFiles(): Promise<boolean> {
    if (!this.#isCheckedOut) return this.isFilledByHand;
    return (await this.#git('--no-optional-locks', 'status', '--porcelain', '--untracked-files=normal')) !== '';
  }

  /** From the project's root. */
  async ignored(): Promise<string[]> {
    if (!this.#isCheckedOut) return [];
    const listed = await this.#git('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
    return records(listed).map((path) => this.folder + path);
  }

  async reset(): Promise<void> {
    if (!this.#isCheckedOut) {
      for (const name of this.#names()) removeTree(join(this.#directory, name));
      return;
    }
    const clean = ['clean', '--quiet', '--force', '--force', '-d'];
    await this.#git('checkout', '--quiet', '--force', '--detach', '--recurse-submodules', this.#commit);
    await this.#git(...clean);
    await this.#git('submodule', '--quiet', 'foreach', '--recursive', 'git', ...clean);
  }

  get #isCheckedOut(): boolean {
    return this.#names().includes('.git');
  }

  /** None where a link has been put in its place, through which a reset could reach anywhere. */
  #names(): string[] {
    return statsOf(this.#directory)?.isDirectory() ? readdirSync(this.#directory) : [];
  }

  async #git(...args: string[]): Promise<string> {
    return (await this.repository.inCheckout(args, this.#directory)).stdout;
  }
}
