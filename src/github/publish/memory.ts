import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { Links } from '../../report/markdown/links.js';
import type { PullRequest } from './pull-request.js';

/** What a job has learnt from GitHub. All of it can be found out again, so it only saves requests. */
export interface Memory {
  readonly pull: {
    /** As last seen. One that was closed is never replaced. */
    current?: PullRequest;
    compare?: Links['compare'];
    /** How many steps had started at the last look. */
    lookedAt?: number;
    /** Each is done once, so that what a person then takes back stays so. */
    labelsDue?: boolean;
    reviewsDue?: boolean;
  };
  readonly comments: {
    login?: string;
    readonly byThread: Map<number, OwnComment[]>;
  };
  readonly checks: {
    readonly posted: Set<string>;
    caughtUp?: boolean;
    /** The commit of a request that failed, but may have happened. */
    inDoubt?: string;
  };
  /** The period in which each throttled request was last made. */
  readonly throttles: Map<string, number>;
  /** What the token has turned out not to be allowed. */
  readonly denied: Set<string>;
}

export interface OwnComment {
  readonly id: number;
  body: string;
}

export function emptyMemory(): Memory {
  return {
    pull: {},
    comments: { byThread: new Map() },
    checks: { posted: new Set() },
    throttles: new Map(),
    denied: new Set(),
  };
}

/** The file goes, so that a process which dies after a write leaves nothing stale for the next to trust. */
export function takeMemory(file: string | undefined): Memory {
  if (file === undefined || !existsSync(file)) return emptyMemory();
  const bytes = readFileSync(file);
  rmSync(file);
  return deserialize(bytes) as Memory;
}

export function leaveMemory(file: string, memory: Memory): void {
  try {
    writeFileSync(file, serialize(memory));
  } catch {
    // On a full disk, the next step asks GitHub instead.
    rmSync(file, { force: true });
  }
}
