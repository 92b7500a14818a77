import * as z from 'zod';
import { type LoadedProgram, loadWithPositions, type Sources } from '../../pattern/load.js';
import { Refusal } from '../../pattern/refusal.js';
import { headerTable } from '../../pattern/schema/header.js';
import { TomlDocument } from '../../pattern/toml/document.js';
import { withoutHeaderKeys } from '../../pattern/toml/edit.js';
import { readText } from '../files.js';
import { scenariosBeside, type TierFile } from '../tiers.js';
import {
  describeSource,
  type Files,
  type PatternOrigin,
  OWNED_PATH,
  patternPath,
  type PatternSource,
} from './origin.js';
import { type Home, withSource } from './pattern-source.js';

const MOST_FILES = 200;
const CLAIMS = ['default', 'cli_flags'];
const needs = z.looseObject({ header: headerTable.pick({ include: true, merge: true }).loose().prefault({}) });

/** A pattern as its source has it now: the file, its scenarios and, from elsewhere, whatever it needs that we lack. */
export function take(origin: PatternOrigin, home: Home): Promise<Files> {
  const { name, source, pattern } = origin;

  return withSource(source, home, async (read) => {
    const text = OWNED_PATH.test(patternPath(pattern)) ? await read(patternPath(pattern)) : undefined;
    if (text === undefined) throw new Refusal(`There is no pattern "${pattern}" in ${describeSource(source)}.`);

    const label = `${pattern}.toml in ${describeSource(source)}`;
    const files: Record<string, string> = { [patternPath(name)]: without(claimsToDrop(origin), text, label) };
    const scenarios = await read(scenariosBeside(patternPath(pattern)));
    if (scenarios !== undefined) files[scenariosBeside(patternPath(name))] = scenarios;
    if (!('tier' in source)) await takeWhatItNeeds(files, origin, read, home);
    return files;
  });
}

/** Loads a pattern as it would be with those files in the repository's tier. */
export function loadWith(
  files: Files,
  name: string,
  { catalog }: Home,
  hasPrompt?: Sources['hasPrompt'],
): LoadedProgram {
  const below = catalog.sources();
  const sources: Sources = {
    ...below,
    hasPrompt: hasPrompt ?? ((id) => promptPath(id) in files || below.hasPrompt(id)),
    pattern(name) {
      const text = files[patternPath(name)];
      return text === undefined ? below.pattern(name) : { name, label: `.gantry/${patternPath(name)}`, text };
    },
  };
  return loadWithPositions(sources.pattern(name)!, sources);
}

/** The file that the tiers now give for a path under `.gantry/`. */
export function resolved(path: string, { catalog }: Home): TierFile | undefined {
  return (
    catalog.patterns.find(({ name }) => patternPath(name) === path) ??
    catalog.prompts.find(({ name }) => promptPath(name) === path)
  );
}

/** Only a fork under the same name stands in for its original. No other copy becomes the default by being copied. */
function claimsToDrop({ name, source, pattern }: PatternOrigin): string[] {
  if (name !== pattern) return CLAIMS;
  return 'tier' in source ? [] : ['default'];
}

async function takeWhatItNeeds(
  files: Record<string, string>,
  origin: PatternOrigin,
  read: PatternSource,
  home: Home,
): Promise<void> {
  async function offer(path: string): Promise<string | undefined> {
    const text = path in files || !OWNED_PATH.test(path) ? undefined : await read(path);
    if (text === undefined) return files[path];

    const local = resolved(path, home);
    if (path in origin.base || !local || readText(local.path) !== text) {
      files[path] = path.endsWith('.toml') ? without(CLAIMS, text, path) : text;
    }
    return text;
  }

  const names = new Set([origin.name]);
  const entries = new Set([origin.name]);
  for (const name of names) {
    if (names.size > MOST_FILES) throw new Refusal(`"${origin.pattern}" includes more than ${MOST_FILES} files.`);
    const text = await offer(patternPath(name));
    if (text === undefined) continue;

    const { include, merge } = new TomlDocument(text, patternPath(name)).read(needs).header;
    for (const included of include) names.add(included);
    // A source's own `merge.toml` would repair every pattern's merges, so only one of another name is taken.
    if (name === origin.name && merge !== 'merge') [names, entries].forEach((set) => set.add(merge));
  }

  const ids = new Set<string>();
  for (const name of entries) {
    if (patternPath(name) in files) loadWith(files, name, home, (id) => Boolean(ids.add(id)));
  }
  for (const id of [...ids].slice(0, MOST_FILES)) await offer(promptPath(id));
}

/** Refuses, with its line, a text that could not be edited. */
function without(claims: readonly string[], text: string, label: string): string {
  new TomlDocument(text, label).read(needs);
  return withoutHeaderKeys(text, claims);
}

function promptPath(id: string): string {
  return `agent-prompts/${id}.md`;
}
