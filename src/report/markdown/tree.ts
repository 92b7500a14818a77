import { latestCommit, latestGate, latestReview, taskTitle, waitingAfter } from '../../ledger/queries.js';
import type { RunView, TaskView } from '../../ledger/run-view.js';
import { counted, shortCommit } from '../../text/format.js';
import { blocks, row, table } from './blocks.js';
import { leadingThatFit } from './fit.js';
import { stepIcon } from './steps.js';
import { code, inline } from './text.js';

const ICONS: Record<TaskView['status'], string> = { running: '⏳', done: '✅', failed: '❌', dropped: '➖' };
const WAITING_SHOWN = 5;

interface Row {
  readonly text: string;
  readonly finished: boolean;
}

/** Every task with its gate, verdict and commit. When they do not all fit, the earliest finished ones give way. */
export function taskTable(view: RunView, maxBytes: number): string {
  const rows = levelRows(view, view.topTasks, '');
  const byWorth = [...rows.filter(({ finished }) => !finished), ...rows.filter(({ finished }) => finished).reverse()];
  const fitting = leadingThatFit(
    byWorth.map(({ text }) => text),
    maxBytes,
  );
  const kept = new Set(byWorth.slice(0, fitting.length));
  return blocks(
    kept.size < rows.length && `Not shown: ${counted(rows.length - kept.size, 'task')}, which \`gantry status\` lists.`,
    table(
      ['Task', 'Gate', 'Review', 'Commit'],
      rows.filter((each) => kept.has(each)).map(({ text }) => text),
    ),
  );
}

function levelRows(view: RunView, tasks: readonly TaskView[], indent: string): Row[] {
  return [
    ...tasks.flatMap((task) => [taskRow(view, task, indent), ...levelRows(view, task.children, `${indent}&emsp;`)]),
    ...waitingRows(view, tasks, indent),
  ];
}

function taskRow(view: RunView, task: TaskView, indent: string): Row {
  const [gate, review, commit] = [latestGate(task), latestReview(task), latestCommit(task)];
  const icon = task.status === 'running' && view.status === 'stopped' ? '⏸️' : ICONS[task.status];
  const branch = task.parallel === undefined ? '' : ` (∥ ${code(task.parallel, 100)})`;
  const text = row([
    `${indent}${icon} ${named(view, task)}${branch}`,
    gate && (gate.status === 'succeeded' ? '🟢 green' : '🔴 red'),
    review && `${stepIcon(review)} ${inline(review.result?.verdict?.value ?? '', 100)}`,
    commit && shortCommit(commit),
  ]);
  return { text, finished: task.status === 'done' || task.status === 'dropped' };
}

function waitingRows(view: RunView, siblings: readonly TaskView[], indent: string): Row[] {
  const last = siblings.at(-1);
  if (!last || view.completed) return [];

  const { names, count } = waitingAfter(siblings);
  const shown = names.slice(0, WAITING_SHOWN).map((name) => {
    return named(view, { id: last.parent === undefined ? name : `${last.parent}/${name}`, name });
  });
  const labels = count > shown.length ? [...shown, `and ${count - shown.length} more`] : shown;
  return labels.map((label) => ({ text: row([`${indent}⬜ ${label}`, '', '', '']), finished: false }));
}

function named(view: RunView, task: Pick<TaskView, 'id' | 'name'>): string {
  return `${code(task.name, 200)} ${inline(taskTitle(view, task) ?? '', 200)}`.trimEnd();
}
