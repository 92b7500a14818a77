import type { StepEnded } from '../ledger/thread-events.js';
import type { AgentStep, Output, ProducingStep, ServiceStep } from '../pattern/program.js';
import { chargeBudgets } from './budget.js';
import { concludeProducingStep, concludeStep, failureHere } from './conclude.js';
import type { Effect } from './effects.js';
import { requestFor, targetOf } from './requests.js';
import { currentStep, invoke, Scope } from './scope.js';
import type { Invocation, PostSessionFrame } from './state.js';
import { raiseStop } from './stopping.js';
import type { Behaviour, Turn } from './turn.js';

export function startProducingStep(turn: Turn, open: Invocation, step: ProducingStep | ServiceStep): void {
  const declared: readonly Output[] = 'outputs' in step ? step.outputs : [];
  const scope = new Scope(turn.context, turn.draft, open);
  const targets = declared.map((output) => ({ output, target: targetOf(scope, step as ProducingStep, output) }));
  const owed = targets.filter(({ output, target }) => !isSupplied(turn.draft.started.supplied, output, target.path));

  // References resolve first, so that a step can be shown the earlier value of an output that it then replaces.
  const request = requestFor(
    turn,
    scope,
    step,
    owed.map(({ target }) => target),
  );
  let { outputs } = open;
  for (const each of targets) {
    const { output, target } = each;
    const binding = { [output.name]: owed.includes(each) ? null : { path: target.path } };
    if (output.scope === 'run') turn.draft.shared = { ...turn.draft.shared, ...binding };
    else outputs = { ...outputs, ...binding };
  }
  turn.replace({ ...open, outputs });

  const isNeedless = step.type === 'agent' && declared.length > 0 && owed.length === 0;
  if (isNeedless) concludeStep(turn, {});
  else turn.request(request);
}

/** The user's own file stands for a run-scoped output, and no step replaces it. */
export function isSupplied(supplied: readonly string[], output: Output, path: string): boolean {
  if (output.scope !== 'run' || output.values) return false;
  return supplied.some((file) => file === path || file.startsWith(`${path}/`));
}

export function endProducingStep(turn: Turn, open: Invocation, ended: StepEnded): void {
  const effect = turn.answered!;
  if (!noteEnding(turn, effect, ended)) return;

  if (effect.type === 'service' && ended.outcome === 'succeeded') {
    turn.replace({ ...open, services: [...open.services.filter(({ step }) => step !== effect.step), effect] });
  }
  if (effect.type === 'agent') turn.push({ kind: 'postSession', phase: 'reword', key: effect.key, ended });
  else concludeProducingStep(turn, ended);
}

/** Keeps what the thread remembers of any step's end. False when the step has stopped the run. */
export function noteEnding(turn: Turn, effect: Effect, ended: StepEnded): boolean {
  const { thread } = turn;
  const step = 'step' in effect ? effect.step : '';
  thread.lastStep = step;
  chargeBudgets(turn, effect, ended);
  if (ended.violation) {
    const { reason: note, task, rewind } = failureHere(turn, ended.reason ?? '');
    raiseStop(turn, { kind: 'integrity', step, note, task }, rewind);
    return false;
  }

  thread.head = ended.commit ?? thread.head;
  if (effect.type === 'gate') thread.redGate = ended.outcome === 'failed' ? effect.key : undefined;
  if (effect.type === 'agent') thread.sessions = { ...thread.sessions, [step]: effect.key };
  return true;
}

export const postSession: Behaviour<PostSessionFrame> = {
  proceed(turn, frame) {
    const open = turn.thread.stack.at(-2) as Invocation;
    const step = currentStep<AgentStep>(turn.context, open);
    const { draft, planChange, outcome } = frame.ended;

    if (frame.phase === 'reword' && draft) {
      return turn.request({ type: 'reword', step: step.name, task: open.taskScope.taskId }, frame.key);
    }
    if (!planChange || step.onPlanChange === undefined) return conclude(turn, frame.ended);
    if (frame.phase === 'undo' || outcome === 'failed') {
      turn.replace({ ...frame, phase: 'undo' });
      return turn.request({ type: 'undo-plan-change', step: step.name, change: planChange });
    }

    const taskScope = {
      ...open.taskScope,
      supplied: { ...open.taskScope.supplied, PLAN_CHANGE_DIFF: planChange.diff },
    };
    turn.replace({ ...frame, phase: 'review' });
    turn.push(invoke(turn.context, open.program, step.onPlanChange, {}, taskScope));
  },

  receive(turn, frame, event) {
    if (event.type !== 'reworded') return conclude(turn, frame.ended);
    turn.thread.head = event.commit;
    turn.replace({ ...frame, phase: 'review' });
  },

  resume(turn, frame, { failure }) {
    if (!failure) return conclude(turn, frame.ended);
    const reason = `Its change to the plan was undone, because ${failure.step} failed: ${failure.reason}`;
    turn.replace({ ...frame, phase: 'undo', ended: { ...frame.ended, outcome: 'failed', reason } });
  },
};

function conclude(turn: Turn, ended: StepEnded): void {
  turn.pop();
  concludeProducingStep(turn, ended);
}
