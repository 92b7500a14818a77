import { runTitle } from './queries.js';
import type { PauseReason, PullRequestOpened } from './run-events.js';
import type { RunView, Spend } from './run-view.js';
import { currentHalt } from './view.js';

/** The little of a run that a list of all runs needs. Plain data, so that it can be cached. */
export interface Digest {
  readonly id: string;
  readonly title: string;
  readonly pattern: string;
  readonly status: RunView['status'];
  readonly green: boolean;
  readonly pausedFor?: PauseReason;
  /** When the provider's limit resets, if that is what it waits for. */
  readonly pausedUntil?: string;
  readonly startedAt: string;
  readonly updatedAt: string;
  readonly branch: string;
  readonly home?: string;
  readonly base: string;
  readonly head: string;
  readonly spent: Spend;
  readonly spentByMonth: RunView['spentByMonth'];
  readonly pull?: Pick<PullRequestOpened, 'number'> & { readonly url?: string };
  /** It works on a branch that another run, or a person, began. */
  readonly isRevision: boolean;
  /** A schedule began it or it has a goal's check, so its next generation builds on it. */
  readonly isGoal: boolean;
}

export function digestOf(view: RunView, goalCheck: string): Digest {
  const { started, origin, steps } = view;
  const pause = currentHalt(view)?.pause;
  const written = steps.flatMap(({ result }) => Object.values(result?.outputs ?? {}).map(({ path }) => path));
  return {
    id: started.run,
    title: runTitle(view),
    pattern: started.pattern,
    status: view.status,
    green: view.completed?.green ?? false,
    pausedFor: pause?.reason,
    pausedUntil: pause?.until,
    startedAt: view.startedAt,
    updatedAt: view.updatedAt,
    branch: started.branch,
    home: started.home,
    base: started.base,
    head: view.head,
    spent: view.spent,
    spentByMonth: view.spentByMonth,
    pull: view.pull ?? (origin.pull === undefined ? undefined : { number: origin.pull }),
    isRevision: origin.revises !== undefined || origin.foreign === true || origin.trigger === 'revise',
    isGoal:
      origin.trigger === 'schedule' ||
      started.settings.goalCheck !== undefined ||
      [...started.supplied, ...written].includes(goalCheck),
  };
}

/** What these runs spent in each month, the latest first. */
export function monthlyTotals(digests: readonly Digest[]): [month: string, total: Spend & { runs: number }][] {
  const totals = new Map<string, Spend & { runs: number }>();
  for (const [month, { sessions, costUsd }] of digests.flatMap(({ spentByMonth }) => Object.entries(spentByMonth))) {
    const total = totals.get(month) ?? { runs: 0, sessions: 0 };
    total.runs++;
    total.sessions += sessions;
    if (costUsd !== undefined) total.costUsd = (total.costUsd ?? 0) + costUsd;
    totals.set(month, total);
  }
  return [...totals].sort(([a], [b]) => b.localeCompare(a));
}
