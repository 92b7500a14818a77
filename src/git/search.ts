import type { Environment } from '../process/child.js';
import { records, runGit } from './command.js';

/** The files of a checkout, but for ignored ones and prose, that hold one of these words in any case. */
export async function filesMentioning(root: string, env: Environment, words: readonly string[]): Promise<string[]> {
  const search = ['grep', '-z', '-I', '--files-with-matches', '--ignore-case', '--fixed-strings', '--untracked'];
  const args = [...search, ...words.flatMap((word) => ['-e', word]), '--', ':!*.md'];
  return records((await runGit(args, { cwd: root, env })).stdout);
}
