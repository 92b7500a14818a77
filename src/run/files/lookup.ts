import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { RunView } from '../../ledger/run-view.js';

/** Where a relative path is looked for: the task directories from the innermost, the orchestration directory, the worktree. */
export class Lookup {
  readonly orchestration: string;
  readonly #bases: readonly string[];

  constructor(
    private readonly run: { readonly directory: string; readonly view: RunView },
    taskDirectories: readonly string[],
    readonly worktree: string,
  ) {
    this.orchestration = run.directory;
    this.#bases = [...taskDirectories.map((directory) => join(run.directory, directory)), run.directory, worktree];
  }

  /** The directories of the run's own, without the worktree. */
  get runDirectories(): readonly string[] {
    return this.#bases.slice(0, -1);
  }

  candidates(path: string): string[] {
    return [...new Set(this.#bases.map((base) => resolve(base, path)))];
  }

  /** What a session has left in a directory of the run, unasked, hides nothing that lies behind it. */
  find(path: string): string | undefined {
    const found = path.includes('\0') ? [] : this.candidates(path).filter((candidate) => existsSync(candidate));
    return found.find((candidate, index) => index === found.length - 1 || this.#isVouchedFor(candidate));
  }

  /** An absolute path as the ledger holds it. Undefined for one that is in neither place. */
  locate(absolute: string): { root: 'orchestration' | 'worktree'; path: string } | undefined {
    for (const root of ['orchestration', 'worktree'] as const) {
      const path = within(this[root], absolute);
      if (path !== undefined) return { root, path };
    }
    return undefined;
  }

  /** It is the user's, a declared output, or in a `bin/`, to which only commands can add anything else. */
  #isVouchedFor(absolute: string): boolean {
    if (this.runDirectories.some((directory) => within(join(directory, 'bin'), absolute) !== undefined)) return true;

    const { started, steps } = this.run.view;
    const outputs = steps.flatMap(({ result }) => Object.values(result?.outputs ?? {}).map(({ path }) => path));
    const known = [...started.supplied, ...outputs].map((path) => join(this.orchestration, path));
    return known.some((path) => (within(path, absolute) ?? within(absolute, path)) !== undefined);
  }
}

/** The path from a directory to something inside it. */
export function within(directory: string, absolute: string): string | undefined {
  const path = relative(directory, absolute);
  return path === '..' || path.startsWith('../') || isAbsolute(path) ? undefined : path;
}
