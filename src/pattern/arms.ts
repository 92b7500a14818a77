import { stepsOf } from './graph.js';
import type { IfOutcomeStep, IfOutputStep, Outcome, Program, Step } from './program.js';

export type IfStep = IfOutputStep | IfOutcomeStep;

export interface Arm {
  /** As the engine reports it: a value, `then` or `else`. */
  readonly id: string;
  /** When it is taken, for people: a value, `absent`, `red`, `failed` and so on. */
  readonly label: string;
  readonly target: string;
  /** An outcome that the step does not mention, which continues to the next step. */
  readonly isImplicit: boolean;
}

export function isIf(step: Step): step is IfStep {
  return step.type === 'if-output' || step.type === 'if-outcome';
}

export function readsParameter({ patterns }: Program, { output }: IfOutputStep): boolean {
  return Object.values(patterns).some(({ parameters }) => parameters.some(({ name }) => name === output));
}

/** The output, parameter or step that an `if` tests. */
export function subjectOf(step: IfStep): string {
  return step.type === 'if-output' ? step.output : step.step;
}

export function armsOf(program: Program, step: IfStep): Arm[] {
  if (step.type === 'if-output') {
    const arms = Object.entries(step.then).map(([id, target]) => ({
      id,
      label: id || 'empty',
      target,
      isImplicit: false,
    }));
    return step.else === undefined
      ? arms
      : [
          ...arms,
          {
            id: 'else',
            label: readsParameter(program, step) ? 'other' : 'absent',
            target: step.else,
            isImplicit: false,
          },
        ];
  }

  const tested = stepNamed(program, step.step)!;
  const other = step.outcome === 'failed' ? 'succeeded' : 'failed';
  return [
    { id: 'then', label: outcomeWord(tested, step.outcome), target: step.then, isImplicit: false },
    {
      id: 'else',
      label: outcomeWord(tested, other),
      target: step.else ?? 'nothing',
      isImplicit: step.else === undefined,
    },
  ];
}

export function outcomeWord(step: Step, outcome: Outcome): string {
  if (step.type !== 'gate') return outcome;
  return outcome === 'failed' ? 'red' : 'green';
}

/** How many `if` steps lie between a step and the one that has an arm for its failure. Undefined when none has. */
export function routeForFailure(failed: Step, following: readonly Step[]): number | undefined {
  for (const [distance, step] of following.entries()) {
    if (step.type === 'if-output') continue;
    if (step.type !== 'if-outcome') break;
    if (step.step === failed.name && (step.outcome === 'failed' || step.else !== undefined)) return distance;
  }
  return undefined;
}

const namedSteps = new WeakMap<Program, Map<string | undefined, Step>>();

function stepNamed(program: Program, name: string): Step | undefined {
  if (!namedSteps.has(program)) namedSteps.set(program, new Map(stepsOf(program).map((step) => [step.name, step])));
  return namedSteps.get(program)!.get(name);
}
