import { runTitle, taskTitle, waitingAfter } from '../../ledger/queries.js';
import type { RunView, StepView, TaskView } from '../../ledger/run-view.js';
import { currentHalt, openQuestion } from '../../ledger/view.js';
import { counted, elapsed, formatDuration, formatSpend } from '../../text/format.js';
import { stepMark, stepOutcome, taskMark, taskOutcome } from './marks.js';
import { oneLine, spread, type Style } from './style.js';

export interface LiveState {
  /** As the ledger writes times. */
  readonly now: string;
  readonly spinner?: string;
  /** The last line that each running step printed, by key. */
  readonly activity?: ReadonlyMap<string, string>;
}

/** How much of each level is shown. What runs, and what failed, always is. */
interface Detail {
  readonly steps: number;
  readonly doneTasks: number;
  readonly waiting: number;
  /** Whether a task that is done still shows the tasks inside it. */
  readonly nested: boolean;
}

interface Row {
  readonly left: string;
  readonly right?: string;
  readonly below?: readonly Row[];
}

/** A task or, without an id, the run itself. */
type Level = Pick<TaskView, 'steps' | 'children'> & { readonly id?: string };
type TreeContext = LiveState & { readonly view: RunView; readonly style: Style; readonly detail: Detail };

const QUICK_MS = 1000;

const FULL: Detail = { steps: 6, doneTasks: 200, waiting: 5, nested: true };
const SHRINKING: readonly Detail[] = [
  { steps: 6, doneTasks: 8, waiting: 3, nested: true },
  { steps: 4, doneTasks: 5, waiting: 2, nested: false },
  { steps: 2, doneTasks: 2, waiting: 1, nested: false },
  { steps: 0, doneTasks: 0, waiting: 0, nested: false },
];

/** The whole run, for a reader who can scroll. */
export function fullTree(view: RunView, style: Style, live: LiveState): string[] {
  return drawTree({ ...live, view, style, detail: FULL });
}

/** As much as fits in `height` lines, giving up what is finished before what runs. */
export function liveTree(view: RunView, style: Style, live: LiveState, height: number): string[] {
  let lines: string[] = [];
  for (const detail of SHRINKING) {
    lines = drawTree({ ...live, view, style, detail });
    if (lines.length <= height) return lines;
  }
  const shown = lines.slice(0, Math.max(height - 1, 1));
  return [...shown, style.paint.dim(`… ${counted(lines.length - shown.length, 'more line')}`)];
}

function drawTree(tree: TreeContext): string[] {
  const { view, style, now } = tree;
  const totals = `${formatSpend(view.spent)} · ${formatDuration(elapsed(view.startedAt, now))}`;
  const top = { steps: view.steps.filter((step) => step.task === undefined), children: view.topTasks };
  return [
    spread(style.paint.bold(oneLine(runTitle(view))), totals, style.width),
    ...drawRows(levelRows(top, tree), '', style),
  ];
}

function drawRows(rows: readonly Row[], indent: string, style: Style): string[] {
  return rows.flatMap(({ left, right = '', below = [] }) => [
    spread(indent + left, right, style.width),
    ...drawRows(below, `${indent}${style.paint.dim('│')} `, style),
  ]);
}

/** A task's own steps and the tasks inside it, in the order in which they started. */
function levelRows({ id, steps, children }: Level, tree: TreeContext): Row[] {
  const { view, detail, style } = tree;
  const tasks = keepLast(children, detail.doneTasks, (task) => task.status === 'running' || task.status === 'failed');
  const worthShowing = steps.filter(
    (step, index) => isWorthShowing(step, view) && !isRepeatedBy(step, steps[index + 1]),
  );
  const ownSteps = keepLast(worthShowing, detail.steps, staysInView);
  const folded = { left: style.paint.dim(`✓ ${counted(children.length - tasks.length, 'earlier task')}`) };

  const timed = [
    ...(children[0] && tasks.length < children.length ? [{ at: children[0].startedAt, row: folded }] : []),
    ...tasks.map((task) => ({ at: task.startedAt, row: taskRow(task, tree) })),
    ...ownSteps.map((step) => ({ at: step.startedAt, row: stepRow(step, tree) })),
  ].sort((a, b) => elapsed(b.at, a.at));
  return [...timed.map(({ row }) => row), ...questionRows(id, tree), ...waitingRows(children, tree)];
}

