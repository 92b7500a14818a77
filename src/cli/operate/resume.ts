import type { Command } from 'commander';
import { isFromGitHub } from '../../ledger/queries.js';
import { openQuestion } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { decideResume } from '../../run/lifecycle/decide.js';
import { approve, resume } from '../../run/lifecycle/operator.js';
import { openLocalStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { conclude } from '../report.js';
import { continueRun } from '../run/advance.js';
import { operatorName } from '../run/approval.js';
import { addRunOptions, readRunOptions } from '../run/options.js';
import { findRun, findRunAndDetail, RUN_ARGUMENT } from './find-run.js';
import { busyRefusal, withHolder } from './holder.js';
import { amendRun } from './remote.js';

interface Noted {
  readonly note?: string;
}

export function mountResume(program: Command, context: Context): void {
  const command = program
    .command('resume')
    .summary('continue a stopped or paused run')
    .description(
      'Continues a run, and takes in what you have committed since. No finished task is built again. ' +
        'Given the id of a run on GitHub, takes it over from there and pushes it back.',
    )
    .argument('[run]', RUN_ARGUMENT)
    .option('--note <text>', 'advice that every later session is shown')
    .option('--force', 'take the run from a job that has died without letting go')
    .addHelpText(
      'after',
      examples({
        'gantry resume --note "The database is on port 5433."': '',
        'gantry resume plan.md --max-cost-usd 100': '',
      }),
    );

  addRunOptions(command, { hidden: true }).action(
    async (word: string | undefined, { note, force }: Noted & { force?: boolean }) => {
      const options = readRunOptions(command);
      const storage = await openLocalStorage(context.cwd, context.env);
      const run = await findRun(context, storage, word);
      const decision = decideResume(withHolder(storage, run, { force }));
      if (decision.kind === 'busy') throw busyRefusal(run, decision.holder);
      if (decision.kind === 'show') {
        // Its last push may have failed.
        if (isFromGitHub(run.view)) await amendRun(storage, run, () => {});
        return conclude(context, run, options);
      }

      const by = operatorName(storage, context);
      await continueRun(context, storage, run, { ...options, first: (opened) => resume(opened, { note, by }) });
    },
  );
}

export function mountApprove(program: Command, context: Context): void {
  const command = program
    .command('approve')
    .summary("answer a run's question, and continue")
    .description('Answers the approval that a run waits at, and continues. gantry status shows the question.')
    .argument('[run]', RUN_ARGUMENT)
    .argument('[answer]', 'one of the answers that the question allows (default: the first)')
    .option('--note <text>', 'what you want to say with the answer')
    .addHelpText('after', examples({ 'gantry approve': '', 'gantry approve revise --note "Do the API first."': '' }));

  addRunOptions(command, { hidden: true }).action(async (first?: string, second?: string) => {
    const options = readRunOptions(command);
    const storage = await openLocalStorage(context.cwd, context.env);
    const { run, detail: value } = await findRunAndDetail(context, storage, [first, second], ({ view }) =>
      Boolean(openQuestion(view)),
    );
    if (!openQuestion(run.view)) {
      throw new Refusal(`${run.id} is not waiting for an answer. To see where it is: gantry status ${run.id}`);
    }

    const { holder } = withHolder(storage, run);
    if (holder) throw busyRefusal(run, holder);

    const answer = { value, note: command.opts<Noted>().note, by: operatorName(storage, context) };
    await continueRun(context, storage, run, { ...options, first: (opened) => approve(opened, answer) });
  });
}
