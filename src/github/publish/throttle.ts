import type { Memory } from './memory.js';
import type { Pass } from './pass.js';

/** One request in so many sessions. With its two checks, a task of two sessions then costs five. */
const EVERY = { progress: 1, reviews: 4, look: 4, description: 40 };

/** Until a run is past either of these, nothing is throttled. */
const YOUNG = { sessions: 12, steps: 60 };

/**
 * Does work that only keeps things fresh if its turn has come, so that a long run's share of the repository's hourly
 * limit follows the sessions and not the clock. Work that fails, or says that it needed no request, keeps its turn.
 */
export async function throttled(
  what: keyof typeof EVERY,
  { view, final }: Pass,
  used: Memory['throttles'],
  work: () => Promise<boolean>,
): Promise<void> {
  const young = view.spent.sessions <= YOUNG.sessions && view.steps.length <= YOUNG.steps;
  const period = Math.floor(view.spent.sessions / EVERY[what]);
  if ((final || young || period !== used.get(what)) && (await work())) used.set(what, period);
}
