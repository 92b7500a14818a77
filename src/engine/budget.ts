import type { Event } from '../ledger/events.js';
import type { StepEnded } from '../ledger/thread-events.js';
import type { Budget } from '../pattern/program.js';
import { AMOUNT } from '../pattern/schema/words.js';
import { counted } from '../text/format.js';
import type { Effect } from './effects.js';
import { currentStep, own, type Scope, Unresolved } from './scope.js';
import type { Invocation, Thread, Usage } from './state.js';
import { raiseStop } from './stopping.js';
import type { Turn } from './turn.js';

// Each thread counts for itself, and a branch hands its count in when it ends. A shared count would depend on the
// order of events from different machines, and a ledger must replay the same in any such order.

const NOTHING_USED: Usage = { sessions: 0, minutes: 0 };

/** Begins to count for a step, and gives its limits. */
export function openBudget(turn: Turn, scope: Scope, step: string, budget: Budget): Usage {
  const limitOf = (unit: keyof Budget): number => {
    const text = scope.render(budget[unit] ?? 'unbounded').trim();
    if (!AMOUNT.test(text))
      throw new Unresolved(`The budget's ${unit} must be a number above 0 or "unbounded", not "${text}".`);
    return text === 'unbounded' ? Infinity : Number(text);
  };
  turn.thread.used = { ...turn.thread.used, [step]: NOTHING_USED };
  return { sessions: limitOf('sessions'), minutes: limitOf('minutes') };
}

/** Stops the run if a budget around here is used up. A resume continues at this very step, with as much again. */
export function stopAtBudget(turn: Turn, units: readonly (keyof Usage)[]): boolean {
  const { used, stack } = turn.thread;
  // To stop within a handler or a merge repair would undo the work that it is there to judge.
  if (!used || turn.isAside) return false;

  for (const { step, limits } of openBudgets(turn, turn.thread)) {
    const unit = units.find((each) => (own(used, step) ?? NOTHING_USED)[each] >= limits[each]);
    if (!unit) continue;

    const most = counted(limits[unit], unit === 'sessions' ? 'session' : 'minute');
    const note = `${step} has used its budget of ${most}, and is not finished. Its work so far is kept. Resume to allow as much again.`;
    turn.thread.used = { ...used, [step]: NOTHING_USED };
    raiseStop(turn, { kind: 'authored', step, note, task: (turn.top as Invocation).taskScope.taskId }, stack);
    return true;
  }
  return false;
}

/** Time counts from a step's start to its end, so the wait for a person or for the next job is free. */
export function chargeBudgets(turn: Turn, effect: Effect, ended: StepEnded): void {
  const { used, stepStartedAt } = turn.thread;
  if (!used) return;
  const ms = effect.type === 'approval' ? 0 : timeOf(ended) - (stepStartedAt ?? 0);
  const cost = { sessions: Number(effect.type === 'agent'), minutes: ms / 60_000 };
  turn.thread.used = added(used, () => cost);
}

/** A simulated event has no time. */
export function timeOf(event: Event | StepEnded): number {
  return 'at' in event ? Date.parse(String(event.at)) : 0;
}

/** The parent's count, with what a branch that has ended added to it. */
export function withBranchUsage({ used }: Thread, branch: Thread): Thread['used'] {
  return (
    used &&
    added(used, (step) => {
      const [now, before] = [branch.used?.[step] ?? NOTHING_USED, branch.usedBefore?.[step] ?? NOTHING_USED];
      return { sessions: now.sessions - before.sessions, minutes: now.minutes - before.minutes };
    })
  );
}

function added(used: Readonly<Record<string, Usage>>, more: (step: string) => Usage): Record<string, Usage> {
  return Object.fromEntries(
    Object.entries(used).map(([step, { sessions, minutes }]) => [
      step,
      { sessions: Math.max(0, sessions + more(step).sessions), minutes: Math.max(0, minutes + more(step).minutes) },
    ]),
  );
}

function openBudgets(turn: Turn, { stack, parent }: Thread): { step: string; limits: Usage }[] {
  const here = stack.slice(0, -1).flatMap((frame) => {
    if (frame.kind !== 'invocation') return [];
    const step = currentStep(turn.context, frame)?.name ?? '';
    const limits = own(frame.steps, step)?.budget;
    return limits ? [{ step, limits }] : [];
  });
  return parent === undefined ? here : [...here, ...openBudgets(turn, turn.draft.threads[parent]!)];
}
