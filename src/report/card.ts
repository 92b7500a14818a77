import { type Evidence, evidenceFor } from '../ledger/evidence.js';
import { budgetedSpend } from '../ledger/queries.js';
import { builderQuestion } from '../ledger/replies.js';
import type { Pause, PauseReason, Stop } from '../ledger/run-events.js';
import type { Halt, RunView } from '../ledger/run-view.js';

/** Why a run is not continuing, for any medium. Every text may hold an agent's words, so a renderer escapes them all. */
export interface StopCard {
  readonly status: 'stopped' | 'paused';
  readonly title: string;
  /** The pattern's or the engine's own note, or an approval's question. */
  readonly cause: string;
  /** The cheap model's account of it, shown beside the cause and never in its place. */
  readonly explanation?: string;
  readonly step?: string;
  readonly task?: string;
  readonly evidence: readonly Evidence[];
  /** One sentence that ends in a colon, and the command that follows it. */
  readonly next: { readonly advice: string; readonly command: NextCommand };
}

/** Each front end spells this in its own way: `gantry resume …` or `/gantry resume …`. */
export type NextCommand =
  | {
      readonly verb: 'resume';
      /** Budgets to raise, by option name. */
      readonly raise?: readonly {
        readonly option: 'max-sessions' | 'max-cost-usd' | 'max-monthly-cost-usd';
        readonly to: number;
      }[];
      /** A note for the agents is likely to help, or is the answer that they wait for. */
      readonly withNote?: true | 'answer';
    }
  | { readonly verb: 'approve'; readonly values: readonly string[] };

export function stopCard(view: RunView, halt: Halt): StopCard {
  const evidence = evidenceFor(view, halt);
  if (halt.pause) {
    const { reason, note, question } = halt.pause;
    return {
      status: 'paused',
      title: PAUSE_TITLES[reason],
      cause: question?.text ?? note,
      step: question?.step,
      task: question?.task,
      evidence,
      next: afterPause(view, halt.pause),
    };
  }
  const { stop, card } = halt;
  const question = builderQuestion(view, halt);
  if (question !== undefined) {
    return {
      status: 'stopped',
      title: 'The builder has a question',
      cause: question,
      step: stop.step || undefined,
      task: stop.task,
      evidence: evidence.filter(({ text }) => text !== question),
      next: { advice: 'Answer it, and the builder continues:', command: { verb: 'resume', withNote: 'answer' } },
    };
  }
  return {
    status: 'stopped',
    title: card?.title ?? stopTitle(stop),
    cause: stop.note,
    explanation: card?.body,
    step: stop.step || undefined,
    task: stop.task,
    evidence,
    next: afterStop(view, stop),
  };
}

const PAUSE_TITLES: Record<PauseReason, string> = {
  budget: 'The budget is spent',
  provider: 'The model provider refused a session',
  approval: 'Your answer is needed',
  deadline: 'The job ran out of time',
  signal: 'The run was interrupted',
  operator: 'The run waits for a person',
  gate: 'A gate is to run as a workflow step',
  matrix: 'Branches are to run as matrix jobs',
  delivery: 'The work could not be pushed',
  ci: 'Your CI has not judged the work',
  fault: 'Gantry could not continue here',
};

function stopTitle({ kind, step, task }: Stop): string {
  switch (kind) {
    case 'authored':
      return task === undefined ? 'The run cannot continue by itself' : `Task ${task} needs a person`;
    case 'failure':
      return `Step ${step} failed`;
    case 'integrity':
      return `Step ${step} changed what it may not`;
    case 'merge':
      return 'The work could not be merged';
    case 'aborted':
      return 'The run was aborted';
  }
}

function afterStop({ started, spent }: RunView, { kind, step, resume }: Stop): StopCard['next'] {
  const plainly = { verb: 'resume' } as const;
  const withNote = { verb: 'resume', withNote: true } as const;
  switch (kind) {
    case 'authored':
      if (resume === 'entry') return { advice: 'To go round again, keeping the work so far:', command: plainly };
      if (spent.sessions === 0)
        return {
          advice: 'No session was spent, so a restart loses nothing. Or commit a fix, and continue:',
          command: plainly,
        };
      return { advice: 'Commit a fix or tell the agents what to do differently, and continue:', command: withNote };
    case 'failure':
      return { advice: `Fix the cause, then try ${step} again:`, command: plainly };
    case 'integrity':
      return { advice: 'Its work was undone. Tell the agents what to leave alone, and try again:', command: withNote };
    case 'merge':
      return { advice: `Finish the merge by hand on ${started.branch}, then continue:`, command: plainly };
    case 'aborted':
      return { advice: 'The work so far is kept. To continue:', command: plainly };
  }
}

function afterPause(view: RunView, { reason, question, monthlyCostUsd }: Pause): StopCard['next'] {
  if (question) {
    return { advice: 'Answer, with a note if you like:', command: { verb: 'approve', values: question.values } };
  }
  switch (reason) {
    case 'budget':
      return {
        advice: `No step is paid for twice. ${monthlyCostUsd === undefined ? 'To continue' : 'Resume next month, or continue now'} with a higher budget:`,
        command: raisedBudgets(view, monthlyCostUsd),
      };
    case 'provider':
      return {
        advice: 'No attempt was used up. Once the provider will answer, continue:',
        command: { verb: 'resume' },
      };
    case 'ci':
    case 'fault':
      return { advice: 'Finished steps are kept. Fix the cause, then continue:', command: { verb: 'resume' } };
    case 'delivery':
      return { advice: 'Nothing is lost. Fix what refused the push, then continue:', command: { verb: 'resume' } };
    default:
      return { advice: 'Finished steps are kept. To continue:', command: { verb: 'resume' } };
  }
}

/** Twice what has been spent, for each budget that is used up. */
function raisedBudgets(view: RunView, monthlyCostUsd = -Infinity): NextCommand {
  const { sessions, costUsd = 0 } = budgetedSpend(view);
  const budgets = [
    { option: 'max-sessions', spent: sessions, limit: view.settings.maxSessions },
    { option: 'max-cost-usd', spent: costUsd, limit: view.settings.maxCostUsd },
    { option: 'max-monthly-cost-usd', spent: monthlyCostUsd, limit: view.settings.maxMonthlyCostUsd ?? Infinity },
  ] as const;
  const raise = budgets
    .filter(({ spent, limit }) => spent >= limit)
    .map(({ option, spent }) => ({ option, to: Math.max(Math.ceil(spent * 2), 1) }));
  return { verb: 'resume', raise };
}
