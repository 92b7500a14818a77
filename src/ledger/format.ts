import { Refusal } from '../pattern/refusal.js';
import type { Entry, Event } from './events.js';
import { migrate } from './migrate.js';

/** Raise this, and migrate older ledgers, whenever the meaning of a stored event or the order of effects changes. */
export const LEDGER_FORMAT = 2;

const EVENT_TYPES: Readonly<Record<Event['type'], true>> = {
  started: true,
  opened: true,
  paused: true,
  resumed: true,
  stopped: true,
  completed: true,
  'branch-moved': true,
  integrated: true,
  ci: true,
  decorated: true,
  noted: true,
  'pull-request': true,
  warned: true,
  'ignored-files': true,
  'step-started': true,
  'step-ended': true,
  'step-interrupted': true,
  'task-started': true,
  'task-ended': true,
  'merge-derived': true,
  reworded: true,
  restored: true,
  'plan-change-undone': true,
  'list-exhausted': true,
  'list-failed': true,
  'branches-opened': true,
  'branches-collected': true,
  'service-exited': true,
};

/** A stored ledger of any format, as today's events. `label` names it in a refusal. */
export function parseLedger(text: string, label: string): Entry[] {
  const entries = text
    .split('\n')
    .slice(0, -1)
    .map((line, index) => parseLine(line, `${label}:${index + 1}`));

  const [first] = entries;
  if (first?.type !== 'started') throw new Refusal(`${label} is not a ledger. Start again with --restart.`);
  if (first.format > LEDGER_FORMAT)
    throw new Refusal(`${label} was written by a newer Gantry. Upgrade to continue it.`);

  const unknown = entries.findIndex(({ type }) => !Object.hasOwn(EVENT_TYPES, type));
  if (unknown !== -1) {
    throw new Refusal(
      `${label}:${unknown + 1} has an unknown event, "${entries[unknown]!.type}". If a newer Gantry wrote it, upgrade.`,
    );
  }
  return entries.map(migrate);
}

function parseLine(line: string, where: string): Entry {
  try {
    const entry = JSON.parse(line) as Entry | null;
    if (entry) return entry;
  } catch {
    // Refused below.
  }
  throw new Refusal(`${where} is damaged. Remove that run's folder to fall back on its state ref, or use --restart.`);
}
