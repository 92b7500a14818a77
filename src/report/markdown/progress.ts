import { isHandover } from '../../ledger/queries.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { formatSpend } from '../../text/format.js';
import { proofSentences } from '../proof.js';
import { type Block, blocks, bullets, details, facts, link } from './blocks.js';
import { calloutAlert } from './callouts.js';
import { BODY_BYTES, byteLength, leadingThatFit } from './fit.js';
import type { Links } from './links.js';
import { statusLine } from './status.js';
import { stepName, stepResult, stepTable } from './steps.js';
import { code, inline } from './text.js';
import { taskTable } from './tree.js';

const LIST_BYTES = 3000;
const FOLD_BYTES = 200;

/** The comment that is edited in place. It depends on the ledger alone, so two jobs write the same text. */
export function progressComment(view: RunView, links: Links): string {
  const top = blocks(
    `### ${statusLine(view)}`,
    totals(view, links),
    activity(view),
    bullets(proofSentences(view)),
    calloutAlert(view),
  );
  const whole = blocks(top, workDone(view, BODY_BYTES - byteLength(top) - FOLD_BYTES));
  // A finished revision has its answers, which several of these would bury.
  const isFolded = view.origin.revision !== undefined && view.completed?.green && !calloutAlert(view);
  return (isFolded && details(`✅ Revision complete: ${formatSpend(view.spent)}`, whole)) || whole;
}

export function totals(view: RunView, links: Links): string {
  const done = [...view.tasks.values()].filter(({ status }) => status === 'done').length;
  return facts(
    view.tasks.size > 0 && `${done} of ${view.tasks.size + waiting(view)} tasks done`,
    formatSpend(view.spent),
    `Run ${code(view.started.run)}`,
    link('Job', links.job),
  );
}

/** The task tree, and the steps that belong to no task. */
export function workDone(view: RunView, maxBytes: number): string {
  const steps = stepTable(view.steps.filter(({ task }) => task === undefined));
  const answers = list('Approvals', view.steps.filter(isAnswered).map(outcomeLine).reverse());
  const rest = blocks(answers, view.tasks.size === 0 ? steps : details('Steps outside the tasks', steps));
  return blocks(taskTable(view, maxBytes - byteLength(rest) - 500), rest);
}

function activity(view: RunView): Block {
  const halt = currentHalt(view);
  if (halt?.pause && isHandover(halt)) return `**Now:** ${inline(halt.pause.note)}`;
  if (view.status !== 'running') return undefined;

  const services = view.steps.filter((step) => isServing(view, step));
  return blocks(
    list('Now', [...view.running.values()].map(runningLine)),
    list('Services', [...new Set(services.map(stepName))]),
  );
}

function list(heading: string, items: readonly string[]): Block {
  if (items.length <= 1) return items[0] && `**${heading}:** ${items[0]}`;
  const shown = leadingThatFit(items, LIST_BYTES);
  return `**${heading}:**\n${bullets([...shown, shown.length < items.length && `and ${items.length - shown.length} more`])}`;
}

function runningLine(step: StepView): string {
  const agent = [step.agent, step.model].filter(Boolean).join(' ');
  return `${stepName(step)}${agent && ` (${inline(agent, 100)})`}, since ${step.startedAt.slice(11, 16)} UTC`;
}

function outcomeLine(step: StepView): string {
  return `${stepName(step)}: ${stepResult(step)}`;
}

function isAnswered({ kind, result }: StepView): boolean {
  return kind === 'approval' && result !== undefined;
}

function isServing(view: RunView, { kind, status, task }: StepView): boolean {
  const inOpenTask = task === undefined || view.tasks.get(task)?.status === 'running';
  return kind === 'service' && status === 'succeeded' && inOpenTask;
}

/** The tasks that are known to come, after the last one that has started at each open level. */
function waiting(view: RunView): number {
  if (view.completed) return 0;
  const levels = [view.topTasks, ...[...view.tasks.values()].map(({ children }) => children)];
  return levels.reduce((sum, siblings) => sum + (siblings.at(-1)?.upcoming?.count ?? 0), 0);
}
