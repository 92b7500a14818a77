import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '../process/child.js';
import { records } from './command.js';
import { statsOf } from './file-stats.js';

export type Entry = readonly [key: string, value: string];

/** The part of git's configuration that the engine honours, as it was at one moment. */
export interface Configuration {
  readonly entries: readonly Entry[];
  /** How the repository is stored, which git reads only from a repository's own file. */
  readonly format: readonly Entry[];
  readonly exclude: string;
  readonly attributes: string;
}

/** Decides what a file on disk is as a blob. */
const CONTENT = /^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|sharedrepository)$|filter\.)/;
const ACCESS =
  /^(core\.sshcommand$|user\.(name|email)$|(remote|url|http|credential|ssh|protocol|lfs)\.(?!.*extraheader$))/;
const FORMAT = /^(core\.repositoryformatversion|extensions\.(objectformat|refstorage|partialclone))$/;

export const DEFAULT_IDENTITY: readonly Entry[] = [
  ['user.name', 'Gantry'],
  ['user.email', 'gantry@localhost'],
];

/** `listing` is the output of `git config --list -z --show-scope`. */
export function parseEntries(listing: string, scope?: 'local'): Entry[] {
  const fields = records(listing);
  return fields.flatMap((record, index): Entry[] => {
    if (index % 2 === 0 || (scope && fields[index - 1] !== scope)) return [];
    const [key = '', ...value] = record.split('\n');
    return [[key, value.length === 0 ? 'true' : value.join('\n')]];
  });
}

/** The text of a configuration file. */
export function formatEntries(entries: readonly Entry[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const sections = entries.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
    return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n${name} = ${quoted(value)}\n`;
  });
  return sections.join('');
}

/** The repository's own configuration file, and each submodule's. */
export function configurationFiles(directory: string): string[] {
  const isRepository = existsSync(join(directory, 'HEAD'));
  const parent = isRepository ? join(directory, 'modules') : directory;
  const children = statsOf(parent)?.isDirectory() ? readdirSync(parent, { withFileTypes: true }) : [];
  const below = children
    .filter((child) => child.isDirectory())
    .flatMap(({ name }) => configurationFiles(join(parent, name)));
  return isRepository ? [join(directory, 'config'), ...below] : below;
}

export function readConfiguration(listing: string, commonDirectory: string, env: Environment): Configuration {
  const all = parseEntries(listing);

  const rules = (key: string, globalName: string, localName: string): string => {
    const home = env.HOME ?? '';
    const named = all.findLast(([name]) => name === key)?.[1].replace(/^~(?=\/)/, home);
    const global = named ?? join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', globalName);
    const files = [global, join(commonDirectory, 'info', localName)].filter((file) => existsSync(file));
    return files.map((file) => readFileSync(file, 'utf8')).join('\n');
  };

  return {
    entries: all.filter(([key]) => CONTENT.test(key) || ACCESS.test(key)),
    format: all.filter(([key]) => FORMAT.test(key)),
    exclude: rules('core.excludesfile', 'ignore', 'exclude'),
    attributes: rules('core.attributesfile', 'attributes', 'attributes'),
  };
}

export function pinned(current: Configuration, file: string, scope: 'all' | 'content'): Configuration {
  const isPinned = ([key]: Entry): boolean => scope === 'all' || CONTENT.test(key);
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, JSON.stringify({ ...current, entries: current.entries.filter(isPinned) }), {
      mode: 0o600,
    });
    renameSync(`${file}.new`, file);
    return current;
  }

  const kept = JSON.parse(readFileSync(file, 'utf8')) as Configuration;
  return { ...kept, entries: [...kept.entries, ...current.entries.filter((entry) => !isPinned(entry))] };
}

/** The variables that give git this configuration and no other. */
export function configurationEnvironment(
  { entries }: Configuration,
  overrides: ReadonlyMap<string, readonly string[]>,
  ownDirectory: string,
): Environment {
  const all: Entry[] = [
    ...DEFAULT_IDENTITY,
    ...entries,
    ['core.hooksPath', '/dev/null'],
    ['core.excludesFile', join(ownDirectory, 'exclude')],
    ['core.attributesFile', join(ownDirectory, 'attributes')],
    ['core.quotePath', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
    ...[...overrides].flatMap(([key, values]) => values.map((value): Entry => [key, value])),
  ];
  return {
    ...settingVariables(all),
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_PARAMETERS: undefined,
  };
}

/** Settings as git reads them from its environment, numbered on from those that it has already. */
export function settingVariables(settings: readonly Entry[], earlier = 0): Environment {
  const numbered = settings.flatMap(([key, value], index): Entry[] => [
    [`GIT_CONFIG_KEY_${earlier + index}`, key],
    [`GIT_CONFIG_VALUE_${earlier + index}`, value],
  ]);
  return { ...Object.fromEntries(numbered), GIT_CONFIG_COUNT: String(earlier + settings.length) };
}
