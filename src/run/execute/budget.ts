import type { Budget } from '../../agent/agent.js';
import { budgetedSpend } from '../../ledger/queries.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { monthOf } from '../../ledger/view.js';
import { counted, formatMoney } from '../../text/format.js';
import type { Run } from '../run.js';
import { Held } from './interruption.js';

/** What each running session has cost so far. The ledger learns that only when the session ends. */
const unrecorded = new WeakMap<StepView, number>();
/** What the repository's other runs have cost in a month, as last heard. */
const others = new WeakMap<RunView, { month: string; costUsd: number }>();

/** Checked before each session. Other threads still run their gates, which cost nothing. */
export function insistOnBudget(view: RunView): void {
  const { sessions } = budgetedSpend(view);
  const { maxSessions } = view.settings;
  if (sessions >= maxSessions) throw held(`used ${counted(sessions, 'session')}, and max-sessions is ${maxSessions}`);
  if (leftUsd(view) <= 0) throw overCostLimit(view);
}

export function overCostLimit(view: RunView): Held {
  const { maxCostUsd, maxMonthlyCostUsd } = view.settings;
  if (leftThisMonth(view) > Math.max(maxCostUsd - costSoFar(view), 0))
    return held(`cost ${formatMoney(costSoFar(view))}, and max-cost-usd is ${maxCostUsd}`);

  const monthlyCostUsd = costThisMonth(view);
  const note = `This repository's runs have cost ${formatMoney(monthlyCostUsd)} this month, and max-monthly-cost-usd is ${maxMonthlyCostUsd}.`;
  return new Held({ reason: 'budget', note, monthlyCostUsd }, 'thread');
}

/** Under the run's limit and the month's. */
export function leftUsd(view: RunView): number {
  return Math.min(view.settings.maxCostUsd - costSoFar(view), leftThisMonth(view));
}

export function setSpendOfOthers(view: RunView, month: string, costUsd: number): void {
  others.set(view, { month, costUsd });
}

/** For the session that has just been started under this key. */
export function budgetOf(view: RunView, key: string): Budget {
  const step = view.stepsByKey.get(key)!;
  return {
    leftUsd: () => leftUsd(view),
    report: (costUsd) => unrecorded.set(step, costUsd),
  };
}

export function warnOfUnpriced(run: Run, model: string): void {
  const warning = `No price is known for the model ${model}, so max-cost-usd counts only what the agent itself reports, which may be nothing. Set max-sessions too.`;
  if (!run.view.warnings.includes(warning)) run.append({ type: 'warned', warning });
}

function costSoFar(view: RunView): number {
  return (budgetedSpend(view).costUsd ?? 0) + costOfRunning(view);
}

function leftThisMonth(view: RunView): number {
  const { maxMonthlyCostUsd } = view.settings;
  return maxMonthlyCostUsd === undefined ? Infinity : maxMonthlyCostUsd - costThisMonth(view);
}

function costThisMonth(view: RunView): number {
  const month = monthOf(Date.now());
  const heard = others.get(view);
  return (heard?.month === month ? heard.costUsd : 0) + (view.spentByMonth[month]?.costUsd ?? 0) + costOfRunning(view);
}

function costOfRunning(view: RunView): number {
  return [...view.running.values()].reduce((sum, step) => sum + (unrecorded.get(step) ?? 0), 0);
}

function held(what: string): Held {
  return new Held({ reason: 'budget', note: `The run has ${what}.` }, 'thread');
}
