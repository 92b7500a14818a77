import { relative } from 'node:path';
import type { RunView } from '../ledger/run-view.js';
import { summaryOf } from '../report/summary.js';
import { reportLines } from '../report/terminal/report.js';
import type { Context } from './context.js';
import { EXIT_CODE } from './exit-code.js';
import { Screen } from './screen.js';

export interface Reported {
  readonly id: string;
  readonly directory: string;
  readonly view: RunView;
  /** Another process is advancing it. */
  readonly live?: boolean;
}

/** The last word of a command that advances a run. With `--json`, the report for people moves to standard error. */
export function conclude(context: Context, run: Reported, { json }: { json: boolean }): void {
  printReport(context, run, json ? 'stderr' : 'stdout');
  if (json) printSummary(context, run);

  const { status } = run.view;
  context.setExitCode(EXIT_CODE[status === 'running' ? 'paused' : status]);
}

export function printReport(context: Context, { id, directory, view, live }: Reported, to: 'stdout' | 'stderr'): void {
  const screen = new Screen(context, to);
  const where = {
    id,
    directory: relative(context.cwd, directory),
    liveAt: live ? new Date().toISOString() : undefined,
  };
  screen.print(reportLines(view, where, screen.style));
}

export function printSummary(context: Context, { view, live = false }: Reported): void {
  new Screen(context, 'stdout').printJson({ ...summaryOf(view), live });
}
