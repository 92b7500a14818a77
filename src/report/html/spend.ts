import { isGate } from '../../ledger/queries.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { formatDuration } from '../../text/format.js';
import { type Markup, markup } from './markup.js';
import { costOf, money, timeOf } from './step-facts.js';

interface Total {
  count: number;
  ms: number;
  costUsd?: number;
}

/** Less than this is the noise of adding floats. */
const LEAST_USD = 1e-6;

export function spend(view: RunView): Markup {
  return markup`<div class="tables">${table(view, 'Stage', stageOf)}${table(view, 'Step', ({ step }) => step)}</div>`;
}

function stageOf(step: StepView): string {
  return step.stage ?? (isGate(step) || step.kind === 'comparison' ? 'gate' : step.kind);
}

function table(view: RunView, heading: string, groupOf: (step: StepView) => string): Markup {
  const totals = new Map<string, Total>();
  let besideSteps = view.spent.costUsd ?? 0;
  for (const step of view.steps) {
    const total = totals.get(groupOf(step)) ?? { count: 0, ms: 0 };
    const costUsd = costOf(step);
    total.count++;
    total.ms += timeOf(view, step);
    if (costUsd !== undefined) total.costUsd = (total.costUsd ?? 0) + costUsd;
    besideSteps -= costUsd ?? 0;
    totals.set(groupOf(step), total);
  }

  const rows = [...totals]
    .sort(([, a], [, b]) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.ms - a.ms)
    .map(([name, { count, ms, costUsd }]) => [name, count, formatDuration(ms), money(costUsd) || '–']);
  if (besideSteps > LEAST_USD) rows.push(['Summaries and coaching', '', '', money(besideSteps)]);
  return markup`<table>
    <tr>${[heading, 'Count', 'Time', 'Cost'].map((name) => markup`<th>${name}</th>`)}</tr>
    ${rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}
  </table>`;
}
