import * as z from 'zod';
import { wholeReference } from '../reference.js';
import { AMOUNT, duration, filled, name, scalar } from './words.js';

export const boundary = z.union(
  [
    z.enum(['run-base', 'iteration-start']),
    z.strictObject({ before: z.string() }),
    z.strictObject({ after: z.string() }),
  ],
  'must be "run-base", "iteration-start", { before = "step" } or { after = "step" }.',
);

/** The keys of every step that needs a name. */
export const named = {
  name: name.describe('Unique among the steps of this file and its includes.'),
  restore: boundary.optional().describe('First return the tree to this boundary, as a new commit.'),
};

export const timeout = duration.optional().describe('The longest that the step may take, such as "90s" or "20m".');

export const summarize = z.boolean().default(false).describe('Ask the cheap model for a one-line summary.');

export const inputs = z.array(z.string()).default([]).describe('Files, directories or references to show.');

const SCHEMA_ADVICE = 'must be a JSON Schema: a table, or text that holds a JSON object.';

const schema = z
  .union([z.string(), z.looseObject({})], SCHEMA_ADVICE)
  .transform((written): unknown => {
    try {
      return typeof written === 'string' ? JSON.parse(written) : written;
    } catch {
      return written;
    }
  })
  .pipe(z.looseObject({}, SCHEMA_ADVICE));

const output = z.strictObject({
  name: name.describe('Unique among the outputs of this file and its includes.'),
  path: filled.describe('Where it is written: a relative path, or one reference. One that ends in / is a directory.'),
  values: z
    .array(z.string().regex(/^\S+$/, 'must be one word.'))
    .min(1)
    .optional()
    .describe('The words that the file may hold, for an `if` to route on. For a review, the first one passes.'),
  scope: z.enum(['invocation', 'run']).default('invocation').describe('With "run", every pattern can see it.'),
  required: z.boolean().default(false).describe('The step fails if it does not write this.'),
  description: filled.optional().describe('Tells the session what to write there.'),
  schema: schema.optional().describe('The file holds JSON, and the step fails unless it satisfies this JSON Schema.'),
});

export const outputs = z.array(output).default([]).describe('The files that the step writes.');

export const parameters = z.record(z.string(), scalar).default({}).describe("Values for the pattern's parameters.");

export const list = z
  .strictObject({ directory: filled.describe('A directory of task files, taken in natural order.') })
  .describe('What to iterate.');

export const fail = z.enum(['stop', 'continue']).default('stop').describe('What a failed task does to the others.');

/** A number of this form, or one reference, whose value the engine checks. */
function quantity(form: RegExp, advice: string): z.ZodType<string, string | number> {
  return z
    .union([z.number(), z.string()], advice)
    .transform(String)
    .refine((text) => form.test(text) || wholeReference(text) !== undefined, advice);
}

export const count = quantity(/^[1-9]\d*$/, 'must be a whole number from 1 up, or one reference such as "{{jobs}}".');

const amount = quantity(AMOUNT, 'must be a number above 0, "unbounded", or one reference.');

export const budget = z
  .strictObject({
    sessions: amount.optional().describe('The most sessions that the step may start.'),
    minutes: amount.optional().describe('No session starts once its steps have taken this long.'),
  })
  .refine(({ sessions, minutes }) => sessions ?? minutes, 'must have "sessions" or "minutes".')
  .optional()
  .describe('Stops the run when the work within this step has used so much. A resume allows as much again.');
