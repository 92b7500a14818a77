import type { Budget } from '../../agent/agent.js';
import { budgetedSpend } from '../../ledger/queries.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { counted, formatMoney } from '../../text/format.js';
import type { Run } from '../run.js';
import { Held } from './interruption.js';

/** What each running session has cost so far. The ledger learns that only when the session ends. */
const unrecorded = new WeakMap<StepView, number>();

/** Checked before each session. Other threads still run their gates, which cost nothing. */
export function insistOnBudget(view: RunView): void {
  const { sessions } = budgetedSpend(view);
  const { maxSessions, maxCostUsd } = view.settings;
  if (sessions >= maxSessions) throw held(`used ${counted(sessions, 'session')}, and max-sessions is ${maxSessions}`);
  if (costSoFar(view) >= maxCostUsd) throw overCostLimit(view);
}

export function overCostLimit(view: RunView): Held {
  return held(`cost ${formatMoney(costSoFar(view))}, and max-cost-usd is ${view.settings.maxCostUsd}`);
}

/** For the session that has just been started under this key. */
export function budgetOf(view: RunView, key: string): Budget {
  const step = view.stepsByKey.get(key)!;
  return {
    leftUsd: () => view.settings.maxCostUsd - costSoFar(view),
    report: (costUsd) => unrecorded.set(step, costUsd),
  };
}

export function warnOfUnpriced(run: Run, model: string): void {
  const warning = `No price is known for the model ${model}, so max-cost-usd counts only what the agent itself reports, which may be nothing. Set max-sessions too.`;
  if (!run.view.warnings.includes(warning)) run.append({ type: 'warned', warning });
}

function costSoFar(view: RunView): number {
  const running = [...view.running.values()].map((step) => unrecorded.get(step) ?? 0);
  return running.reduce((sum, cost) => sum + cost, budgetedSpend(view).costUsd ?? 0);
}

function held(what: string): Held {
  return new Held({ reason: 'budget', note: `The run has ${what}.` }, 'thread');
}
