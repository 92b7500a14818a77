import { lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Redactor } from '../process/redactor.js';
import { asInput, records } from './command.js';
import type { Repository } from './repository.js';

/** A stray file of this size in the orchestration directory stays on its machine, or it could block every push. */
const LARGEST_FILE = 20 * 1024 * 1024;
const VERBATIM = [
  '-c',
  'core.autocrlf=false',
  '-c',
  'core.attributesFile=/dev/null',
  '-c',
  'core.fileMode=true',
  '-c',
  'core.symlinks=true',
];

export function stateRef(run: string): string {
  return `refs/gantry/${run}/state`;
}

export interface StateFiles {
  /** Outlives the process, so that a long run's files are not all read again each time that it continues. */
  readonly index: string;
  readonly directory: string;
  /** The ledger's name and text. It is taken from memory, where no child can have touched it. */
  readonly ledger: { readonly name: string; readonly text: string };
  /** The folder that stays on this machine. */
  readonly without: string;
  readonly redactor: Redactor;
}

/** The orchestration directory as a tree. */
export async function stateTree(repository: Repository, files: StateFiles): Promise<string> {
  try {
    return await writeTree(repository, files);
  } catch {
    // The index only saves time, and a crash may have left it torn or locked.
    for (const file of [files.index, `${files.index}.lock`]) rmSync(file, { force: true });
    return writeTree(repository, files);
  }
}

async function writeTree(repository: Repository, files: StateFiles): Promise<string> {
  const { index, directory, ledger, without, redactor } = files;
  const git = gitIn(repository, directory, index);

  const listed = records(await git(['ls-files', '-z', '--modified', '--others', `--exclude=/${without}/`]));
  const asTheyAre: string[] = [];
  const rewritten = [{ path: ledger.name, mode: '100644', text: ledger.text }];
  for (const path of listed) {
    const stats = lstatSync(join(directory, path), { throwIfNoEntry: false });
    if (path === ledger.name || path.endsWith('/') || redactor.finds(path) || (stats?.size ?? 0) > LARGEST_FILE)
      continue;

    const text = stats?.isFile() ? readFileSync(join(directory, path), 'utf8') : '';
    if (!redactor.finds(text)) asTheyAre.push(path);
    else rewritten.push({ path, mode: stats!.mode & 0o100 ? '100755' : '100644', text: redactor.redact(text) });
  }

  await git(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], asInput(asTheyAre));
  for (const { path, mode, text } of rewritten) {
    const blob = await git(['hash-object', '-w', '--stdin'], text);
    await git(['update-index', '--add', '--replace', '--cacheinfo', `${mode},${blob},${path}`]);
  }
  return git(['write-tree']);
}

/** Writes a state commit's files over a directory. */
export async function unpackState(repository: Repository, commit: string, directory: string): Promise<void> {
  mkdirSync(directory, { recursive: true });
  const index = repository.scratch('unpack');
  rmSync(index, { force: true });
  const git = gitIn(repository, directory, index);
  await git(['read-tree', commit]);
  await git(['checkout-index', '--all', '--force']);
}

function gitIn(
  repository: Repository,
  directory: string,
  index: string,
): (args: string[], input?: string) => Promise<string> {
  const env = { GIT_WORK_TREE: directory, GIT_INDEX_FILE: index };
  return (args, input) => repository.git([...VERBATIM, ...args], { input, env, cwd: directory });
}
