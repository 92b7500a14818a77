import type { RunView, StepView } from '../../ledger/run-view.js';
import { elapsed, formatMoney } from '../../text/format.js';
import { stepOutcome } from '../terminal/marks.js';
import { styleFor } from '../terminal/style.js';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

const NO_COLOUR = styleFor({ colour: false, columns: Infinity });

/** The id of a step's entry in the page. Its number is the one that `gantry log` gives it. */
export function anchorOf(index: number): string {
  return `step-${index + 1}`;
}

export function labelOf({ task, step }: StepView): string {
  return task === undefined ? step : `${task} / ${step}`;
}

export function outcomeOf(step: StepView): string {
  return step.status === 'running' ? 'not ended' : stepOutcome(step, NO_COLOUR);
}

/** A comparison judges nothing, so it has no colour. */
export function toneOf({ kind, status, result }: StepView): Tone {
  if (status === 'failed') return 'bad';
  if (status === 'running' || kind === 'comparison') return 'plain';
  return status === 'interrupted' || result?.verdict?.passed === false ? 'warn' : 'good';
}

export function timeOf(view: RunView, { startedAt, endedAt = view.updatedAt }: StepView): number {
  return elapsed(startedAt, endedAt);
}

export function costOf({ result, interruption }: StepView): number | undefined {
  return (result ?? interruption)?.costUsd;
}

export function money(usd: number | undefined): string {
  return usd === undefined ? '' : formatMoney(usd);
}
