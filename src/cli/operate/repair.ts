import { mkdirSync } from 'node:fs';
import type { Command } from 'commander';
import { chooseAgents, DECORATION_STAGE } from '../../agent/choose.js';
import { whereHeld } from '../../github/sync/claim.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import type { Settings } from '../../options/settings.js';
import { Refusal } from '../../pattern/refusal.js';
import { parseSummary } from '../../prompt/decorations.js';
import { stepLine } from '../../report/terminal/lines.js';
import { indented, wrapped } from '../../report/terminal/style.js';
import { Children } from '../../run/execute/children.js';
import { oneShot } from '../../run/execute/decorator.js';
import { promptForReviewSummary } from '../../run/execute/effects/decorations.js';
import { localHost } from '../../run/execute/local-host.js';
import { Instructions } from '../../run/integrity/instructions.js';
import { layerSettings } from '../../run/lifecycle/options.js';
import type { Run } from '../../run/run.js';
import { openLocalStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { EXIT_CODE } from '../exit-code.js';
import { addRunOptions, readRunOptions } from '../run/options.js';
import { pausingOnSignals } from '../run/signals.js';
import { Screen } from '../screen.js';
import { findRun, RUN_ARGUMENT } from './find-run.js';
import { amendRun, holderElsewhere } from './remote.js';

export function mountRepair(program: Command, context: Context): void {
  const command = program
    .command('repair')
    .summary('write the review summaries that a run lacks')
    .description('Has the cheap model summarise each review that has no summary. No verdict and no file changes.')
    .argument('[run]', RUN_ARGUMENT);

  addRunOptions(command, { hidden: true }).action(async (word?: string) => {
    const flags = readRunOptions(command).settings;
    const storage = await openLocalStorage(context.cwd, context.env);
    const stored = await findRun(context, storage, word);
    const holder = holderElsewhere(storage, stored);
    if (holder) throw new Refusal(`${stored.id} is still going ${whereHeld(holder)}. Try again when it has ended.`);
    if (unsummarized(stored.view).length === 0) {
      return new Screen(context, 'stdout').print([`No review of ${stored.id} lacks a summary.`]);
    }

    const settings = layerSettings(stored.view.settings, flags);
    await pausingOnSignals((signal) => amendRun(storage, stored, (run) => summarize(context, run, settings, signal)));
  });
}

function unsummarized(view: RunView): StepView[] {
  return view.steps.filter((step) => step.result?.verdict && step.summary === undefined);
}

async function summarize(context: Context, run: Run, settings: Settings, signal: AbortSignal): Promise<void> {
  const { env } = context;
  const screen = new Screen(context, 'stdout');
  const chosen = chooseAgents(settings, env)(DECORATION_STAGE);
  const host = localHost(run.storage, run, { env, settings, signal });
  const children = await Children.open(run, host);
  const instructions = new Instructions(run, env);
  // The run's worktree may be gone, and a one-shot needs no files.
  const cwd = run.storage.repository.scratch('one-shot');
  mkdirSync(cwd, { recursive: true });

  for (const step of unsummarized(run.view)) {
    const prompt = await promptForReviewSummary(run, step);
    const { ending, reply, costUsd } = await oneShot({ run, host, children, instructions }, chosen, {
      id: 'summarize-review',
      prompt,
      cwd,
      signal,
    });
    const text = ending.kind === 'finished' ? parseSummary(reply) : undefined;
    run.append({ type: 'decorated', costUsd, summary: text === undefined ? undefined : { key: step.key, text } });

    const failure = `No summary was written: ${'reason' in ending ? ending.reason : 'the agent gave none'}.`;
    screen.print([stepLine(step, screen.style), ...indented(wrapped(text ?? failure, screen.style.width - 2))]);
    if (text !== undefined) continue;
    context.setExitCode(EXIT_CODE.stopped);
    break;
  }
  children.close();
}
