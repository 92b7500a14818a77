import type { Event } from '../ledger/events.js';
import type { StepStarted } from '../ledger/thread-events.js';
import type { Effect, StepEffect } from './effects.js';
import { MAIN_THREAD, type State } from './state.js';

/** The events that may answer each kind of effect. */
const ANSWERS: Readonly<Record<Effect['type'], readonly Event['type'][]>> = {
  agent: ['step-started', 'step-interrupted', 'step-ended'],
  gate: ['step-started', 'step-interrupted', 'step-ended'],
  command: ['step-started', 'step-interrupted', 'step-ended'],
  approval: ['step-started', 'step-interrupted', 'step-ended'],
  service: ['step-started', 'step-interrupted', 'step-ended'],
  reword: ['reworded'],
  restore: ['restored'],
  'undo-plan-change': ['plan-change-undone'],
  'next-task': ['task-started', 'branches-opened', 'list-exhausted', 'list-failed'],
  'end-task': ['task-ended'],
  'open-branches': ['branches-opened', 'list-failed'],
  'collect-branches': ['branches-collected'],
  'derive-merge': ['merge-derived'],
  stop: ['stopped'],
  complete: ['completed'],
};

/** The effect behind each kind of step that the ledger names. */
const EFFECT_OF_STEP: Readonly<Record<StepStarted['kind'], StepEffect['type']>> = {
  agent: 'agent',
  decoration: 'agent',
  gate: 'gate',
  comparison: 'gate',
  check: 'command',
  command: 'command',
  approval: 'approval',
  service: 'service',
};

/** An event that the run was not waiting for. To skip it would have the step that it records paid for again. */
export class UnexpectedEvent extends Error {}

export function insistOnFit(state: State, event: Event): void {
  const thread = addresseeOf(state, event);
  if (thread === undefined) return;

  const found = `"${event.type}"${'key' in event ? ` for ${event.key}` : ''}`;
  if (!Object.hasOwn(state.threads, thread))
    throw new UnexpectedEvent(`It has ${found}, but no branch ${thread} is open.`);

  const { effect } = state.threads[thread]!;
  if (event.type === 'service-exited' || (effect && answers(event, effect))) return;
  const expected = effect ? `${effect.type} ${effect.key}` : 'its branches';
  throw new UnexpectedEvent(`It has ${found}, where the run waits for ${expected}.`);
}

/** The thread that must be waiting for the event. People's decisions and notes for the reader can come at any time. */
function addresseeOf({ stopping = MAIN_THREAD, abandoned }: State, event: Event): string | undefined {
  if ('thread' in event) return abandoned.includes(event.thread) ? undefined : event.thread;
  if (event.type === 'stopped') return event.stop.kind === 'aborted' ? undefined : stopping;
  return event.type === 'completed' ? MAIN_THREAD : undefined;
}

function answers(event: Event, effect: Effect): boolean {
  if (!ANSWERS[effect.type].includes(event.type) || ('key' in event && event.key !== effect.key)) return false;
  return event.type !== 'step-started' || EFFECT_OF_STEP[event.kind] === effect.type;
}
