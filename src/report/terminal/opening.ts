import { budgetedSpend } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import type { Settings } from '../../options/settings.js';
import { counted, formatMoney, formatSpend } from '../../text/format.js';
import { columns, oneLine, type Style } from './style.js';

export interface Opening {
  readonly settings: Settings;
  /** Absent when the pattern has no agent step. */
  readonly agent?: string;
  readonly continuing: boolean;
}

/** What a run says before it spends anything. */
export function openingLines(view: RunView, { settings, agent, continuing }: Opening, { paint }: Style): string[] {
  const { run, pattern } = view.started;
  const limits = `${counted(settings.maxSessions, 'session')}, ${formatMoney(settings.maxCostUsd)}`;
  const facts = {
    Run: continuing ? `${run}, continuing` : run,
    Pattern: pattern,
    Agent: agent === undefined ? 'none needed' : describeAgents(agent, settings),
    Setup: settings.setup,
    Gate: settings.gate,
    Budget: continuing ? `${limits} (spent: ${formatSpend(budgetedSpend(view))})` : limits,
    Finish: describeFinish(view, settings),
  };
  return columns(Object.entries(facts).flatMap(([name, text]) => (text ? [[paint.dim(name), oneLine(text)]] : [])));
}

function describeAgents(agent: string, { model, stages }: Settings): string {
  const choices = Object.entries(stages).map(([stage, choice]) => {
    return `${stage}: ${[choice.agent, choice.model].filter(Boolean).join(' ')}`;
  });
  return [model === undefined ? agent : `${agent} ${model}`, ...choices].join('; ');
}

function describeFinish({ started: { home, branch }, origin }: RunView, { finish }: Settings): string {
  if (origin.trigger !== undefined) return `pushes ${branch} and the run's state back to GitHub`;
  if (finish === 'branch' || home === undefined) return `leaves the work on ${branch}`;
  return finish === 'squash'
    ? `adds the work of ${branch} to ${home} as one commit, if green`
    : `fast-forwards ${home} to ${branch}, if green`;
}
