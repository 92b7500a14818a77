import { DEFAULT_SETTINGS, type Settings } from '../options/settings.js';
import type { Entry } from './events.js';
import type { Origin } from './origin.js';

/**
 * A stored entry in today's form. Stored lines are never rewritten, so a ledger that an earlier release began holds
 * entries of several formats, and each migration must leave a newer entry as it is.
 */
export function migrate(entry: Entry): Entry {
  if (entry.type !== 'started' && entry.type !== 'opened') return entry;

  const origin = typedOrigin(entry.origin);
  return {
    ...entry,
    // A release does not know the options that come after it.
    settings: { ...DEFAULT_SETTINGS, ...entry.settings },
    config: entry.config ?? configOfFormat1(origin),
    origin,
  };
}

/** Format 1 stored every value as text. */
function typedOrigin(stored: Origin): Origin {
  const values = Object.entries(stored).map(([name, value]: [string, unknown]) => {
    if (typeof value !== 'string') return [name, value];
    if (['begunBy', 'issue', 'jobsUsed', 'maxJobs', 'budgetInputs'].includes(name))
      return [name, JSON.parse(value) as unknown];
    return [name, name === 'keepsThrough' && value === '' ? null : value];
  });
  return Object.fromEntries(values) as Origin;
}

/** A job of format 1 applied the whole file anew, and noted only the budgets. So all other keys count as edited. */
function configOfFormat1({ budgetInputs }: Origin): Partial<Settings> | undefined {
  return budgetInputs && { maxSessions: budgetInputs.maxSessions, maxCostUsd: budgetInputs.maxCostUsd };
}
