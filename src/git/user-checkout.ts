import type { Environment } from '../process/child.js';
import { records, runGit } from './command.js';
import type { Repository } from './repository.js';

/** The root of the checkout that a folder is in, if it is in one. */
export async function checkoutRoot(cwd: string, env: Environment): Promise<string | undefined> {
  return (await runGit(['rev-parse', '--show-toplevel'], { cwd, env })).stdout || undefined;
}

/** An untracked folder is named in place of the files in it. */
export async function uncommittedPaths(repository: Repository): Promise<string[]> {
  const { stdout } = await repository.inCheckout([
    '--no-optional-locks',
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
  ]);
  return records(stdout).map((record) => record.slice('XY '.length));
}

export async function isIgnored(repository: Repository, path: string): Promise<boolean> {
  return (await repository.inCheckout(['check-ignore', '--quiet', '--no-index', '--', path])).ok;
}

/** The untracked files, ignored ones too, that a glob matches or that lie in a folder which one does. */
export async function untrackedMatching(repository: Repository, globs: readonly string[]): Promise<string[]> {
  const pathspecs = [...globs.flatMap((glob) => [`:(glob)${glob}`, `:(glob)${glob}/**`]), ':(exclude).gantry'];
  return records((await repository.inCheckout(['ls-files', '-z', '--others', '--', ...pathspecs])).stdout);
}
