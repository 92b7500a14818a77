import { asInput, records } from './command.js';
import type { Repository } from './repository.js';
import type { Workspace } from './workspace.js';

const LINK_MODE = '120000';

export async function filesOfCommit(
  repository: Repository,
  commit: string,
): Promise<{ path: string; isLink: boolean }[]> {
  return records(await repository.git(['ls-tree', '-r', '-z', commit])).map((record) => ({
    path: record.slice(record.indexOf('\t') + 1),
    isLink: record.startsWith(LINK_MODE),
  }));
}

/** The untracked files, ignored or not, that have one of these names or lie in a folder that has. Not in `node_modules`. */
export async function untrackedNamed(workspace: Workspace, names: readonly string[]): Promise<string[]> {
  const globs = names.flatMap((name) => [`:(glob,icase)**/${name}`, `:(glob,icase)**/${name}/**`]);
  const args = ['--no-literal-pathspecs', 'ls-files', '-z', '--others', '--exclude=node_modules/', '--', ...globs];
  return records(await workspace.git(args));
}

/** Makes these files as the commit has them, or lacks them. The boundary stays as it is. */
export async function checkOutFiles(workspace: Workspace, commit: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const args = ['restore', `--source=${commit}`, '--worktree', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await workspace.git(args, asInput(paths));
}
