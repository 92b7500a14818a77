import type { StepEnded } from '../ledger/thread-events.js';
import { routeForFailure } from '../pattern/arms.js';
import type { NamedStep, Output, Step } from '../pattern/program.js';
import type { Effect } from './effects.js';
import { currentStep, own, stepsAhead, type Unresolved } from './scope.js';
import type { Bindings, Cursor, Failure, Invocation, StepRecord } from './state.js';
import type { Turn } from './turn.js';

interface Conclusion {
  readonly outputs?: Bindings;
  readonly failure?: Failure;
  readonly record?: Partial<StepRecord>;
}

/** Ends the step at the cursor of the invocation on top, and moves on to whatever its outcome leads to. */
export function concludeStep(turn: Turn, { outputs, failure, record }: Conclusion): void {
  const open = turn.top as Invocation;
  const [step, ...following] = stepsAhead(turn.context, open) as [NamedStep, ...Step[]];
  const { head } = turn.thread;
  const outcome = failure ? 'failed' : 'succeeded';
  const concluded: Invocation = {
    ...open,
    outputs: { ...open.outputs, ...outputs },
    steps: {
      ...open.steps,
      [step.name]: { before: head, ...own(open.steps, step.name), ...record, after: head, outcome },
    },
  };

  const distance = failure ? routeForFailure(step, following) : 0;
  if (distance === undefined) endInvocation(turn, concluded, failure);
  else turn.replace(skip(concluded, distance + 1));
}

/** Binds what a producing step wrote, and concludes it. */
export function concludeProducingStep(turn: Turn, ended: StepEnded): void {
  const step = currentStep<NamedStep>(turn.context, turn.top as Invocation);
  const declared: readonly Output[] = 'outputs' in step ? step.outputs : [];
  const outputs: Record<string, Bindings[string]> = {};

  for (const { name, scope } of declared) {
    const kept = scope === 'run' ? own(turn.draft.shared, name) : undefined;
    const produced = own(ended.outputs ?? {}, name) ?? kept ?? null;
    if (scope === 'run') turn.draft.shared = { ...turn.draft.shared, [name]: produced };
    else outputs[name] = produced;
    if (!produced || produced.value !== undefined)
      turn.thread.producers = { ...turn.thread.producers, [name]: turn.thread.stack };
  }
  concludeStep(turn, {
    outputs,
    failure: ended.outcome === 'failed' ? failureHere(turn, ended.reason ?? 'It failed.') : undefined,
    record: { evidence: evidenceOf(turn.answered, ended) },
  });
}

function evidenceOf(effect: Effect | undefined, { excerpt, reason }: StepEnded): string | undefined {
  if (effect?.type !== 'gate' && effect?.type !== 'command') return undefined;
  if (effect.type === 'command' && effect.builtin) return reason ?? '';
  const command = effect.type === 'gate' ? effect.command : effect.run.trim();
  return [`$ ${command}`, excerpt?.trimEnd(), reason ?? 'It exited with code 0.'].filter(Boolean).join('\n');
}

export function endInvocation(turn: Turn, invocation: Invocation, failure?: Failure): void {
  turn.finish({ outputs: { ...invocation.carried, ...invocation.outputs }, failure });
}

/** A failure of the innermost open step, which a resume runs again. */
export function failureHere(turn: Turn, reason: string): Failure {
  const { stack, lastStep = '' } = turn.thread;
  const invocation = stack.findLast((frame) => frame.kind === 'invocation');
  const step = invocation && currentStep(turn.context, invocation)?.name;
  return { step: step ?? lastStep, reason, task: invocation?.taskScope.taskId, rewind: stack };
}

/** Where an output is absent, running its user again would change nothing, so a resume runs its producer. */
export function failureOfReference(turn: Turn, { message, absentOutput }: Unresolved): Failure {
  const failure = failureHere(turn, message);
  const rewind = absentOutput === undefined ? undefined : own(turn.thread.producers, absentOutput);
  if (!rewind) return failure;
  return { ...failure, step: currentStep<NamedStep>(turn.context, rewind.at(-1) as Invocation).name, rewind };
}

export function skip(invocation: Invocation, steps: number): Invocation {
  const { pattern, index } = invocation.cursors.at(-1)!;
  return withCursor(invocation, { pattern, index: index + steps });
}

export function withCursor(invocation: Invocation, cursor: Cursor): Invocation {
  return { ...invocation, cursors: invocation.cursors.with(-1, cursor) };
}
