import * as z from 'zod';
import { DURATION_ADVICE, durationMs } from '../pattern/duration.js';
import { Refusal } from '../pattern/refusal.js';
import { TomlDocument } from '../pattern/toml/document.js';
import { validate } from '../pattern/toml/validate.js';
import type { Settings } from './settings.js';
import { OPTION_ROWS } from './table.js';
import { onOff } from './values.js';

const KEYS = OPTION_ROWS.flatMap(([, { key, schema, flag }]): [string, z.ZodType][] => [
  [key, schema],
  ...(flag === 'off' ? [[`no-${key}`, onOff] as [string, z.ZodType]] : []),
]);
const written = z.strictObject(Object.fromEntries(KEYS)).partial();

/** Reads a configuration file, whose keys are spelled as the flags are. */
export function parseConfig(text: string, label: string): Partial<Settings> {
  return toSettings(new TomlDocument(text, label).read(written));
}

/** Reads flags or Action inputs. Other keys are ignored, and so is an undefined or empty value. */
export function parseOptions(raw: Record<string, unknown>, describe: (key: string) => string): Partial<Settings> {
  const given = Object.entries(raw).filter(
    ([key, value]) => key in written.shape && value !== undefined && value !== '',
  );
  const faults: string[] = [];
  const parsed = validate(written, Object.fromEntries(given), ([key], message) => {
    faults.push(message.replace(`"${String(key)}"`, () => describe(String(key))));
  });
  if (!parsed) throw new Refusal(faults.join('\n'));
  return toSettings(parsed);
}

/** The milliseconds in `"90s"`, `"20m"` or `"1h30m"`. `option` names it in the refusal. */
export function parseDuration(text: string, option = 'A time limit'): number {
  const milliseconds = durationMs(text);
  if (milliseconds === undefined) throw new Refusal(`${option} must be ${DURATION_ADVICE}, not "${text}".`);
  return milliseconds;
}

function toSettings(given: Record<string, unknown>): Partial<Settings> {
  const values = OPTION_ROWS.map(([name, { key }]) => [name, given[`no-${key}`] ? false : given[key]] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
