import { isAbsolute, join, relative } from 'node:path';
import { withoutExtension } from '../pattern/schema/words.js';
import { digest, filesUnder, readText, readTextLeniently } from './files.js';
import { MIRRORED_FOLDERS, readShippedRecord } from './shipped-record.js';

export type Tier = 'project' | 'repository' | 'global' | 'bundled';

export interface CatalogRoots {
  /** The folder that holds the shipped `patterns/` and `prompts/`. */
  readonly packageRoot: string;
  readonly repositoryRoot?: string;
  /** The plan's safe name, which names the project tier. */
  readonly plan?: string;
  readonly globalDirectory?: string;
}

export interface TierFile {
  /** A pattern file's name or a prompt's id. */
  readonly name: string;
  readonly tier: Tier;
  readonly path: string;
  readonly label: string;
}

const SCENARIOS_SUFFIX = /\.test\.toml$/i;

/** Files of the project tier that are not prompts, and are copied into the run instead. */
const NOT_PROMPTS = ['runs', 'patterns', 'bin', 'environment.md'];

/** Every pattern file, the highest tier first. */
export function patternFiles(roots: CatalogRoots): TierFile[] {
  const { packageRoot, globalDirectory } = roots;
  const folders: Folders = [
    ['project', within(projectDirectory(roots), 'patterns')],
    ['repository', within(roots.repositoryRoot, '.gantry', 'patterns')],
    ['global', within(globalDirectory, 'patterns')],
    ['bundled', join(packageRoot, 'patterns')],
  ];

  return scan(roots, folders, (_, directory) => {
    const files = filesUnder(directory).filter((file) => /\.toml$/i.test(file) && !SCENARIOS_SUFFIX.test(file));
    const inLibrary = (file: string): number => Number(file.startsWith('library/'));
    return files
      .sort((a, b) => inLibrary(a) - inLibrary(b))
      .map((file) => ({ file, name: withoutExtension(file).replace(/^library\//, '') }));
  });
}

/** Every prompt, the highest tier first. */
export function promptFiles(roots: CatalogRoots): TierFile[] {
  const folders: Folders = [
    ['project', projectDirectory(roots)],
    ['repository', within(roots.repositoryRoot, '.gantry', 'agent-prompts')],
    ['global', within(roots.globalDirectory, 'agent-prompts')],
    ['bundled', join(roots.packageRoot, 'prompts')],
  ];

  return scan(roots, folders, (tier, directory) =>
    filesUnder(directory, tier === 'project' ? NOT_PROMPTS : ['README.md'])
      .filter((file) => /\.md$/i.test(file))
      .map((file) => ({ file, name: file.slice(0, -'.md'.length) })),
  );
}

/** Where a pattern file's scenarios are. */
export function scenariosBeside(patternPath: string): string {
  return `${withoutExtension(patternPath)}.test.toml`;
}

/** The file that each name resolves to. */
export function winners(files: readonly TierFile[]): Map<string, TierFile> {
  const found = new Map<string, TierFile>();
  for (const file of files) if (!found.has(file.name)) found.set(file.name, file);
  return found;
}

type Folders = readonly (readonly [Tier, string | undefined])[];
type Lister = (tier: Tier, directory: string) => { file: string; name: string }[];

function scan(roots: CatalogRoots, folders: Folders, list: Lister): TierFile[] {
  const isPristine = pristineTest(roots);

  return folders.flatMap(([tier, directory]) => {
    if (directory === undefined) return [];
    return list(tier, directory)
      .map(({ file, name }) => ({ name: name.normalize(), path: join(directory, file) }))
      .filter(({ path }) => tier !== 'global' || !isPristine(path))
      .map(({ name, path }) => ({ name, tier, path, label: labelOf(path, roots.repositoryRoot) }));
  });
}

/** A copy that nobody edited is no override: the bundled file, which may be newer, stands for it. */
function pristineTest({ globalDirectory, packageRoot }: CatalogRoots): (path: string) => boolean {
  if (globalDirectory === undefined) return () => false;
  const record = readShippedRecord(globalDirectory);

  return (path) => {
    const mirrored = relative(globalDirectory, path);
    const text = readTextLeniently(path);
    if (text === undefined) return false;
    // While another process refreshes the mirror, a copy is ahead of the record.
    const bundled = join(packageRoot, mirrored.replace(/^agent-prompts/, MIRRORED_FOLDERS['agent-prompts']));
    return record[mirrored] === digest(text) || text === readText(bundled);
  };
}

/** A plan named like one of the repository tier's folders has no project tier. */
function projectDirectory({ repositoryRoot, plan }: CatalogRoots): string | undefined {
  return plan === undefined || plan === 'agent-prompts' ? undefined : within(repositoryRoot, '.gantry', plan);
}

function within(root: string | undefined, ...parts: string[]): string | undefined {
  return root === undefined ? undefined : join(root, ...parts);
}

function labelOf(path: string, repositoryRoot: string | undefined): string {
  const inside = repositoryRoot === undefined ? path : relative(repositoryRoot, path);
  return inside.startsWith('..') || isAbsolute(inside) ? path : inside;
}
