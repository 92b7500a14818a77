import * as z from 'zod';
import type { AdoptStep, CallStep, ForStep, IfOutcomeStep, IfOutputStep, ParallelStep, StopStep } from '../program.js';
import { budget, count, fail, list, named, parameters } from './step-keys.js';
import { filled, mention } from './words.js';

const OUTCOMES = { succeeded: 'succeeded', failed: 'failed', green: 'succeeded', red: 'failed' } as const;

export const outcome = z.enum(['succeeded', 'failed', 'green', 'red']).transform((word) => OUTCOMES[word]);

const branching = { type: z.literal('if').optional(), name: named.name.optional() };

export const ifOutput = z
  .strictObject({
    ...branching,
    if: z
      .string(`must be an output's or a parameter's name, or a table such as { step = "failed" }.`)
      .describe('An output or a parameter to route on.'),
    then: z
      .record(z.string(), mention, `must be a table with a pattern for each of the output's values.`)
      .describe("A pattern for each of the output's values."),
    else: mention
      .optional()
      .describe('The pattern to run when the output is absent, or the parameter has another value.'),
  })
  .transform(({ if: output, ...rest }): IfOutputStep => ({ ...rest, type: 'if-output', output }));

export const ifOutcome = z
  .strictObject({
    ...branching,
    if: z
      .record(z.string(), outcome)
      .refine((test) => Object.keys(test).length === 1, 'must test exactly one step, as in { step = "failed" }.')
      .describe('A step, and the outcome to test it for.'),
    then: mention.describe('The pattern to run when the step had that outcome.'),
    else: mention.optional().describe('The pattern to run otherwise.'),
  })
  .transform(({ if: test, ...rest }): IfOutcomeStep => {
    const [step, outcome] = Object.entries(test)[0]!;
    return { ...rest, type: 'if-outcome', step, outcome };
  });

export const stop: z.ZodType<StopStep> = z.strictObject({
  type: z.literal('stop').describe('Ends the whole run.'),
  name: named.name.optional(),
  note: filled.describe('Why the run stopped, and what a person should do.'),
  resume: z.literal('entry').optional().describe('Resume from the start of the entry pattern.'),
});

export const call = z
  .strictObject({
    type: z.literal('call').describe('Runs another pattern with fresh state, and takes its outputs.'),
    ...named,
    pattern: mention.describe('The pattern to run.'),
    parameters,
    budget,
  })
  .transform((step): CallStep => ({ ...step, recursive: false }));

export const forEach = z
  .strictObject({
    type: z.literal('for').describe('Runs a pattern for each file in a directory, one after another.'),
    ...named,
    list,
    body: mention.describe('The pattern to run for each file.'),
    parameters,
    fail,
    jobs: count.optional().describe("Follow the tasks' `needs`, and run up to so many that are ready at once."),
    budget,
  })
  .transform(({ list, ...rest }): ForStep => ({ ...rest, directory: list.directory }));

export const parallel = z
  .strictObject({
    type: z.literal('parallel').describe('Runs branches at the same time, each in its own worktree.'),
    ...named,
    branches: z.array(mention).min(1).optional().describe('The patterns to run, one branch each.'),
    list: list.optional(),
    body: mention.optional().describe('The pattern to run for each file of `list`.'),
    parameters,
    limit: count.prefault(4).describe('The most branches that run at once.'),
    fail,
    join: z
      .enum(['merge', 'discard', 'keep'])
      .default('merge')
      .describe("Merge the branches' work, keep only their outputs, or hold them as candidates for `adopt`."),
    runners: z.enum(['local', 'matrix']).default('local').describe('With "matrix", each branch is a workflow job.'),
    budget,
  })
  .refine(({ branches, list, body }) => (branches ? !list && !body : list && body), {
    error: 'step needs either "branches", or both "list" and "body".',
  })
  .transform(({ branches, list, body, ...rest }): ParallelStep => ({
    ...rest,
    over: branches ? { branches } : { directory: list!.directory, body: body! },
  }));

export const adopt: z.ZodType<AdoptStep> = z.strictObject({
  type: z.literal('adopt').describe("Makes one kept candidate the run's tree."),
  ...named,
  from: mention.describe('A parallel step with join = "keep".'),
  choice: filled.describe("The branch's pattern name, or its task file's name without the extension."),
});
