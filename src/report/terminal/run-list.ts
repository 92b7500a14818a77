import { runTitle } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { formatSpend } from '../../text/format.js';
import { columns, oneLine, spread, type Style } from './style.js';

interface Listed {
  readonly view: RunView;
  readonly live: boolean;
}

/** A line for each run. */
export function runListLines(runs: readonly Listed[], style: Style): string[] {
  const rows = runs.map((run) => [
    run.view.started.run,
    status(run, style),
    formatSpend(run.view.spent),
    oneLine(runTitle(run.view)),
  ]);
  return columns(rows).map((line) => spread(line, '', style.width));
}

function status({ view, live }: Listed, { paint }: Style): string {
  switch (view.status) {
    case 'running':
      return live ? paint.cyan('running') : paint.yellow('unfinished');
    case 'complete':
      return view.completed?.green ? paint.green('complete') : paint.yellow('complete, not green');
    case 'stopped':
      return paint.red('stopped');
    case 'paused':
      return paint.yellow(`paused (${currentHalt(view)?.pause?.reason})`);
  }
}