function taskRow(task: TaskView, tree: TreeContext): Row {
  const { view, style, detail, now } = tree;
  const open = task.status === 'running' || task.status === 'failed';
  const title = oneLine(taskTitle(view, task) ?? '');
  const parallel = task.parallel === undefined ? '' : style.paint.dim('∥ ');
  const name = (open ? style.paint.bold : String)(oneLine(task.name));
  const time = timeColumn(task.startedAt, task.endedAt ?? now, style);
  return {
    left: `${taskMark(task, style)} ${parallel}${name}  ${title}`.trimEnd(),
    right: showsSteps(task, view) ? time : `${taskOutcome(task, style)} ${time}`,
    below: open || detail.nested ? levelRows({ ...task, steps: showsSteps(task, view) ? task.steps : [] }, tree) : [],
  };
}

function stepRow(step: StepView, { style, now, spinner, activity }: TreeContext): Row {
  const saying = step.status === 'running' ? oneLine(activity?.get(step.key) ?? '') : '';
  const remark = stepOutcome(step, style) || style.paint.dim(saying);
  return {
    left: `${stepMark(step, style, spinner)} ${step.step}  ${remark}`.trimEnd(),
    right: timeColumn(step.startedAt, step.endedAt ?? now, style),
  };
}

/** An approval is no step of the view's until it has been answered. */
function questionRows(task: string | undefined, { view, style: { paint } }: TreeContext): Row[] {
  const question = openQuestion(view);
  if (!question || question.task !== task) return [];
  return [{ left: `${paint.yellow('?')} ${question.step}  ${paint.yellow('waits for an answer')}` }];
}

function waitingRows(siblings: readonly TaskView[], { view, style, detail }: TreeContext): Row[] {
  const last = siblings.at(-1);
  if (!last || view.status === 'complete') return [];

  const { names, count } = waitingAfter(siblings);
  const shown = names.slice(0, detail.waiting).map((name) => {
    const id = last.parent === undefined ? name : `${last.parent}/${name}`;
    return `○ ${oneLine(name)}  ${oneLine(taskTitle(view, { id, name }) ?? '')}`.trimEnd();
  });
  const more = count > shown.length ? [`○ ${count - shown.length} more to do`] : [];
  return [...shown, ...more].map((text) => ({ left: style.paint.dim(text) }));
}

/** A failure that the run has continued past takes one line, and the one that stopped it shows how it came about. */
function showsSteps({ status }: TaskView, view: RunView): boolean {
  return status === 'running' || (status === 'failed' && view.status === 'stopped');
}

/** Quick commands are a pattern's plumbing, and one that fails is often only its way to choose a branch. */
function isWorthShowing({ step, kind, result, startedAt, endedAt }: StepView, view: RunView): boolean {
  if (endedAt === undefined || step === currentHalt(view)?.stop?.step) return true;
  if (kind === 'command') return elapsed(startedAt, endedAt) >= QUICK_MS;
  return kind !== 'decoration' && !result?.reused;
}

/** A merge runs the gate of every task that it brings together, all under one name. */
function isRepeatedBy(step: StepView, next: StepView | undefined): boolean {
  return step.kind === 'gate' && step.status === 'succeeded' && step.step === next?.step;
}

function staysInView({ kind, status }: StepView): boolean {
  return status === 'running' || (kind === 'service' && status === 'succeeded');
}

function keepLast<Item>(items: readonly Item[], count: number, always: (item: Item) => boolean): Item[] {
  const kept = new Set(count === 0 ? [] : items.filter((item) => !always(item)).slice(-count));
  return items.filter((item) => always(item) || kept.has(item));
}

function timeColumn(from: string, to: string, { paint }: Style): string {
  return paint.dim(formatDuration(elapsed(from, to)).padStart(7));
}
