import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../pattern/refusal.js';
import { birthOf } from '../process/table.js';
import { type Configuration, formatEntries } from './configuration.js';
import { signatureOf } from './file-stats.js';

/** Git follows these links, also to lock a file, as it does in the checkouts that `git-new-workdir` makes. */
const SHARED = ['objects', 'refs', 'packed-refs', 'reftable', 'shallow', 'lfs', 'git-crypt'];

/** A git directory that shares the repository's objects and refs, and nothing else. It lasts as long as the process. */
export class PrivateDirectory {
  readonly path: string;
  #files: Record<string, string> = {};
  #signatures = '';

  constructor(
    readonly parent: string,
    commonDirectory: string,
    configuration: Configuration,
  ) {
    this.path = makeFolderIn(parent);
    process.once('exit', () => rmSync(this.path, { recursive: true, force: true }));
    this.link(commonDirectory);
    this.use(configuration);
  }

  link(commonDirectory: string): void {
    for (const name of SHARED) {
      rmSync(join(this.path, name), { force: true });
      symlinkSync(join(commonDirectory, name), join(this.path, name));
    }
  }

  use({ format, exclude, attributes }: Configuration): void {
    const config = formatEntries([...format, ['core.bare', 'true']]);
    this.#files = { HEAD: 'ref: refs/heads/gantry-has-no-head\n', config, exclude, attributes };
    this.#signatures = '';
  }

  /** Writes the directory's files anew if anything has touched them, since a child of the same user could. */
  seal(): void {
    if (this.#signatures === this.#sign()) return;
    for (const name of ['info', ...Object.keys(this.#files)])
      rmSync(join(this.path, name), { recursive: true, force: true });
    for (const [name, text] of Object.entries(this.#files)) writeFileSync(join(this.path, name), text);
    this.#signatures = this.#sign();
  }

  scratch(name: string): string {
    return join(this.path, `scratch-${name}`);
  }

  #sign(): string {
    return ['info', ...Object.keys(this.#files)].map((name) => signatureOf(join(this.path, name))).join();
  }
}

function makeFolderIn(parent: string): string {
  try {
    mkdirSync(parent, { recursive: true });
    removeAbandoned(parent);
    return mkdtempSync(join(parent, `git-${process.pid}-`));
  } catch (error) {
    throw new Refusal(
      `Gantry keeps its worktrees in ${parent}, and cannot write there (${(error as NodeJS.ErrnoException).code}). ` +
        'Set XDG_STATE_HOME to a folder that you can write to.',
    );
  }
}

/** Those of processes that were killed. */
function removeAbandoned(parent: string): void {
  for (const name of readdirSync(parent)) {
    const pid = /^git-(\d+)-\w{6}$/.exec(name)?.[1];
    if (pid !== undefined && birthOf(Number(pid)) === undefined)
      rmSync(join(parent, name), { recursive: true, force: true });
  }
}
