import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { loadProgram, type Sources } from '../../pattern/load.js';
import { Refusal } from '../../pattern/refusal.js';
import { withoutExtension } from '../../pattern/schema/words.js';
import { filesUnder, readText, writeText } from '../files.js';
import { listingsOf } from '../registry.js';
import { scenariosBeside } from '../tiers.js';

export const INDEX = 'index.json';

/**
 * Writes the index that `pattern add` reads, and gives the patterns that it offers. Each must load with only the
 * folder and `shipped`, since that is all that whoever adds it is sure to have.
 */
export function writeIndex(folder: string, label: string, shipped: Sources): string[] {
  const under = (names: readonly string[]): { inner: string; file: string }[] => {
    const found = names.find((name) => existsSync(join(folder, name)));
    return found === undefined
      ? []
      : filesUnder(join(folder, found)).map((inner) => ({ inner, file: posix.join(found, inner) }));
  };
  const prompts = under(['agent-prompts', 'prompts'])
    .filter(({ inner }) => /\.md$/i.test(inner) && inner !== 'README.md')
    .map(({ inner, file }) => ({ name: inner.slice(0, -'.md'.length), file }));
  const patterns = under(['patterns', '.'])
    .filter(({ inner }) => /(?<!\.test)\.toml$/i.test(inner))
    .map(({ inner, file }) => ({
      name: withoutExtension(inner).replace(/^library\//, ''),
      file,
      path: join(folder, file),
      label: join(label, file),
    }));

  const sources: Sources = {
    pattern(name) {
      const own = patterns.find((pattern) => pattern.name === name);
      return own ? { ...own, text: readText(own.path, own.label) ?? '' } : shipped.pattern(name);
    },
    hasPrompt: (id) => prompts.some(({ name }) => name === id) || shipped.hasPrompt(id),
  };
  const offered = listingsOf(patterns.map((pattern) => ({ ...pattern, tier: 'repository' })));
  if (offered.length === 0)
    throw new Refusal(`${label} holds no pattern. Name a folder of .toml files, or one that has patterns/ in it.`);
  const headers = new Map(offered.map(({ name }) => [name, loadProgram(sources.pattern(name)!, sources).header]));

  const rows = patterns.map(({ name, file, path }) => {
    const { title, description, whenToUse, profile, tags } = headers.get(name) ?? {};
    const scenarios = existsSync(scenariosBeside(path)) ? scenariosBeside(file) : undefined;
    return { name, file, scenarios, title, description, when_to_use: whenToUse, profile, tags };
  });
  writeText(join(folder, INDEX), `${JSON.stringify({ patterns: rows, prompts }, null, 2)}\n`);
  return [...headers.keys()];
}
