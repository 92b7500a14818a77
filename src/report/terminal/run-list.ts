import { type Digest, monthlyTotals } from '../../ledger/digest.js';
import { runTitle } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { clampLine } from '../../prompt/bound.js';
import { counted, formatSpend } from '../../text/format.js';
import { columns, oneLine, paragraphs, spread, type Style } from './style.js';

const TITLE_CHARS = 40;

/** A line for each run. */
export function runListLines(runs: readonly { view: RunView; live: boolean }[], style: Style): string[] {
  const rows = runs.map(({ view, live }) => [
    view.started.run,
    standing(
      { status: view.status, green: view.completed?.green ?? false, pausedFor: currentHalt(view)?.pause?.reason },
      live,
      style,
    ),
    formatSpend(view.spent),
    oneLine(runTitle(view)),
  ]);
  return columns(rows).map((line) => spread(line, '', style.width));
}

/** A line for each run, and then one for each month. */
export function allRunsLines(runs: readonly { digest: Digest; live: boolean }[], style: Style): string[] {
  const rows = runs.map(({ digest, live }) => [
    digest.startedAt.slice(0, 10),
    digest.id,
    standing(digest, live, style),
    formatSpend(digest.spent),
    digest.pull ? `#${digest.pull.number}` : '',
    clampLine(oneLine(digest.title), TITLE_CHARS),
  ]);
  const months = monthlyTotals(runs.map(({ digest }) => digest)).map(([month, total]) => [
    month,
    counted(total.runs, 'run'),
    formatSpend(total),
  ]);
  return paragraphs(columns(rows), columns(months), ['To see one: gantry status <run>, or gantry report <run>']);
}

function standing(
  { status, green, pausedFor }: Pick<Digest, 'status' | 'green' | 'pausedFor'>,
  live: boolean,
  { paint }: Style,
): string {
  switch (status) {
    case 'running':
      return live ? paint.cyan('running') : paint.yellow('unfinished');
    case 'complete':
      return green ? paint.green('complete') : paint.yellow('complete, not green');
    case 'stopped':
      return paint.red('stopped');
    case 'paused':
      return paint.yellow(`paused (${pausedFor})`);
  }
}
