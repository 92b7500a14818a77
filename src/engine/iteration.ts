import { posix } from 'node:path';
import type { TaskStarted } from '../ledger/thread-events.js';
import type { Arguments, ForStep } from '../pattern/program.js';
import { concludeStep, failureHere } from './conclude.js';
import { currentStep, invoke, Scope, Unresolved } from './scope.js';
import type { Fork, Invocation, Iteration, Loop, TaskScope } from './state.js';
import type { Behaviour, Turn } from './turn.js';

/**
 * A `for` step: one iteration after another, until its directory has no file left that is not done.
 * Tasks that are ready together are branches, and are merged and gated before the next are looked for.
 */
export const loop: Behaviour<Loop> = {
  proceed(turn, { directory, done, jobs }) {
    const { taskId, directories } = callerOf(turn).taskScope;
    turn.request({ type: 'next-task', parent: taskId, directories, pick: { directory, done, jobs } });
  },

  receive(turn, frame, event) {
    if (event.type === 'list-failed') return turn.finish({ outputs: {}, failure: failureHere(turn, event.reason) });
    if (event.type === 'branches-opened') {
      const { directory, done } = frame;
      turn.replace({ ...frame, done: [...done, ...event.files] });
      return turn.push(newFork(turn, directory, event.limit, event.files));
    }
    if (event.type !== 'task-started') {
      turn.pop();
      concludeStep(turn, {});
      return turn.markCheckpoint();
    }

    const caller = callerOf(turn);
    const { name, body, parameters } = currentStep<ForStep>(turn.context, caller);
    const opening = { step: name, caller, body, parameters, directory: frame.directory, onFailure: 'failed' } as const;
    const rewind = turn.thread.stack;
    turn.replace({ ...frame, done: [...frame.done, posix.basename(event.file!.path)] });
    openIteration(turn, event, { ...opening, rewind });
  },

  resume(turn, _frame, { failure }) {
    if (!failure) return;
    if (currentStep<ForStep>(turn.context, callerOf(turn)).fail === 'continue') turn.draft.failedTasks++;
    else turn.finish({ outputs: {}, failure });
  },
};

/** One task or branch: its body, then the record of how that ended. */
export const iteration: Behaviour<Iteration> = {
  proceed(turn, { id, onFailure, result }) {
    const failure = result?.failure;
    const reason = failure && `${failure.step}: ${failure.reason}`;
    turn.request({ type: 'end-task', id, status: failure ? onFailure : 'done', reason });
  },

  receive(turn, { result }) {
    turn.finish(result!);
  },

  resume(turn, frame, result) {
    turn.replace({ ...frame, result });
  },
};

export function newFork(turn: Turn, directory: string | undefined, limit: number, files?: readonly string[]): Fork {
  return {
    kind: 'fork',
    phase: 'open',
    id: turn.freshId(),
    base: turn.thread.head,
    directory,
    limit,
    files,
    branches: [],
  };
}

interface Opening {
  readonly step: string;
  readonly caller: Invocation;
  readonly body: string;
  readonly parameters: Arguments;
  /** The directory that the task came from. */
  readonly directory?: string;
  readonly onFailure: Iteration['onFailure'];
  /** The stack from which the task's file is read again. */
  readonly rewind: Turn['thread']['stack'];
}

export function openIteration(turn: Turn, task: TaskStarted, opening: Opening): void {
  const { step, caller, body, parameters, onFailure, rewind } = opening;
  const frame: Iteration = { kind: 'iteration', id: task.id, onFailure };
  const taskScope = scopeOf(task, opening, turn.thread.head);
  if (task.file) turn.thread.redGate = undefined;

  try {
    if (task.file?.problem) throw new Unresolved(task.file.problem);
    const values = new Scope(turn.context, turn.draft, { ...caller, taskScope }).renderEach(parameters);
    turn.push(frame, invoke(turn.context, caller.program, body, values, taskScope));
    turn.markCheckpoint();
  } catch (error) {
    if (!(error instanceof Unresolved)) throw error;
    turn.push({ ...frame, result: { outputs: {}, failure: { step, reason: error.message, task: task.id, rewind } } });
  }
}

function scopeOf(task: TaskStarted, { caller: { taskScope: outer }, directory }: Opening, head: string): TaskScope {
  const taskScope = { ...outer, taskId: task.id, directories: [task.directory, ...outer.directories] };
  if (!task.file || directory === undefined) return taskScope;

  const planDirectories = [...outer.planDirectories, directory];
  return { ...taskScope, task: task.file, planDirectories, iterationStart: head, attemptStart: head };
}

function callerOf(turn: Turn): Invocation {
  return turn.thread.stack.at(-2) as Invocation;
}
