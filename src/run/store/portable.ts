import type { Entry } from '../../ledger/events.js';
import type { Redactor } from '../../process/redactor.js';

/** Names and ids by which events find each other. A secret that happens to be a common word must not garble them. */
const STRUCTURAL = new Set([
  'type',
  'thread',
  'key',
  'step',
  'kind',
  'stage',
  'run',
  'plan',
  'pattern',
  'parameter',
  'branch',
  'home',
  'job',
  'outcome',
  'status',
  'value',
  'id',
  'task',
  'parent',
  'directory',
  'root',
  'commit',
]);

/** An absolute path of this machine, and what stands for it on every machine. */
export type Alias = readonly [path: string, standIn: string];

/** An entry as a line of the ledger: without secrets, and without this machine's paths. */
export function portable(entry: Entry, redactor: Redactor, aliases: readonly Alias[]): string {
  return JSON.stringify(entry, (key, value: unknown) => {
    if (typeof value !== 'string' || STRUCTURAL.has(key)) return value;
    return aliases.reduce((text, [path, standIn]) => text.replaceAll(path, () => standIn), redactor.redact(value));
  });
}
