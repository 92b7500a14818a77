import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { Refusal } from '../../pattern/refusal.js';
import { reportPage } from '../../report/html/page.js';
import { pathsOf } from '../../run/store/paths.js';
import { readStepTexts } from '../../run/store/step-texts.js';
import { openLocalStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { Screen } from '../screen.js';
import { findRun, RUN_ARGUMENT } from './find-run.js';
import { fetchCommitsOf } from './remote.js';

export function mountReport(program: Command, context: Context): void {
  program
    .command('report')
    .summary('write a run as one web page')
    .description(
      "Writes a run's outcome, timeline, cost, prompts, transcripts and diffs as one self-contained HTML file.",
    )
    .argument('[run]', RUN_ARGUMENT)
    .option('--out <file>', 'where to write it (default: outside the checkout, and the path is printed)')
    .addHelpText('after', examples({ 'gantry report': '', 'gantry report plan.md --out run.html': '' }))
    .action((word: string | undefined, { out }: { out?: string }) => report(context, word, out));
}

async function report(context: Context, word: string | undefined, out: string | undefined): Promise<void> {
  const storage = await openLocalStorage(context.cwd, context.env);
  const run = await findRun(context, storage, word);
  await fetchCommitsOf(storage, run);
  const page = reportPage(run, await readStepTexts(storage, run));

  const file = out === undefined ? pathsOf(storage, run.id).report : resolve(context.cwd, out);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, page);
  } catch (error) {
    throw new Refusal(`The report could not be written. Name another file with --out. (${(error as Error).message})`);
  }
  new Screen(context, 'stdout').print([file]);
}
