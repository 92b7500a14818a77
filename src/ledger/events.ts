import type { RunEvent } from './run-events.js';
import type { ThreadEvent } from './thread-events.js';

/** A line of the ledger. Paths in it are relative to the orchestration directory, so that any machine can read it. */
export type Entry = Event & { readonly at: string };

export type Event = RunEvent | ThreadEvent;
