import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../pattern/refusal.js';
import { filesUnder, readText, writeText } from '../files.js';

/** Texts by their path under `.gantry/`: `patterns/NAME.toml`, `patterns/NAME.test.toml` or `agent-prompts/ID.md`. */
export type Files = Readonly<Record<string, string>>;

export const OWNED_PATH = /^(patterns(\/[^./\\][^/\\]*)+\.toml|agent-prompts(\/[^./\\][^/\\]*)+\.md)$/;

const source = z.union([
  z.strictObject({ tier: z.enum(['project', 'repository', 'global', 'bundled']) }),
  z.strictObject({ git: z.string() }),
  z.strictObject({ index: z.string() }),
]);
export type Source = z.output<typeof source>;

const stored = z.object({
  version: z.number().default(1),
  source,
  pattern: z.string(),
  base: z.record(z.string().regex(OWNED_PATH), z.array(z.string())),
});

/** Where a pattern of the repository's tier came from. */
export interface PatternOrigin {
  /** Its name here. */
  readonly name: string;
  readonly source: Source;
  /** Its name there. */
  readonly pattern: string;
  /** Upstream's texts as far as they have been taken. What differs from them here is the user's edit. */
  readonly base: Files;
  /** The version of the shipped files that it was last taken whole with. */
  readonly version: number;
}

const ORIGINS = '.gantry/patterns/.upstream';

/** Raise this when a shipped file that others include loses or gains a step, and keep the old file in `compat/`. */
export const SHIPPED_VERSION = 2;

export function patternPath(name: string): string {
  return `patterns/${name}.toml`;
}

/** The names of the patterns that have an origin and have not been deleted. */
export function ownedPatterns(root: string): string[] {
  const names = filesUnder(join(root, ORIGINS)).map((file) => file.replace(/\.json$/, ''));
  return names.filter((name) => existsSync(join(root, '.gantry', patternPath(name))));
}

export function readOrigin(root: string, name: string): PatternOrigin {
  const label = `${ORIGINS}/${name}.json`;
  try {
    const { base, ...rest } = stored.parse(JSON.parse(readText(join(root, label), label) ?? ''));
    return { name, ...rest, base: mapValues(base, (lines) => lines.join('\n')) };
  } catch {
    throw new Refusal(`${label} is damaged. Restore it from git, or delete it to stop following upstream.`);
  }
}

/** Whether the copy was last taken when the shipped files were those in `compat/`. */
export function isOldFork(root: string, name: string): boolean {
  try {
    return readOrigin(root, name).version < SHIPPED_VERSION;
  } catch {
    // A missing or damaged record matters only to `pattern update`.
    return false;
  }
}

/** Writes the files, and then their origin. Texts are stored as lines, so that a diff of the record can be read. */
export function own(root: string, files: Files, { name, base, ...rest }: PatternOrigin): void {
  for (const [path, text] of Object.entries(files)) writeText(join(root, '.gantry', path), text);
  const record = { ...rest, base: mapValues(base, (text) => text.split('\n')) };
  writeText(join(root, ORIGINS, `${name}.json`), `${JSON.stringify(record, null, 2)}\n`);
}

export function readOwned(root: string, path: string): string | undefined {
  return readText(join(root, '.gantry', path), `.gantry/${path}`);
}

export function describeSource(source: Source): string {
  if ('tier' in source) return `the ${source.tier} tier`;
  return 'git' in source ? source.git : source.index;
}

function mapValues<A, B>(record: Readonly<Record<string, A>>, change: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** Gives the text of a file at some source, asked for by the path that it would have under `.gantry/`. */
export type PatternSource = (path: string) => Promise<string | undefined> | string | undefined;
