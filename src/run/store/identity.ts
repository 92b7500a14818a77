import { createHash } from 'node:crypto';
import { basename, parse } from 'node:path';

const RUN_ID = /^(?<first>(?<plan>[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*)-[0-9a-f]{8})(?:-(?<generation>\d{1,7}))?$/u;
const LONGEST_NAME = 48;

/** The plan source's name without its extension, made safe for a path and a ref. */
export function planName(sourcePath: string): string {
  return safeName(parse(basename(sourcePath)).name) || 'plan';
}

export function safeName(text: string): string {
  const words = text.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+|\.{2,}/gu, '-');
  return [...words]
    .slice(0, LONGEST_NAME)
    .join('')
    .replace(/^[\p{M}.-]+|[.-]+$/gu, '');
}

export function runId(plan: string, pattern: string, content: string): string {
  return `${plan}-${createHash('sha256').update(`${pattern}\0${content}`).digest('hex').slice(0, 8)}`;
}

/** Undefined for a word that is no run id. `first` is the id of the first generation. */
export function parseRunId(id: string): { plan: string; first: string; generation: number } | undefined {
  const { plan, first, generation = '1' } = RUN_ID.exec(id)?.groups ?? {};
  return plan && first && !id.includes('..') ? { plan, first, generation: Number(generation) } : undefined;
}

export function nextGeneration(latest: string): string {
  const { first, generation } = parseRunId(latest)!;
  return `${first}-${generation + 1}`;
}
