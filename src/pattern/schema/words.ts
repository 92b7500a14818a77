import * as z from 'zod';
import { DURATION_ADVICE, durationMs } from '../duration.js';

export const NAME = /^[a-z][a-z0-9_]*$/;
export const NAME_ADVICE = 'must start with a lower-case letter, and hold only lower-case letters, digits and "_".';

/** One limit of a budget. */
export const AMOUNT = /^(unbounded|(?=.*[1-9])\d+(\.\d+)?)$/;

export const name = z.string().regex(NAME, NAME_ADVICE);

/** Words that name something else are checked by the loader, which can offer the nearest spelling. */
export const mention = z.string().min(1);

export const filled = z.string().regex(/\S/, 'must not be empty.');

/** People write `2` and `true` as readily as `"2"`. */
export const scalar = z
  .union([z.string(), z.number(), z.boolean()], 'must be text, a number, or true or false.')
  .transform(String);

export const duration = z
  .string(`must be ${DURATION_ADVICE}.`)
  .refine((text) => durationMs(text) !== undefined, `must be ${DURATION_ADVICE}.`)
  .transform(durationMs);

/** A pattern file's name: `sprint`, `sprint.toml` or `parts/critic.toml`. */
export const fileName = z
  .string()
  .regex(
    /^[^./\\][^/\\]*(\/[^./\\][^/\\]*)*$/,
    'must be a file name such as "sprint.toml". It is looked up in the pattern folders, never beside this file.',
  )
  .transform(withoutExtension);

export function withoutExtension(file: string): string {
  return file.replace(/\.toml$/i, '');
}
