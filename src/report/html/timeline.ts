import type { RunView, StepView } from '../../ledger/run-view.js';
import { formatDuration } from '../../text/format.js';
import { type Markup, markup } from './markup.js';
import { anchorOf, labelOf, outcomeOf, timeOf, toneOf } from './step-facts.js';

interface Bar {
  readonly step: StepView;
  readonly index: number;
  readonly start: number;
  readonly end: number;
}

export interface Schedule {
  readonly bars: readonly Bar[];
  readonly lengthMs: number;
}

/** A longer time in which nothing ran is a wait, as for a person, and would leave no room for the work. */
const LONGEST_GAP_MS = 60_000;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** When each step ran, in milliseconds of working time. */
export function scheduleOf(view: RunView): Schedule {
  const inOrder = view.steps
    .map((step, index) => ({ step, index, at: Date.parse(step.startedAt) }))
    .sort((a, b) => a.at - b.at);
  let origin = inOrder[0]?.at ?? 0;
  let lengthMs = 0;
  const bars = inOrder.map(({ step, index, at }) => {
    if (at - origin - lengthMs > LONGEST_GAP_MS) origin = at - lengthMs;
    const start = at - origin;
    const end = start + timeOf(view, step);
    lengthMs = Math.max(lengthMs, end);
    return { step, index, start, end };
  });
  return { bars, lengthMs };
}

export function timeline({ bars, lengthMs }: Schedule): Markup {
  const percent = (ms: number): string => ((100 * ms) / (lengthMs || 1)).toFixed(3);
  const draw = ({ step, index, start, end }: Bar): Markup => {
    const title = [labelOf(step), formatDuration(end - start), outcomeOf(step)].filter(Boolean).join(', ');
    const tone = step.kind === 'agent' && toneOf(step) === 'good' ? 'session' : toneOf(step);
    const place = `left:${percent(start)}%;width:${percent(end - start)}%`;
    return markup`<a class="bar ${tone}" href="#${anchorOf(index)}" title="${title}" style="${place}"></a>`;
  };

  return markup`<div class="timeline">
      ${[...rowsOf(bars)].map(
        ([name, row]) => markup`<span title="${name}">${name}</span><div class="track">${row.map(draw)}</div>`,
      )}
      <div class="axis">${TICKS.map((share) => markup`<span>${formatDuration(share * lengthMs)}</span>`)}</div>
    </div>
    <p class="legend">
      <span class="session">Session</span><span class="good">Gate or command passed</span><span class="bad">Failed</span>
      <span class="warn">Rejected or interrupted</span><span class="plain">Other</span>
    </p>`;
}

/** Each branch of a `parallel` step is a task, so steps that run at once never share a row. */
function rowsOf(bars: readonly Bar[]): Map<string, Bar[]> {
  const rows = new Map<string, Bar[]>();
  for (const bar of bars) {
    const name = bar.step.task ?? 'The run';
    if (!rows.get(name)?.push(bar)) rows.set(name, [bar]);
  }
  return rows;
}
