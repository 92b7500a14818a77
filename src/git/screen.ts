import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { LeftOut } from '../ledger/thread-events.js';
import type { Redactor } from '../process/redactor.js';
import { records } from './command.js';
import { isReadable, statsOf } from './file-stats.js';
import { isGenerated } from './generated.js';
import type { Change, Workspace } from './workspace.js';

/** GitHub refuses a larger file, and one such commit blocks every later push. */
const LARGEST_FILE = 100 * 1024 * 1024;
/** So many new files in one place are a missing `.gitignore`, not a session's work. */
const FLOOD = 1000;

export interface Screened {
  readonly kept: Change[];
  readonly leftOut: Rejected[];
}

export interface Rejected extends LeftOut {
  /** Where it is a flooded folder, the new files in it. */
  readonly files?: readonly string[];
}

/** Sorts a step's changes into those that may enter a commit and those that may not. */
export async function screen(workspace: Workspace, changes: readonly Change[], redactor: Redactor): Promise<Screened> {
  const floods = await floodsAmong(workspace, changes);
  const flooded = new Set([...floods.values()].flat());
  const leftOut: Rejected[] = [...floods].map(([path, files]) => ({
    path,
    files,
    why: `it holds ${files.length} new files, so it probably belongs in .gitignore`,
  }));

  const kept: Change[] = [];
  for (const change of changes) {
    if (flooded.has(change.path)) continue;
    const why = await objection(workspace, change, redactor);
    if (why === undefined) kept.push(change);
    else leftOut.push({ path: change.path, why });
  }
  return { kept, leftOut };
}

async function objection(
  workspace: Workspace,
  { path, isNew }: Change,
  redactor: Redactor,
): Promise<string | undefined> {
  if (path.endsWith('/')) return isNew ? 'it is a git repository of its own' : 'its files belong to a submodule';
  if (redactor.finds(path)) return 'its name holds a secret';

  const file = join(workspace.directory, path);
  const stats = statsOf(file);
  if (!stats) return isNew ? 'its name is not valid UTF-8' : undefined;
  if (stats.isDirectory() && existsSync(join(file, '.git'))) return objectionToSubmodule(workspace, file);
  if (!stats.isFile()) return undefined;
  if (!isReadable(file)) return 'it cannot be read';
  if (stats.size > LARGEST_FILE) {
    const isInLfs = (await workspace.git(['check-attr', 'filter', '--', path])).endsWith(': lfs');
    return isInLfs ? undefined : 'it is larger than 100 MB';
  }
  if (redactor.forms.length === 0) return undefined;

  const text = readFileSync(file, 'utf8');
  if (!redactor.finds(text)) return undefined;
  // A test fixture may well hold the value of a variable that merely looks secret.
  const before = isNew ? '' : await workspace.git(['cat-file', 'blob', `${workspace.commit}:${path}`]);
  return redactor.forms.some((form) => text.includes(form) && !before.includes(form)) ? 'it holds a secret' : undefined;
}

async function objectionToSubmodule({ repository }: Workspace, submodule: string): Promise<string | undefined> {
  const { stdout } = await repository.inCheckout(['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags'], submodule);
  return stdout === '' ? undefined : "it points to a commit that the submodule's own remote does not have";
}

/** The folders that were flooded with new files, and those files. */
async function floodsAmong(workspace: Workspace, changes: readonly Change[]): Promise<Map<string, string[]>> {
  if (changes.length < FLOOD) return new Map();
  // A folder that was moved is no flood, and to leave it out would be to delete it.
  const gone = changes.filter(({ path, isNew }) => !isNew && !statsOf(join(workspace.directory, path)));
  const goneByName = groupBy(
    gone.map(({ path }) => path),
    (path) => posix.basename(path),
  );
  const added = changes.filter(({ isNew }) => isNew).map(({ path }) => path);
  const moved = new Set(added.filter((path) => goneByName.get(posix.basename(path))?.pop()));

  const listed = records(await workspace.git(['ls-files', '-z', '--others', '--exclude-standard', '--directory']));
  const newFolders = listed.filter((path) => path.endsWith('/'));
  const groups = groupBy(
    added,
    (path) => newFolders.find((folder) => path.startsWith(folder)) ?? `${posix.dirname(path)}/`,
  );
  return new Map(
    [...groups].flatMap(([folder, files]) =>
      offenders(
        folder,
        files.filter((file) => !moved.has(file)),
      ),
    ),
  );
}

/** `web/node_modules/` rather than a new `web/`, whose other files are real work. */
function offenders(folder: string, files: string[]): [string, string[]][] {
  if (files.length < FLOOD) return [];
  if (isGenerated(folder)) return [[folder, files]];

  const children = groupBy(files, (path) => path.slice(0, path.indexOf('/', folder.length) + 1));
  children.delete('');
  const inner = [...children].flatMap(([child, inside]): [string, string[]][] =>
    isGenerated(child) ? [[child, inside]] : offenders(child, inside),
  );
  const rest = files.length - inner.reduce((sum, [, inside]) => sum + inside.length, 0);
  return rest < FLOOD ? inner : [[folder, files]];
}

function groupBy(paths: readonly string[], keyOf: (path: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const key = keyOf(path);
    if (!groups.get(key)?.push(path)) groups.set(key, [path]);
  }
  return groups;
}
