import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Catalog, FoundPattern } from '../../catalog/catalog.js';
import type { Home } from '../../catalog/upstream/pattern-source.js';
import { type LoadedProgram, loadWithPositions } from '../../pattern/load.js';
import { Refusal } from '../../pattern/refusal.js';
import { openCatalog } from '../catalog.js';
import type { Context } from '../context.js';

export interface Selection extends LoadedProgram {
  readonly catalog: Catalog;
  readonly file: FoundPattern;
}

/** The tiers as seen from outside any run. Outside a repository, the current folder stands for its root. */
export function catalogHere(context: Context): Catalog {
  return openCatalog(context, { repositoryRoot: rootAbove(context.cwd) ?? context.cwd });
}

/** The repository that copies of patterns are written to. */
export function homeOf(context: Context): Home {
  const root = rootAbove(context.cwd);
  if (root === undefined) throw new Refusal('This is not a git repository. Go to your project, or run: git init');
  return { catalog: catalogHere(context), root, env: context.env };
}

export function select(context: Context, selector: string): Selection {
  const catalog = catalogHere(context);
  const file = catalog.find(selector, context.cwd);
  return { catalog, file, ...loadWithPositions(file, catalog.sources(file)) };
}

function rootAbove(directory: string): string | undefined {
  const git = join(directory, '.git');
  if (existsSync(join(git, 'HEAD')) || statSync(git, { throwIfNoEntry: false })?.isFile()) return directory;
  return dirname(directory) === directory ? undefined : rootAbove(dirname(directory));
}
