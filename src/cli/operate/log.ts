import { existsSync, readFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { StepView } from '../../ledger/run-view.js';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';
import { stepLine } from '../../report/terminal/lines.js';
import { paragraphs, printable, type Style } from '../../report/terminal/style.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { stepFiles } from '../../run/store/layout.js';
import { fullestLog } from '../../run/store/step-log.js';
import { openLocalStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { Screen } from '../screen.js';
import { findRunAndDetail, RUN_ARGUMENT } from './find-run.js';

export function mountLog(program: Command, context: Context): void {
  program
    .command('log')
    .summary("show the steps, or one's prompt and output")
    .description('Lists the steps that a run has taken. With a step, shows what it was given and what it printed.')
    .argument('[run]', RUN_ARGUMENT)
    .argument('[step]', "a number from the list, a step's name, or <task>/<step>")
    .addHelpText(
      'after',
      examples({
        'gantry log': 'every step, numbered',
        'gantry log 7': 'the seventh',
        'gantry log plan.md build_gate': 'the latest step of that name',
        'gantry log 02-cli/review': "that task's latest review",
      }),
    )
    .action((first?: string, second?: string) => log(context, [first, second]));
}

async function log(context: Context, words: (string | undefined)[]): Promise<void> {
  const { run, detail } = await findRunAndDetail(context, await openLocalStorage(context.cwd, context.env), words);
  const screen = new Screen(context, 'stdout');
  screen.print(
    detail === undefined ? listSteps(run, screen.style) : showStep(run, findStep(run, detail), screen.style),
  );
}

function listSteps({ id, view: { steps } }: StoredRun, style: Style): string[] {
  const digits = String(steps.length).length;
  return paragraphs(
    steps.map((step, index) => `${style.paint.dim(String(index + 1).padStart(digits))} ${stepLine(step, style)}`),
    [steps.length === 0 ? 'No step has started yet.' : `To see a step's prompt and output: gantry log ${id} <number>`],
  );
}

function findStep({ id, view: { steps } }: StoredRun, word: string): StepView {
  const isNamed = ({ task, step }: StepView): boolean => `/${task ?? ''}/${step}`.endsWith(`/${word}`);
  const step = /^\d+$/.test(word) ? steps[Number(word) - 1] : steps.findLast(isNamed);
  if (step) return step;

  const names = steps.map((taken) => taken.step);
  throw new Refusal(`Run ${id} has taken no step "${word}".${suggest(word, names)} To list them: gantry log ${id}`);
}

function showStep({ directory, view }: StoredRun, step: StepView, style: Style): string[] {
  const { result, interruption } = step;
  // The attempts at an interrupted step share their files, which hold the latest.
  const files = view.stepsByKey.get(step.key) === step ? stepFiles(directory, step.key) : undefined;
  const output = readIfThere(files && fullestLog(directory, step.key));
  const outputs = Object.entries(result?.outputs ?? {});

  const sections: [string, string | undefined][] = [
    ['Command', step.command],
    ['Prompt', readIfThere(files?.prompt)],
    output === undefined ? ['Output, as far as the ledger keeps it', result?.excerpt] : ['Output', output],
    ...outputs.map(([name, { value, text, path }]): [string, string] => [`Wrote ${name}`, value ?? text ?? path]),
    ['Summary', step.summary],
    ['Kept as a patch', result?.patch ?? interruption?.patch],
  ];
  return paragraphs(
    [stepLine(step, style)],
    ...sections.map(([name, text]) => (text ? [style.paint.bold(`── ${name} ──`), printable(text).trimEnd()] : [])),
  );
}

function readIfThere(path: string | undefined): string | undefined {
  return path !== undefined && existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}
