import { join } from 'node:path';

/** Gantry's own names in an orchestration directory. No output may take one. */
export const LEDGER = 'ledger.jsonl';
export const FROZEN = '_frozen';
/** The working copy of a plan source that is a directory. */
export const WORKING_PLAN = '_plan';
export const TASKS = '_tasks';
export const STEPS = '_steps';
export const PATCHES = '_patches';
/** Whole diffs and raw transcripts. They stay on the machine that made them. */
export const UNSHARED = '_local';

export const PROJECT_GATE = 'bin/gate';
export const GOAL_CHECK = 'bin/goal-check';

/** The exact prompt of a step, and what it printed. */
export function stepFiles(directory: string, key: string): { prompt: string; log: string } {
  return { prompt: join(directory, STEPS, `${key}.prompt.md`), log: join(directory, STEPS, `${key}.log`) };
}

/** All that the sessions of a step printed. */
export function transcriptFile(directory: string, key: string): string {
  return join(directory, UNSHARED, 'transcripts', `${key}.jsonl`);
}
