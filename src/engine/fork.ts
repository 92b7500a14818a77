import { posix } from 'node:path';
import type { AdoptStep, ForStep, ParallelStep } from '../pattern/program.js';
import { withBranchUsage } from './budget.js';
import { concludeStep, failureHere } from './conclude.js';
import { newFork, openIteration } from './iteration.js';
import { currentStep, own, type Scope, Unresolved } from './scope.js';
import type { Bindings, Branch, BranchRecord, Fork, Invocation } from './state.js';
import type { Behaviour, Turn } from './turn.js';

export function openFork(turn: Turn, scope: Scope, step: ParallelStep): void {
  const limit = scope.count(step.limit, 'The limit');
  turn.push(newFork(turn, 'directory' in step.over ? scope.render(step.over.directory) : undefined, limit));
}

export function adopt(turn: Turn, scope: Scope, step: AdoptStep): void {
  const choice = scope.render(step.choice).trim();
  const candidates = own(scope.invocation.steps, step.from)?.branches ?? [];
  const chosen = candidates.find(({ name }) => name === choice);
  if (chosen?.status !== 'succeeded') {
    const usable = candidates.filter(({ status }) => status === 'succeeded').map(({ name }) => name);
    const problem = chosen ? 'failed, so it cannot be adopted' : `is no candidate of ${step.from}`;
    throw new Unresolved(
      `"${choice}" ${problem}. Candidates that succeeded: ${usable.join(', ') || 'none'}.`,
      step.choice.match(/\w+/)?.[0],
    );
  }
  turn.request({
    type: 'restore',
    step: step.name,
    task: scope.invocation.taskScope.taskId,
    to: chosen.head,
    adopted: choice,
  });
}

/** A `parallel` step: gives each branch a thread, waits for all of them, and joins them. */
export const fork: Behaviour<Fork> = {
  proceed(turn, frame) {
    const { caller, step } = forkingStep(turn);
    if (frame.phase === 'run') return runBranches(turn, frame);
    if (frame.phase === 'join') return joinNextBranch(turn, frame);

    const { directory, limit, files } = frame;
    if (files) return openBranches(turn, frame, files, limit);
    const { directories } = caller.taskScope;
    turn.request({ type: 'open-branches', step: step.name, directory, directories, limit, runners: step.runners });
  },

  receive(turn, frame, event) {
    if (event.type === 'list-failed') return turn.finish({ outputs: {}, failure: failureHere(turn, event.reason) });
    if (event.type !== 'branches-opened') return turn.replace({ ...frame, phase: 'join' });

    openBranches(turn, frame, event.files, event.limit);
  },

  resume(turn, frame) {
    const merged = nextToMerge(frame);
    turn.replace(withBranch(frame, { ...merged!, merged: true }));
  },
};

export const branch: Behaviour<Branch> = {
  proceed(turn, { caller, pattern, directory, file }) {
    turn.request({
      type: 'next-task',
      parent: caller.taskScope.taskId,
      directories: caller.taskScope.directories,
      parallel: currentStep<ParallelStep>(turn.context, caller).name,
      pick: directory === undefined || file === undefined ? { branch: pattern } : { directory, file },
    });
  },

  receive(turn, { caller, pattern, directory }, event) {
    if (event.type !== 'task-started') return;
    const { name, parameters, join } = asParallel(currentStep<ForStep | ParallelStep>(turn.context, caller));
    const onFailure = join === 'keep' ? 'dropped' : 'failed';
    openIteration(turn, event, {
      step: name,
      caller,
      body: pattern,
      parameters,
      directory,
      onFailure,
      rewind: turn.thread.stack,
    });
  },

  resume(turn, _frame, result) {
    const { id, parent: parentId, head, serial, sessions } = turn.thread;
    const parent = turn.draft.threads[parentId!]!;
    const waiting = parent.stack.at(-1) as Fork;
    const record = waiting.branches.find(({ thread }) => thread === id)!;
    const ended: BranchRecord = { ...record, status: result.failure ? 'failed' : 'succeeded', head, serial, result };

    const stack = parent.stack.with(-1, withBranch(waiting, ended));
    const used = withBranchUsage(parent, turn.thread);
    turn.draft.threads[parent.id] = { ...parent, stack, used, sessions: { ...parent.sessions, ...sessions } };
    delete turn.draft.threads[id];
    turn.woken.push(parent.id);
    turn.over = true;
  },
};

