import type { StepResult } from '../../github/job/job-files.js';
import type { PullRequest } from '../../github/publish/pull-request.js';
import { failedTasks } from '../../ledger/queries.js';
import { changedNothing, whyNothingChanged } from '../../ledger/replies.js';
import type { PauseReason } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { clampLine } from '../../prompt/bound.js';
import { stopCard } from '../../report/card.js';
import { noteForGitHub } from '../../report/markdown/flags.js';
import { counted } from '../../text/format.js';

/** The pauses for which a person has something to fix. */
const FAULTS: readonly PauseReason[] = ['budget', 'provider', 'delivery', 'ci', 'fault'];

export function skipped(why: string, view?: RunView): StepResult {
  return { status: 'skipped', message: `Nothing to do. ${why}`, outputs: view && { run: view.started.run } };
}

export function resultOf(view: RunView, pull?: PullRequest): StepResult {
  const { run, branch } = view.started;
  const outputs = {
    run,
    branch,
    head: view.head,
    'pr-number': pull?.number,
    'pr-url': pull?.url,
    'cost-usd': view.spent.costUsd?.toFixed(4).replace(/\.?0+$/, ''),
  };
  const see = pull ? `\n${pull.url}` : '';

  const halt = currentHalt(view);
  if (!halt && view.ci?.state === 'red') {
    return {
      status: 'stopped',
      message: `${view.ci.workflow} is red on the work of ${run}.${see}`,
      fails: true,
      outputs,
    };
  }
  if (!halt) {
    const failed = view.completed?.green ? '' : `, but ${counted(failedTasks(view).length, 'task')} failed`;
    const idle = changedNothing(view) ? ` It changed nothing. ${clampLine(whyNothingChanged(view) ?? '', 500)}` : '';
    return { status: 'complete', message: `Run ${run} is complete${failed}.${idle.trimEnd()}${see}`, outputs };
  }

  const { status, title, cause } = stopCard(view, halt);
  const atCeiling = halt.stop?.resume === 'entry' && view.origin.trigger === 'schedule';
  const fails = halt.stop ? !atCeiling : FAULTS.includes(halt.pause.reason);
  const note = noteForGitHub(cause, { hasThread: Boolean(pull ?? view.origin.issue) });
  return { status, message: `Run ${run} is ${status}. ${title}.\n${note}${see}`, fails, outputs };
}
