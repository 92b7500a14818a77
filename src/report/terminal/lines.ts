import type { Entry } from '../../ledger/events.js';
import { isGate } from '../../ledger/queries.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { elapsed, formatDuration, formatMoney, lastLines, shortCommit } from '../../text/format.js';
import { stepMark, stepOutcome, taskMark } from './marks.js';
import { indented, oneLine, printable, type Style } from './style.js';

const RED_TAIL_LINES = 8;

/** What a log says about one event, which `view` already holds. */
export function progressLines(view: RunView, entry: Entry, style: Style): string[] {
  switch (entry.type) {
    case 'step-started':
    case 'step-ended':
    case 'step-interrupted': {
      const step = view.stepsByKey.get(entry.key);
      return step && step.kind !== 'decoration' ? stepLines(step, style) : [];
    }
    case 'task-ended': {
      const task = view.tasks.get(entry.id);
      const reason = entry.reason === undefined ? '' : `: ${entry.reason}`;
      return task ? [`${taskMark(task, style)} ${oneLine(`${entry.id}: task ${entry.status}${reason}`)}`] : [];
    }
    default:
      return noticeLines(entry, style);
  }
}

/** The events that the tree has no row for. */
export function noticeLines(entry: Entry, style: Style): string[] {
  switch (entry.type) {
    case 'warned':
      return [notice(entry.warning, style)];
    case 'noted':
      return [notice(`A note from ${entry.by}: ${entry.text}`, style)];
    case 'decorated':
      return entry.objection ? [notice(`The coach objects: ${entry.objection.text}`, style)] : [];
    case 'integrated':
      return [notice(`Took in the commits of ${entry.from}.`, style)];
    case 'service-exited':
      return [notice(`The service ${entry.service} ended: ${entry.reason}`, style)];
    case 'step-ended':
      return (entry.notes ?? []).map((note) => notice(note, style));
    case 'merge-derived': {
      const files = entry.files.map(({ path }) => path).join(', ');
      const problem = entry.situation === 'conflicted' ? 'conflicts' : 'is not clean';
      return entry.situation ? [notice(`The merge of ${entry.from} ${problem} in ${files}.`, style)] : [];
    }
    default:
      return [];
  }
}

export function notice(text: string, { paint }: Style): string {
  return `${paint.yellow('!')} ${oneLine(text)}`;
}

/** A step by its task and name, its outcome, and what it took. */
export function stepLine(step: StepView, style: Style): string {
  const place = step.task === undefined ? '' : `${oneLine(step.task)}: `;
  const words = [stepMark(step, style), place + step.step, stepOutcome(step, style), style.paint.dim(stepFacts(step))];
  return words.filter(Boolean).join(' ');
}

/** What a step printed, set off so that it cannot pass for Gantry's own words. */
export function quoted(text: string, { paint }: Style): string[] {
  return indented(printable(text).split('\n'), `  ${paint.dim('│')} `);
}

function stepLines(step: StepView, style: Style): string[] {
  // Commands are a pattern's plumbing, mostly over at once, so their end is news enough.
  if (step.status === 'running') return step.kind === 'command' ? [] : [stepLine(step, style)];

  const { excerpt = '', notes = [] } = step.result ?? {};
  const showsTail = isGate(step) && step.status === 'failed' && excerpt.trim() !== '';
  return [
    stepLine(step, style),
    ...(showsTail ? quoted(lastLines(excerpt, RED_TAIL_LINES), style) : []),
    ...notes.map((note) => notice(note, style)),
  ];
}

function stepFacts({ startedAt, endedAt, result, head }: StepView): string {
  if (endedAt === undefined) return '';
  const facts = [
    formatDuration(elapsed(startedAt, endedAt)),
    result?.costUsd !== undefined && formatMoney(result.costUsd),
    // A draft gets another hash with its message.
    result?.commit !== undefined && !(result.draft && head === result.commit) && shortCommit(head),
  ];
  return `[${facts.filter(Boolean).join(', ')}]`;
}