function openBranches(turn: Turn, frame: Fork, files: readonly string[], width: number): void {
  const { over } = forkingStep(turn).step;
  const members =
    'branches' in over
      ? over.branches.map((pattern) => ({ name: pattern, pattern }))
      : files.map((file) => ({ name: posix.parse(file).name, pattern: over.body, file }));
  const branches = members.map((member, index): BranchRecord => {
    return { ...member, thread: `${frame.id}.${index + 1}`, status: 'waiting', head: frame.base, serial: 0 };
  });
  turn.replace({ ...frame, phase: 'run', width, branches });
}

function runBranches(turn: Turn, frame: Fork): void {
  const { caller, step } = forkingStep(turn);
  const running = frame.branches.filter(({ status }) => status === 'running');
  // Branches that have begun are paid for, so a failure lets them end and only keeps new ones from starting.
  const waiting = failedBranch(step, frame) ? [] : frame.branches.filter(({ status }) => status === 'waiting');
  if (running.length === 0 && waiting.length === 0) {
    return turn.request({
      type: 'collect-branches',
      results: resultsOf(frame),
      base: frame.base,
      branches: frame.branches,
    });
  }

  const starting = new Set(waiting.slice(0, (frame.width ?? frame.limit) - running.length));
  for (const { thread: id, pattern, file, head, serial, result } of starting) {
    const stack = result?.failure?.rewind ?? [{ kind: 'branch', caller, pattern, directory: frame.directory, file }];
    turn.spawn({ id, workspace: id, parent: turn.thread.id, head, serial, stack });
  }
  turn.replace({
    ...frame,
    branches: frame.branches.map((each) => (starting.has(each) ? { ...each, status: 'running' } : each)),
  });
  turn.over = true;
}

function joinNextBranch(turn: Turn, frame: Fork): void {
  const { step } = forkingStep(turn);
  const failed = failedBranch(step, frame);
  const next = step.join === 'merge' ? nextToMerge(frame) : undefined;
  if (next) {
    // Only the whole is worth a gate run: a part may well need the parts that are still to come.
    const gated = !failed && !nextToMerge(withBranch(frame, { ...next, merged: true }));
    return turn.push({ kind: 'merge', incoming: { from: next.name, commit: next.head }, gated });
  }

  const failures = frame.branches.filter(({ status }) => status === 'failed');
  if (!failed && step.join !== 'keep') turn.draft.failedTasks += failures.length;
  const retried = frame.branches.map((each): BranchRecord =>
    each.status === 'failed' ? { ...each, status: 'waiting' } : each,
  );
  const rewind = turn.thread.stack.with(-1, { ...frame, phase: 'run', branches: retried });
  const failure = failed?.result?.failure && { ...failed.result.failure, rewind };
  if (frame.files) return turn.finish({ outputs: {}, failure });

  turn.pop();
  concludeStep(turn, {
    outputs:
      frame.directory === undefined
        ? frame.branches.reduce<Bindings>((all, { result }) => ({ ...all, ...result?.outputs }), {})
        : {},
    failure,
    record: { results: resultsOf(frame), branches: step.join === 'keep' ? frame.branches : undefined },
  });
  if (!failure && frame.directory !== undefined) turn.markCheckpoint();
}

function forkingStep(turn: Turn): { caller: Invocation; step: ParallelStep } {
  const caller = turn.thread.stack.findLast((frame) => frame.kind === 'invocation')!;
  return { caller, step: asParallel(currentStep<ForStep | ParallelStep>(turn.context, caller)) };
}

/** A `for` step runs the tasks that are ready together as this step would. */
function asParallel(step: ForStep | ParallelStep): ParallelStep {
  if (step.type === 'parallel') return step;
  return { ...step, type: 'parallel', over: step, limit: step.jobs!, join: 'merge', runners: 'local' };
}

/** The branch whose failure fails the step. */
function failedBranch(step: ParallelStep, { branches }: Fork): BranchRecord | undefined {
  return step.fail === 'stop' ? branches.find(({ status }) => status === 'failed') : undefined;
}

function nextToMerge({ branches, base }: Fork): BranchRecord | undefined {
  return branches.find(({ status, merged, head }) => status === 'succeeded' && !merged && head !== base);
}

function withBranch(frame: Fork, record: BranchRecord): Fork {
  return { ...frame, branches: frame.branches.map((each) => (each.thread === record.thread ? record : each)) };
}

function resultsOf({ id }: Fork): string {
  return `_results/${id}`;
}
