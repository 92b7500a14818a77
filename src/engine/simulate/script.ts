import * as z from 'zod';
import { filled, scalar } from '../../pattern/schema/words.js';

const OUTCOME_WORDS = ['succeeded', 'failed', 'green', 'red', 'edits-plan', 'tampers'] as const;

/** One answer, or one for each time that it is asked for. The last one repeats. */
function turns<T>(answer: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (Array.isArray(value) ? (value as unknown[]) : [value]), z.array(answer).min(1));
}

export const script = z.strictObject({
  parameters: z.record(z.string(), scalar).default({}),
  supplied: z.array(filled).optional(),
  outcomes: z.record(z.string(), turns(z.enum(OUTCOME_WORDS))).default({}),
  outputs: z.record(z.string(), turns(scalar)).default({}),
  tasks: z
    .record(
      z.string(),
      z.union([z.int().min(0).max(1000), z.array(filled)], 'must be a number of tasks, or a list of their names.'),
    )
    .default({}),
});

export const scenario = script.extend({
  name: filled,
  ends: filled,
  steps: z.array(filled).optional(),
  never: z.array(filled).default([]),
  sessions: z.int().min(0).optional(),
});

/** What agents, gates and people answer in a scenario. */
export type Script = z.output<typeof script>;

export type Expectation = Omit<z.output<typeof scenario>, keyof Script>;
