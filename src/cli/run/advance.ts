import { isFromGitHub } from '../../ledger/queries.js';
import type { RunSettings } from '../../ledger/run-events.js';
import { openQuestion } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { notice } from '../../report/terminal/lines.js';
import { openingLines } from '../../report/terminal/opening.js';
import { printable } from '../../report/terminal/style.js';
import { drive } from '../../run/execute/drive.js';
import { localHost } from '../../run/execute/local-host.js';
import { openRun, type StoredRun } from '../../run/lifecycle/open.js';
import { approve } from '../../run/lifecycle/operator.js';
import { optionsToContinue } from '../../run/lifecycle/options.js';
import type { Run } from '../../run/run.js';
import type { RunStorage } from '../../run/store/storage.js';
import { canAsk } from '../ask.js';
import type { Context } from '../context.js';
import { EXIT_CODE } from '../exit-code.js';
import { leaseRun, takeRun } from '../operate/remote.js';
import { conclude, printReport, printSummary } from '../report.js';
import { Screen } from '../screen.js';
import { askForAnswer, operatorName } from './approval.js';
import type { RunOptions } from './options.js';
import { preflight } from './preflight.js';
import { followRun } from './progress.js';
import { pausingOnSignals } from './signals.js';

/** What this process needs to advance a run, checked and ready. */
interface Prepared extends Omit<RunOptions, 'settings'>, RunSettings {
  readonly agent?: string;
  readonly notices?: readonly string[];
  /** What the operator does to the run before it moves, such as answering its question. */
  readonly first?: (run: Run) => void;
}

/** Continues a run that nobody else holds. */
export async function continueRun(
  context: Context,
  storage: RunStorage,
  stored: StoredRun,
  options: RunOptions & Pick<Prepared, 'first'>,
): Promise<void> {
  const chosen = optionsToContinue(stored.view, { given: options.settings, root: storage.repository.root });
  const agent = await preflight(stored.programs.main, chosen.settings, context.env);
  await advance(context, await takeRun(storage, stored), { ...options, ...chosen, agent });
}

/** Drives a run as far as it goes, lets go of it, and reports. A person at a terminal can answer its approvals. */
export async function advance(context: Context, run: Run, prepared: Prepared): Promise<void> {
  await pausingOnSignals((signal) => driveOnScreen(context, run, prepared, signal).finally(() => run.close()));

  const question = openQuestion(run.view);
  if (!question || !canAsk(context)) return conclude(context, run, prepared);

  printReport(context, run, 'stderr');
  const answer = await askForAnswer(context, question);
  if (!answer) {
    if (prepared.json) printSummary(context, run);
    return context.setExitCode(EXIT_CODE.paused);
  }

  const first = (reopened: Run): void => {
    // The run was not held while the person thought, so that it could be answered or aborted from elsewhere.
    if (openQuestion(reopened.view)?.key !== question.key) {
      throw new Refusal(`That question is no longer open. To see where the run is: gantry status ${run.id}`);
    }
    approve(reopened, { ...answer, by: operatorName(run.storage, context) });
  };
  context.stderr.write('\n');
  await advance(context, await openRun(run.storage, run.id), { ...prepared, notices: [], first });
}

async function driveOnScreen(context: Context, run: Run, prepared: Prepared, signal: AbortSignal): Promise<void> {
  const { settings, config, agent, notices = [] } = prepared;
  const screen = new Screen(context, 'stderr');
  prepared.first?.(run);
  screen.print([
    ...openingLines(run.view, { settings, agent, continuing: !run.isUntouched }, screen.style),
    ...notices.map((text) => notice(text, screen.style)),
    '',
  ]);

  const lease = isFromGitHub(run.view) ? leaseRun(run) : undefined;
  const progress = followRun(run.view, screen, prepared);
  run.onEntry(progress.entry);
  signal.addEventListener('abort', () => progress.notice('Pausing. What the agent has written so far is kept.'));
  try {
    const basics = { env: context.env, settings, config, signal, onOutput: progress.output, onNotice: progress.notice };
    await drive(run, { ...localHost(run.storage, run, basics), ...lease?.hooks });
  } finally {
    progress.close();
  }
  if (lease) screen.print([printable(await lease.handBack()), '']);
}
