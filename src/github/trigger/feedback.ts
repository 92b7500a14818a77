import type { TakenFeedback } from '../../ledger/origin.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import type { Conversation, Remark } from './conversation.js';
import type { Failure } from './failed-checks.js';

/** What is still to be done on a pull request. */
export interface Feedback extends Conversation {
  readonly failures: readonly Failure[];
  /** The ordinary comments that an earlier run was given. */
  readonly earlierComments: readonly Remark[];
}

export const NO_FEEDBACK: Feedback = {
  requests: [],
  comments: [],
  reviews: [],
  threads: [],
  failures: [],
  earlierComments: [],
};

/** All that these runs were given. */
export function keysGivenTo(runs: readonly RunView[]): Set<string> {
  return new Set(runs.flatMap(({ origin }) => origin.feedback?.keys ?? []));
}

/** What a run that stopped was given is still open, unless a person aborted it. */
export function isSettled(view: RunView): boolean {
  return view.status === 'complete' || currentHalt(view)?.stop?.kind === 'aborted';
}

/**
 * Leaves out what the `settled` runs were given. A request that is older than the last of them was refused, or was
 * worked by a release that kept no such record, so it counts only if it is among those that are `asked` now.
 */
export function openFeedback(said: Conversation, settled: readonly RunView[], asked: readonly string[]): Feedback {
  const given = keysGivenTo(settled);
  const isOpen = ({ key, isOurs }: Remark): boolean => !isOurs && !given.has(key);
  const since = Date.parse(settled.at(-1)?.startedAt ?? '') || 0;
  return {
    requests: said.requests.filter(isOpen).filter(({ key, at = '' }) => asked.includes(key) || Date.parse(at) >= since),
    comments: said.comments.filter(isOpen),
    earlierComments: said.comments.filter((comment) => !isOpen(comment)),
    reviews: said.reviews.filter(isOpen),
    threads: said.threads.filter(({ remarks }) => remarks.some(isOpen)),
    failures: [],
  };
}

/** Whether there is anything for a builder to do. */
export function asksForChange({ requests, comments, reviews, threads, failures }: Feedback): boolean {
  return [...requests, ...comments, ...reviews].some(({ text }) => text) || threads.length + failures.length > 0;
}

/** The record of a run that is given this feedback, after what it was given `before`. */
export function recordOf(feedback: Feedback, before: TakenFeedback = { keys: [], threads: [] }): TakenFeedback {
  const { requests, comments, reviews, threads, failures } = feedback;
  const all = [...requests, ...comments, ...reviews, ...threads.flatMap(({ remarks }) => remarks), ...failures];
  return {
    keys: [...new Set([...before.keys, ...all.map(({ key }) => key)])],
    threads: [...new Set([...before.threads, ...threads.map(({ id }) => id)])],
  };
}
