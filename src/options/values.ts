import * as z from 'zod';

export const AGENT_NAMES = ['claude', 'codex', 'opencode'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export const onOff = z.union([z.boolean(), z.stringbool()], 'must be true or false.');

/** A list, or text with an item on each line, as a workflow gives it. */
export const list = z
  .union([z.string(), z.array(z.string())], 'must be text, or a list of texts.')
  .transform((value) => [value].flat().flatMap((text) => text.split('\n').map((line) => line.trim())))
  .transform((all): readonly string[] => all.filter((line) => line !== ''));

export function wholeNumber(example: number): z.ZodType<number> {
  return numeric(`a whole number, such as ${example}`, Number.isSafeInteger);
}

export const dollars = numeric('an amount in dollars, such as 50 or 7.5', Number.isFinite);

function numeric(advice: string, fits: (value: number) => boolean): z.ZodType<number> {
  const error = `must be ${advice}.`;
  return z
    .union([z.number(), z.string().regex(/^\s*\d*\.?\d+\s*$/, error)], error)
    .transform(Number)
    .refine((value) => fits(value) && value >= 0, error);
}
