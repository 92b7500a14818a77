import type { Command } from 'commander';
import { whereHeld } from '../../github/sync/claim.js';
import { runListLines } from '../../report/terminal/run-list.js';
import { oneLine } from '../../report/terminal/style.js';
import { listRuns } from '../../run/store/list.js';
import { openLocalStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { printReport, printSummary } from '../report.js';
import { Screen } from '../screen.js';
import { findRun, readRuns, RUN_ARGUMENT } from './find-run.js';
import { holderElsewhere } from './remote.js';

export function mountStatus(program: Command, context: Context): void {
  program
    .command('status')
    .summary("show a run's tasks, gates, verdicts and spend")
    .description('Shows where a run stands, and what to do next. With several runs and none named, lists them.')
    .argument('[run]', RUN_ARGUMENT)
    .option('--json', 'print the object that a run prints with --json')
    .addHelpText('after', examples({ 'gantry status': '', 'gantry status plan.md --json': '' }))
    .action((word: string | undefined, { json = false }: { json?: boolean }) => status(context, word, { json }));
}

async function status(context: Context, word: string | undefined, { json }: { json: boolean }): Promise<void> {
  const storage = await openLocalStorage(context.cwd, context.env);
  const screen = new Screen(context, 'stdout');
  const ids = await listRuns(storage);
  if (word === undefined && !json && ids.length > 1) {
    screen.print([...runListLines(await readRuns(storage, ids), screen.style), '', 'To see one: gantry status <run>']);
    return;
  }

  const run = await findRun(context, storage, word);
  const { id, directory, view } = run;
  const holder = holderElsewhere(storage, run);
  const live = run.live || holder !== undefined;
  if (json) return printSummary(context, { id, directory, view, live });

  const { pattern, branch } = view.started;
  screen.print([screen.style.paint.dim(`Run ${id}, pattern ${pattern}, branch ${branch}`), '']);
  printReport(context, { id, directory, view, live }, 'stdout');
  if (holder) screen.print([oneLine(`  It is held ${whereHeld(holder)}`)]);
}
