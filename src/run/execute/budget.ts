import { budgetedSpend } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { counted, formatMoney } from '../../text/format.js';
import { Held } from './interruption.js';

/** Checked before each session. Other threads still run their gates, which cost nothing. */
export function insistOnBudget(view: RunView): void {
  const { sessions, costUsd } = budgetedSpend(view);
  const { maxSessions, maxCostUsd } = view.settings;
  if (sessions >= maxSessions)
    throw overBudget(`used ${counted(sessions, 'session')}, and max-sessions is ${maxSessions}`);
  if ((costUsd ?? 0) >= maxCostUsd)
    throw overBudget(`cost ${formatMoney(costUsd ?? 0)}, and max-cost-usd is ${maxCostUsd}`);
}

function overBudget(what: string): Held {
  return new Held({ reason: 'budget', note: `The run has ${what}.` }, 'thread');
}
