import type { PauseReason } from './run-events.js';
import type { Halt, RunView, Spend, StepView, TaskView } from './run-view.js';
import { currentHalt } from './view.js';

const BRIEF_HEADING = /^# +(.{1,120})/;

export function runTitle({ about, started }: RunView): string {
  return about.title || started.source?.title || started.plan;
}

/** The title that `write-about` gave the task, or else the heading that its brief begins with. */
export function taskTitle({ about }: RunView, task: Pick<TaskView, 'id' | 'name' | 'file'>): string | undefined {
  const key = [task.id, task.name].find((candidate) => Object.hasOwn(about.tasks, candidate));
  return key === undefined ? BRIEF_HEADING.exec(task.file?.prompt ?? '')?.[1] : about.tasks[key]?.title;
}

/** A gate, or a command that judges as a gate does. */
export function isGate(step: StepView): boolean {
  return step.kind === 'gate' || step.kind === 'check';
}

export function gateColour(gate: StepView): 'green' | 'red' {
  return gate.status === 'succeeded' ? 'green' : 'red';
}

/** The last of the task's own gates that reached an outcome. */
export function latestGate(task: TaskView): StepView | undefined {
  return task.steps.findLast((step) => isGate(step) && step.result);
}

/** The last of the task's own reviews that gave a verdict. */
export function latestReview(task: TaskView): StepView | undefined {
  return task.steps.findLast((step) => step.result?.verdict);
}

/** The boundary at which the task ended or, while it runs, the last one that it made. */
export function latestCommit(task: TaskView): string | undefined {
  return task.commit ?? task.steps.findLast((step) => step.result?.commit)?.head;
}

/** The tasks that wait after the last of these siblings: the first few names, and how many there are. */
export function waitingAfter(siblings: readonly TaskView[]): { names: string[]; count: number } {
  const { names = [], count = 0 } = siblings.at(-1)?.upcoming ?? {};
  // Parallel branches that start together are recorded in any order.
  const running = new Set(siblings.filter(({ status }) => status === 'running').map(({ name }) => name));
  const waiting = names.map((name) => name.replace(/\.[^.]+$/, '')).filter((name) => !running.has(name));
  return { names: waiting, count: count - (names.length - waiting.length) };
}

export function failedTasks(view: RunView): TaskView[] {
  return [...view.tasks.values()].filter((task) => task.status === 'failed');
}

/** What counts against the budgets. */
export function budgetedSpend({ spent, spentBefore }: RunView): Spend {
  return {
    sessions: spent.sessions - spentBefore.sessions,
    costUsd: spent.costUsd === undefined ? undefined : spent.costUsd - (spentBefore.costUsd ?? 0),
  };
}

const HANDOVERS: readonly PauseReason[] = ['gate', 'matrix', 'deadline'];

/** A pause from which the workflow continues by itself. */
export function isHandover({ pause }: Halt): boolean {
  return pause !== undefined && HANDOVERS.includes(pause.reason);
}

/** The stop or pause in force, if nothing will continue without a person. */
export function haltForPerson(view: RunView): Halt | undefined {
  const halt = currentHalt(view);
  return halt && !isHandover(halt) ? halt : undefined;
}

/** A workflow began the run, so it lives on GitHub. */
export function isFromGitHub(view: RunView): boolean {
  return view.origin.trigger !== undefined;
}

/** The repository's workflow that has still to judge the run's head. A run with nothing to propose owes it nothing. */
export function ciOwed({ origin, ci, steps }: RunView): string | undefined {
  const hasWork = origin.revises !== undefined || steps.some(({ result }) => result?.commit);
  const isJudged = ci?.state === 'green' || ci?.state === 'red';
  return origin.foreign || !hasWork || isJudged ? undefined : (origin.ciWorkflow ?? undefined);
}
