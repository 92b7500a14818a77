import type { Stop } from '../ledger/run-events.js';
import type { AgentStep } from '../pattern/program.js';
import { currentStep, invoke, outermostScope } from './scope.js';
import { type Invocation, MAIN_THREAD, type Stack, type Stopping, type Thread } from './state.js';
import type { Behaviour, Draft, Turn } from './turn.js';

export const ENTRY_STACK: Stack = [{ kind: 'root', phase: 'enter' }];

/**
 * Puts the thread back where a resume continues from, and starts the thread that brings the run to its stop.
 * The other threads stay as they are, so a resume finds each where it was.
 */
export function raiseStop(turn: Turn, raised: Stop, rewind: Stack): void {
  const { draft, thread } = turn;
  turn.over = true;
  if (draft.stopping !== undefined && isWithin(thread.id, draft.stopping)) return abandonHook(turn, draft.stopping);

  const { stack } = thread;
  const id = turn.freshId();
  const unmerged = withoutMergeAttempt(thread);
  const stop: Stop = unmerged && raised.kind === 'authored' ? { ...raised, kind: 'merge', resume: undefined } : raised;
  Object.assign(thread, unmerged ?? { stack: outsideHandlers(rewind) }, { effect: undefined });
  if (draft.stopping !== undefined || draft.status !== 'running') return;

  const hook = stop.kind === 'failure' || stop.kind === 'integrity' ? turn.context.main.header.onStop : undefined;
  const head = tipOf(draft);
  draft.stopping = id;
  turn.spawn({
    id,
    workspace: MAIN_THREAD,
    head,
    stack: [{ kind: 'stopping', stop, undo: unreviewedChanges(turn, stack), hook }],
  });
}

export const stopping: Behaviour<Stopping> = {
  proceed(turn, frame) {
    const [undo] = frame.undo;
    if (undo) return turn.request({ type: 'undo-plan-change', ...undo });
    if (frame.hook === undefined) return turn.request({ type: 'stop', stop: frame.stop });

    turn.replace({ ...frame, hook: undefined });
    turn.push(
      invoke(turn.context, 'main', frame.hook, {}, { ...outermostScope(turn.draft.started.base), stop: frame.stop }),
    );
  },

  receive(turn, frame) {
    turn.replace({ ...frame, undo: frame.undo.slice(1) });
  },
};

/** The stop is on record, whether the engine raised it or an operator did. */
export function recordStop(draft: Draft, stop: Stop): void {
  const main = draft.threads[MAIN_THREAD]!;
  if (draft.stopping !== undefined) {
    draft.threads[MAIN_THREAD] = { ...main, head: draft.threads[draft.stopping]!.head };
    dropThreads(draft, (id) => isWithin(id, draft.stopping!));
  }
  if (stop.resume === 'entry') {
    dropThreads(draft, (id) => id !== MAIN_THREAD);
    draft.threads[MAIN_THREAD] = { ...draft.threads[MAIN_THREAD]!, stack: ENTRY_STACK, effect: undefined };
  }
  draft.stopping = undefined;
  draft.status = 'stopped';
}

/** Where the run branch belongs: never at a merge that has not passed, or at a commit that waits for its message. */
export function tipOf({ threads, stopping: stopper, tip }: Draft): string {
  const thread = threads[stopper ?? MAIN_THREAD]!;
  return withoutMergeAttempt(thread)?.head ?? (thread.effect?.type === 'reword' ? tip : thread.head);
}

export function isWithin(id: string, ancestor: string): boolean {
  return id === ancestor || id.startsWith(`${ancestor}.`);
}

/** The thread as it was before the merge that it is in, if it is in one. */
export function withoutMergeAttempt({ stack, head }: Thread): Pick<Thread, 'stack' | 'head'> | undefined {
  const depth = stack.findIndex(({ kind }) => kind === 'merge');
  const frame = stack[depth];
  if (frame?.kind !== 'merge') return undefined;
  return { stack: [...stack.slice(0, depth), { ...frame, attempt: undefined }], head: frame.attempt?.ours ?? head };
}

/** Whatever happens in the hook, the stop that is recorded is the one that started it. */
function abandonHook(turn: Turn, id: string): void {
  const thread = turn.draft.threads[id]!;
  dropThreads(turn.draft, (each) => isWithin(each, id));
  turn.draft.threads[id] = { ...thread, stack: thread.stack.slice(0, 1), effect: undefined };
  turn.woken.push(id);
}

/** A plan change is undone when its handler stops, so it is the session that made the change that runs again. */
function outsideHandlers(stack: Stack): Stack {
  const depth = stack.findIndex(({ kind }) => kind === 'postSession');
  return depth === -1 ? stack : stack.slice(0, depth);
}

function unreviewedChanges(turn: Turn, stack: Stack): Stopping['undo'] {
  return stack.toReversed().flatMap((frame, index, outward) => {
    if (frame.kind !== 'postSession' || !frame.ended.planChange) return [];
    const step = currentStep<AgentStep>(turn.context, outward[index + 1] as Invocation);
    return [{ step: step.name, change: frame.ended.planChange }];
  });
}

function dropThreads(draft: Draft, isDropped: (id: string) => boolean): void {
  draft.abandoned = [...draft.abandoned, ...Object.keys(draft.threads).filter(isDropped)];
  draft.threads = Object.fromEntries(Object.entries(draft.threads).filter(([id]) => !isDropped(id)));
}
