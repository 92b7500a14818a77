import { posix } from 'node:path';
import type { Event } from '../ledger/events.js';
import type { Started } from '../ledger/run-events.js';
import type { ThreadEvent } from '../ledger/thread-events.js';
import { outputsOf, stepsOf } from '../pattern/graph.js';
import { timeOf } from './budget.js';
import { failureHere } from './conclude.js';
import { type Effect, isStep, type ServiceEffect } from './effects.js';
import { insistOnFit } from './fit.js';
import { branch, fork } from './fork.js';
import { invocation } from './invocation.js';
import { iteration, loop } from './iteration.js';
import { merge } from './merge.js';
import { isSupplied, postSession } from './producing.js';
import { root } from './root.js';
import { type Bindings, type Context, type Frame, MAIN_THREAD, type State, type Thread } from './state.js';
import { ENTRY_STACK, isWithin, raiseStop, recordStop, stopping, tipOf, withoutMergeAttempt } from './stopping.js';
import { type Behaviour, type Draft, Turn } from './turn.js';

const BEHAVIOURS: { [Kind in Frame['kind']]: Behaviour<Extract<Frame, { kind: Kind }>> } = {
  root,
  invocation,
  postSession,
  loop,
  iteration,
  fork,
  branch,
  merge,
  stopping,
};

/** Far more moves than the largest pattern needs to get from one effect to the next. */
const MOST_MOVES = 200_000;

export function begin(context: Context, started: Started): State {
  const main: Thread = {
    id: MAIN_THREAD,
    workspace: MAIN_THREAD,
    serial: 0,
    head: started.base,
    stack: ENTRY_STACK,
    checkpoint: ENTRY_STACK,
    producers: {},
    sessions: {},
  };
  const shared = suppliedOutputs(context, started);
  const draft: Draft = {
    started,
    status: 'running',
    threads: { [MAIN_THREAD]: main },
    shared,
    tip: started.base,
    failedTasks: 0,
    abandoned: [],
  };
  return settle(context, draft, [MAIN_THREAD]);
}

/** The engine: a pure function from a state and an event to the next state, which holds the effects now wanted. */
export function advance(context: Context, state: State, event: Event): State {
  insistOnFit(state, event);
  const draft: Draft = { ...state, threads: { ...state.threads } };
  if ('thread' in event) return settle(context, draft, deliver(context, draft, event));

  switch (event.type) {
    case 'stopped':
      recordStop(draft, event.stop);
      return settle(context, draft, []);
    case 'resumed':
      return state.status === 'stopped'
        ? settle(context, { ...draft, status: 'running' }, Object.keys(draft.threads))
        : state;
    case 'integrated':
      integrate(draft, event.commit);
      return settle(context, draft, draft.status === 'running' && draft.stopping === undefined ? [MAIN_THREAD] : []);
    case 'completed':
      return { ...state, status: 'complete' };
    case 'started':
    case 'opened':
    case 'paused':
    case 'branch-moved':
    case 'ci':
    case 'decorated':
    case 'noted':
    case 'pull-request':
    case 'warned':
    case 'ignored-files':
      return state;
  }
}

/** What the run waits for: at most one effect for each thread. */
export function pendingEffects(state: State): Effect[] {
  return activeThreads(state).flatMap(({ effect }) => effect ?? []);
}

/** The services that should be alive. */
export function liveServices(state: State): ServiceEffect[] {
  return activeThreads(state).flatMap(({ stack }) =>
    stack.flatMap((frame) => (frame.kind === 'invocation' ? frame.services : [])),
  );
}

function activeThreads({ status, threads, stopping: stopper }: State): Thread[] {
  if (status !== 'running') return [];
  return Object.values(threads).filter(({ id }) => stopper === undefined || isWithin(id, stopper));
}

/** Hands an event to the frame that asked for it, and gives the threads that can now move. */
function deliver(context: Context, draft: Draft, event: ThreadEvent): string[] {
  const thread = draft.threads[event.thread];
  if (thread?.used && event.type === 'step-started')
    draft.threads[thread.id] = { ...thread, stepStartedAt: timeOf(event) };
  if (!thread || event.type === 'step-started' || event.type === 'step-interrupted') return [];

  if (event.type === 'service-exited') {
    const effect = thread.effect && isStep(thread.effect) ? undefined : thread.effect;
    draft.threads[thread.id] = { ...thread, effect, lostService: { key: event.service, reason: event.reason } };
    return [thread.id];
  }

  const woken: string[] = [];
  const turn = new Turn(context, draft, thread.id, woken);
  turn.answered = thread.effect;
  turn.thread.effect = undefined;
  if (event.type === 'plan-change-undone') turn.thread.head = event.commit ?? thread.head;
  behaviourOf(turn.top).receive?.(turn, turn.top, event);
  play(turn);
  return woken;
}

function settle(context: Context, draft: Draft, woken: string[]): State {
  // Turns add to the list as it is walked.
  for (const id of woken) {
    if (id in draft.threads) play(new Turn(context, draft, id, woken));
  }

  return { ...draft, tip: tipOf(draft) };
}

function play(turn: Turn): void {
  for (let moves = 0; !turn.over && !turn.thread.effect; moves++) {
    const { top, result } = turn;
    turn.result = undefined;
    if (result) behaviourOf(top).resume?.(turn, top, result);
    else if (moves < MOST_MOVES) behaviourOf(top).proceed(turn, top);
    else stopSpinning(turn);
  }
}

function stopSpinning(turn: Turn): void {
  const { step, reason, task } = failureHere(turn, 'The pattern goes round and round without running a step.');
  raiseStop(turn, { kind: 'failure', step, note: reason, task }, turn.thread.checkpoint);
}

function behaviourOf(frame: Frame): Behaviour<Frame> {
  return BEHAVIOURS[frame.kind];
}

/** People's commits change the tree, so a merge that was under way, or had been passed, is made again. */
function integrate(draft: Draft, commit: string): void {
  const main = draft.threads[MAIN_THREAD]!;
  const stack =
    main.effect?.type === 'complete' ? [{ kind: 'root', phase: 'merge' } as const] : withoutMergeAttempt(main)?.stack;
  draft.threads[MAIN_THREAD] = { ...main, head: commit, ...(stack && { stack, effect: undefined }) };
  draft.tip = commit;
}

function suppliedOutputs({ main }: Context, { supplied }: Started): Bindings {
  const outputs = stepsOf(main).flatMap(outputsOf);
  return Object.fromEntries(
    outputs.flatMap((output) => {
      const path = posix.normalize(output.path).replace(/\/$/, '');
      return isSupplied(supplied, output, path) ? [[output.name, { path }]] : [];
    }),
  );
}
