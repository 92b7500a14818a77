import type { Evidence } from '../../ledger/evidence.js';
import type { Halt, RunView } from '../../ledger/run-view.js';
import { quoteWord } from '../../pattern/shell.js';
import { type NextCommand, type StopCard, stopCard } from '../card.js';
import { blocks, facts, link } from './blocks.js';
import { noteForGitHub, refusalForGitHub } from './flags.js';
import type { Links } from './links.js';
import { haltLine } from './status.js';
import { code, fenced, inline, output, quote } from './text.js';

const EVIDENCE_BYTES = 40_000;
const MOST_EVIDENCE = 12;

/** The stop card, which ends in the command to type. */
export function cardMarkdown(view: RunView, halt: Halt, links: Links): string {
  const card = stopCard(view, halt);
  const evidence = card.evidence.slice(-MOST_EVIDENCE);
  const where = [card.task && `Task ${code(card.task)}`, card.step && `Step ${code(card.step)}`];
  const hasThread = Boolean(links.pullRequest ?? links.issue);
  const worded = (text: string): string =>
    halt.pause?.reason === 'fault' ? refusalForGitHub(text) : noteForGitHub(text, { hasThread });
  return blocks(
    `### ${haltLine(view, halt)}`,
    facts(...where, `Run ${code(view.started.run)}`, link('Job', links.job)),
    card.explanation && quote(worded(card.explanation), 4000),
    quote(worded(card.cause), 6000),
    ...evidence.map((each) => evidenceBlock(each, Math.floor(EVIDENCE_BYTES / evidence.length))),
    nextAction(card.next, view, links),
  );
}

function evidenceBlock({ kind, label, text }: Evidence, maxBytes: number): string {
  const title = `**${inline(label, 300)}**`;
  if (kind === 'path') return `${title}: ${code(text)} in the job's artifacts.`;
  return blocks(title, kind === 'log' ? output(text, maxBytes) : quote(text, maxBytes));
}

function nextAction({ advice, command }: StopCard['next'], view: RunView, links: Links): string {
  const thread = link('the pull request', links.pullRequest) ?? link('the issue', links.issue);
  const { how, lines } = thread ? byComment(command, view, thread) : withoutThread(command, view);
  return blocks(`**What to do.** ${inline(advice.replace(/:$/, '.'))} ${how}:`, fenced(lines.join('\n'), 3000));
}

interface Budget {
  readonly option: string;
  readonly to: number;
}

interface Instruction {
  readonly how: string;
  readonly lines: readonly string[];
}

function byComment(command: NextCommand, view: RunView, thread: string): Instruction {
  if (command.verb === 'approve') {
    const lines = command.values.map((value) => `/gantry approve ${value}`);
    return { how: `Comment on ${thread} with ${lines.length > 1 ? 'one of these' : 'this'}`, lines };
  }
  const budgets = budgetsToRaise(command.raise, view).map(({ option, to }) => ` ${option}=${to}`);
  const words = command.withNote === 'answer' ? 'your answer' : 'any note for the agents';
  const note = command.withNote ? `, followed by ${words}` : '';
  return { how: `Comment on ${thread} with this${note}`, lines: [`/gantry resume${budgets.join('')}`] };
}

/** With no pull request and no issue, there is nowhere to comment. */
function withoutThread(command: NextCommand, view: RunView): Instruction {
  const { run } = view.started;
  if (command.verb === 'approve') {
    const lines = command.values.map((value) => `gantry approve ${run} ${quoteWord(value)}`);
    return { how: 'There is no pull request to comment on yet, so run one of these in a clone', lines };
  }
  const budgets = budgetsToRaise(command.raise, view)
    .map(({ option, to }) => `\`${option}: ${to}\``)
    .join(' and ');
  const start = budgets ? `Set ${budgets} in the workflow file, and start it` : 'Start the workflow';
  return { how: `${start} again from the Actions tab, with this as \`run\``, lines: [run] };
}

/** A budget pause that names none of the run's own budgets was for `max-jobs`, which only GitHub has. */
function budgetsToRaise(raise: readonly Budget[] | undefined, { origin }: RunView): readonly Budget[] {
  if (raise?.length === 0 && origin.jobsUsed) return [{ option: 'max-jobs', to: origin.jobsUsed * 2 }];
  return raise ?? [];
}
