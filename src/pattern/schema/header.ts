import * as z from 'zod';
import { FINDING_KINDS, type Header, type Parameter } from '../program.js';
import { fileName, filled, mention, name, scalar } from './words.js';

const cliFlag = z.strictObject({
  flag: z
    .string()
    .regex(/^(--)?[a-z][a-z0-9-]*$/, 'must be a lower-case word, such as "map" for --map.')
    .transform((flag) => flag.replace(/^--/, ''))
    .describe('The flag, without its dashes.'),
  parameter: mention.optional().describe("The entry parameter that takes the flag's value. Default: the plan source."),
  description: z.string().default('').describe('Shown by --help.'),
});

const credit = z.strictObject({
  name: filled.describe('Whose idea or work this draws on.'),
  url: z.string().default('').describe('Where to read about it.'),
  note: z.string().default('').describe('What was taken.'),
});

const acceptance = z.strictObject({
  finding: z.enum(FINDING_KINDS).describe('The kind of finding.'),
  at: mention.describe('The step, pattern or output that the finding names.'),
  reason: filled.describe('Why this is safe here.'),
});

const profile = z.strictObject({
  cost: filled.describe('For example low, medium or high.'),
  speed: filled.describe('For example fast, medium or slow.'),
  rigor: filled.describe('For example light, standard or high.'),
});

export const headerTable = z.strictObject({
  pattern_language_compatibility: z
    .literal('3', 'must be "3", in quotes: the version of the format that this Gantry reads.')
    .describe('The version of the pattern format.'),
  entry: mention.optional().describe('The pattern where execution starts. A file without one can only be included.'),
  description: z.string().default('').describe('Shown by triage and pattern list.'),
  include: z.array(fileName).default([]).describe('Pattern files to compose with this one, found through the tiers.'),
  default: z.boolean().default(false).describe('Run this pattern for a bare `gantry <plan>`.'),
  runnable: z.boolean().default(true).describe('False for a part that works only inside another pattern.'),
  cli_flags: z.array(cliFlag).default([]).describe('Command-line flags that select this pattern.'),
  on_stop: mention.optional().describe('A pattern that runs once before a failure or integrity stop is recorded.'),
  merge: fileName.default('merge').describe('The pattern file that repairs a merge.'),
  ticks_plan: z
    .boolean()
    .default(false)
    .describe("It builds the whole plan, so a green run ticks the plan's open items."),
  title: z.string().optional().describe('A name for people.'),
  when_to_use: z.string().optional().describe('The work that this pattern suits.'),
  not_for: z.string().optional().describe('The work that it does not suit.'),
  profile: profile.optional().describe('How it trades cost, speed and rigor.'),
  tags: z.array(filled).default([]).describe('Words to find it by.'),
  credits: z.array(credit).default([]).describe('Where its shape comes from.'),
  accept: z.array(acceptance).default([]).describe('Findings of `gantry pattern check` that are intended.'),
});

export type HeaderTable = z.output<typeof headerTable>;

export function toHeader(table: HeaderTable, entry: string): Header {
  return {
    entry,
    description: table.description.trim(),
    default: table.default,
    runnable: table.runnable,
    cliFlags: table.cli_flags,
    onStop: table.on_stop,
    merge: table.merge,
    ticksPlan: table.ticks_plan,
    title: table.title,
    whenToUse: table.when_to_use?.trim(),
    notFor: table.not_for?.trim(),
    profile: table.profile,
    tags: table.tags,
    credits: table.credits,
    accepted: table.accept,
  };
}

export const parameterTable = z
  .strictObject({
    name: name.describe('Read as {{name}} in a step, and as $name in a command.'),
    kind: z.enum(['path', 'string']).default('string').describe('Whether the value names a file or is plain text.'),
    default: scalar.optional().describe('The value when none is given. Without one, the parameter is required.'),
    description: z.string().optional().describe('What it is for.'),
    declared_plan_source: z.boolean().default(false).describe("This is the plan, and gives the run's identity."),
    pass_down: z.boolean().default(false).describe('Patterns below that have this parameter take its value unasked.'),
    ask: z.string().optional().describe('The question to put to a person when the value is missing.'),
    example: scalar.optional().describe('A value to show with that question.'),
  })
  .transform(({ declared_plan_source, pass_down, ...rest }): Parameter => ({
    ...rest,
    declaredPlanSource: declared_plan_source,
    passDown: pass_down,
  }));
