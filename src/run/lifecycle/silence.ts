import type { Programs } from '../../catalog/bundle.js';
import type { Settings } from '../../options/settings.js';
import { stepsOf } from '../../pattern/graph.js';
import { SETUP_TIMEOUT_MS } from '../worktree/setup.js';

/** The longest that a live run can go between two boundaries: its slowest step, after `setup`. */
export function longestStepMs({ main, merge }: Programs, settings: Settings): number {
  const { sessionTimeoutMs, gateTimeoutMs, gateRetries, setup } = settings;
  const steps = [main, merge].flatMap(stepsOf);
  // A gate that was red beside others runs once more alone.
  const gateRuns = gateRetries + (steps.some(({ type }) => type === 'parallel') ? 2 : 1);
  const limits = steps.map((step) => {
    const own = 'timeoutMs' in step ? step.timeoutMs : undefined;
    return (own ?? 0) * (step.type === 'gate' ? gateRuns : 1);
  });
  const slowest = limits.reduce((a, b) => Math.max(a, b), Math.max(sessionTimeoutMs, gateTimeoutMs * gateRuns));
  return slowest + (setup ? SETUP_TIMEOUT_MS : 0);
}
