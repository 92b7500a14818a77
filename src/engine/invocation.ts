import type { CallStep, IfOutcomeStep, IfOutputStep, NamedStep, StopStep } from '../pattern/program.js';
import { openBudget, stopAtBudget } from './budget.js';
import { concludeStep, endInvocation, failureHere, failureOfReference, skip, withCursor } from './conclude.js';
import { adopt, openFork } from './fork.js';
import { endProducingStep, startProducingStep } from './producing.js';
import { currentStep, invoke, own, Scope, stepsAhead, Unresolved } from './scope.js';
import type { Invocation } from './state.js';
import { raiseStop } from './stopping.js';
import type { Behaviour, Turn } from './turn.js';

/** Runs a pattern's steps in order. */
export const invocation: Behaviour<Invocation> = {
  proceed(turn, frame) {
    if (turn.thread.lostService) return failForLostService(turn, turn.thread.lostService);

    const [step] = stepsAhead(turn.context, frame);
    if (!step) return leavePattern(turn, frame);
    const scope = new Scope(turn.context, turn.draft, frame);
    if (step.type === 'if-outcome') return branchOnOutcome(turn, frame, step);
    if (step.type === 'if-output') return branchOnOutput(turn, scope, step);
    if (step.type === 'stop') return stopAsAuthored(turn, scope, step);
    if (step.type === 'agent' && stopAtBudget(turn, ['sessions', 'minutes'])) return;
    // A loop that starts no session can still run out of minutes.
    if (step.type === 'call' && step.recursive && stopAtBudget(turn, ['minutes'])) return;

    try {
      startStep(turn, scope, step);
    } catch (error) {
      if (!(error instanceof Unresolved)) throw error;
      concludeStep(turn, { failure: failureOfReference(turn, error) });
    }
  },

  receive(turn, frame, event) {
    if (event.type === 'step-ended') return endProducingStep(turn, frame, event);
    if (event.type !== 'restored') return;

    turn.thread.head = event.commit;
    if (event.adopted === undefined) turn.replace(withCursor(frame, { ...frame.cursors.at(-1)!, restored: true }));
    else concludeStep(turn, {});
  },

  resume(turn, _frame, result) {
    concludeStep(turn, result);
  },
};

function startStep(turn: Turn, outer: Scope, step: NamedStep): void {
  const { invocation: waiting } = outer;
  if (step.restore && !waiting.cursors.at(-1)!.restored) {
    return turn.request({
      type: 'restore',
      step: step.name,
      task: waiting.taskScope.taskId,
      to: outer.boundary(step.restore),
    });
  }

  // A step that is run again keeps its first `before`, so that a span from there still holds all of its work.
  const earlier = own(waiting.steps, step.name);
  const before = earlier && !earlier.outcome ? earlier.before : turn.thread.head;
  const budget = 'budget' in step && step.budget ? openBudget(turn, outer, step.name, step.budget) : undefined;
  const frame = { ...waiting, steps: { ...waiting.steps, [step.name]: { before, budget } } };
  turn.replace(frame);

  const scope = new Scope(turn.context, turn.draft, frame);
  switch (step.type) {
    case 'call':
      return call(turn, scope, step);
    case 'for': {
      const jobs = step.jobs === undefined ? undefined : scope.count(step.jobs, '"jobs"');
      return turn.push({ kind: 'loop', directory: scope.render(step.directory), done: [], jobs });
    }
    case 'parallel':
      return openFork(turn, scope, step);
    case 'adopt':
      return adopt(turn, scope, step);
    default:
      return startProducingStep(turn, frame, step);
  }
}

function call(turn: Turn, scope: Scope, step: CallStep): void {
  const { program, taskScope, outputs, carried } = scope.invocation;
  const values = scope.renderEach(step.parameters);
  if (!step.recursive) return turn.push(invoke(turn.context, program, step.pattern, values, taskScope));

  // Nothing is left to run in the caller, so the callee takes its frame and a loop needs no more memory as it goes.
  const callee = invoke(turn.context, program, step.pattern, values, { ...taskScope, attemptStart: turn.thread.head });
  turn.replace({ ...callee, carried: { ...carried, ...outputs } });
  turn.markCheckpoint();
}

function branchOnOutcome(turn: Turn, frame: Invocation, step: IfOutcomeStep): void {
  const arm = own(frame.steps, step.step)?.outcome === step.outcome ? 'then' : 'else';
  enterArm(turn, frame, arm, step[arm] ?? 'nothing');
}

function branchOnOutput(turn: Turn, scope: Scope, step: IfOutputStep): void {
  const parameter = own(scope.invocation.parameters, step.output);
  if (parameter) return branchOnParameter(turn, scope.invocation, step, parameter.value);

  const value = own(scope.outputs, step.output)?.value;
  const pattern = value === undefined ? step.else : step.then[value];
  if (pattern !== undefined) return enterArm(turn, scope.invocation, value ?? 'else', pattern);

  const absence = new Unresolved(
    `The output ${step.output} decides what happens next, but it was not written.`,
    step.output,
  );
  endInvocation(turn, scope.invocation, failureOfReference(turn, absence));
}

function branchOnParameter(turn: Turn, frame: Invocation, step: IfOutputStep, value: string): void {
  const pattern = own(step.then, value);
  if (pattern !== undefined) return enterArm(turn, frame, value, pattern);
  if (step.else !== undefined) return enterArm(turn, frame, 'else', step.else);

  const reason = `The parameter ${step.output} is "${value}", but must be one of: ${Object.keys(step.then).join(', ')}.`;
  endInvocation(turn, frame, failureHere(turn, reason));
}

function enterArm(turn: Turn, frame: Invocation, arm: string, pattern: string): void {
  const cursor = frame.cursors.at(-1)!;
  turn.context.onArm?.(cursor.pattern, cursor.index, arm);

  const passed = skip(frame, 1);
  const isLast = currentStep(turn.context, passed) === undefined;
  turn.replace({
    ...frame,
    cursors: [...(isLast ? frame.cursors.slice(0, -1) : passed.cursors), { pattern, index: 0 }],
  });
}

function leavePattern(turn: Turn, frame: Invocation): void {
  if (frame.cursors.length === 1) endInvocation(turn, frame);
  else turn.replace({ ...frame, cursors: frame.cursors.slice(0, -1) });
}

function stopAsAuthored(turn: Turn, scope: Scope, step: StopStep): void {
  const { lastStep = '', checkpoint } = turn.thread;
  const note = scope.renderLeniently(step.note).trim();
  const task = scope.invocation.taskScope.taskId;
  raiseStop(turn, { kind: 'authored', step: step.name ?? lastStep, note, task, resume: step.resume }, checkpoint);
}

function failForLostService(turn: Turn, lost: { key: string; reason: string }): void {
  turn.thread.lostService = undefined;
  const { stack } = turn.thread;
  for (const [depth, frame] of stack.entries()) {
    const service = frame.kind === 'invocation' && frame.services.find(({ key }) => key === lost.key);
    if (!service) continue;

    const failure = { ...failureHere(turn, lost.reason), step: service.step };
    turn.thread.stack = stack.slice(0, depth + 1);
    return endInvocation(turn, frame, failure);
  }
}
