import { isDeepStrictEqual } from 'node:util';
import { armsOf, isIf, subjectOf } from '../arms.js';
import { edgesOf, outputsOf, reachablePatterns } from '../graph.js';
import type { LoadedProgram } from '../load.js';
import type { AgentStep, Budget, NamedStep, Program, Step } from '../program.js';
import { brakesOf, isReviewer, type Loosening, reachableSteps } from './brakes.js';
import { loosenedParameters } from './parameters.js';
import { loosenedPaths } from './paths.js';

type Reason = string | false | undefined;

/**
 * What the new version removes or loosens. No program can tell a stricter command from a looser one,
 * so any change to what a brake runs, or to where its answer leads, counts.
 */
export function loosenings(old: LoadedProgram, updated: LoadedProgram): Loosening[] {
  const [before, after] = [old.program, updated.program];
  const successors = new Map(reachableSteps(after).map((step) => [step.name, step]));
  const brakes = new Set<Step>(brakesOf(before));

  const ofSteps = reachableSteps(before).flatMap((step) => {
    if (isIf(step) || step.type === 'stop') return [];
    const successor = successors.get(step.name);
    const now = successor?.type === step.type ? successor : undefined;
    const reasons = [
      ...(brakes.has(step) ? brakeChanges(step, now) : []),
      brakes.has(step) && now && routesOf(before, step) !== routesOf(after, now) && 'its answer leads somewhere else',
      ...(step.type === 'agent' ? restraintChanges(step, now as AgentStep | undefined) : []),
      'fail' in step &&
        step.fail === 'stop' &&
        now &&
        'fail' in now &&
        now.fail !== 'stop' &&
        'it continues past failed tasks',
      budgetOf(step) && !isDeepStrictEqual(budgetOf(step), budgetOf(now)) && 'its budget changes',
    ];
    return reasons.flatMap((reason) => (reason ? { name: step.name, reason } : []));
  });

  return [
    ...ofSteps,
    ...lostStops(before, after),
    ...loosenedParameters(before, after),
    ...(before.header.merge === after.header.merge
      ? []
      : [{ name: 'merge', reason: 'another pattern repairs merges' }]),
    ...(hasSameShape(before, after) ? [] : loosenedPaths(old, updated)),
  ];
}

/** The same steps in the same order, with the same routes between them. */
export function hasSameShape(a: Program, b: Program): boolean {
  const shapeOf = (program: Program): unknown =>
    reachablePatterns(program).map(({ name, steps }) => [
      name,
      steps.map((step) => [step.type, step.name, edgesOf(step), isIf(step) ? step : 'restore' in step && step.restore]),
    ]);
  return isDeepStrictEqual(shapeOf(a), shapeOf(b));
}

function budgetOf(step: Step | undefined): Budget | undefined {
  return step && 'budget' in step ? step.budget : undefined;
}

function brakeChanges(was: NamedStep, now: Step | undefined): Reason[] {
  if (!now) return [`the ${isReviewer(was) ? 'reviewer' : was.type} is removed`];

  const differs = (...keys: string[]): boolean =>
    keys.some((key) => !isDeepStrictEqual(Reflect.get(was, key), Reflect.get(now, key)));
  const answers = new Map(outputsOf(now).map((output) => [output.name, output]));

  return [
    differs('command', 'run', 'builtin') && 'its command changes',
    differs('prompt', 'inputs', 'diff') && 'it is given other instructions or evidence',
    isReviewer(was) && !isReviewer(now) && 'it is no longer a review',
    was.type === 'command' && was.judges && differs('judges') && 'it no longer judges the tree',
    ...outputsOf(was).map(({ name, values, required, schema }): Reason => {
      if (schema && !isDeepStrictEqual(schema, answers.get(name)?.schema)) return `the schema of ${name} changes`;
      if (!isDeepStrictEqual(values, answers.get(name)?.values)) return `the values of ${name} change`;
      return required && !answers.get(name)?.required && `${name} is no longer required`;
    }),
  ];
}

function restraintChanges(was: AgentStep, now: AgentStep | undefined): Reason[] {
  if (!now) return [(was.readOnly || was.protected.length > 0) && 'a step with read_only or protected is removed'];
  return [
    was.readOnly && !now.readOnly && 'it is no longer read_only',
    was.onPlanChange !== undefined &&
      was.onPlanChange !== now.onPlanChange &&
      'its on_plan_change handler is taken away',
    ...was.protected.map((path) => !now.protected.includes(path) && `${path} is no longer protected`),
  ];
}

function routesOf(program: Program, step: Step): string {
  const subjects = [step, ...outputsOf(step)].map(({ name }) => name);
  const tests = reachableSteps(program)
    .filter(isIf)
    .filter((test) => subjects.includes(subjectOf(test)));
  return tests
    .flatMap((test) => armsOf(program, test).map(({ label, target }) => `${label} ${target}`))
    .sort()
    .join();
}

function lostStops(before: Program, after: Program): Loosening[] {
  const stops = (steps: readonly Step[] = []): boolean => steps.some(({ type }) => type === 'stop');
  return reachablePatterns(before)
    .filter(({ name, steps }) => stops(steps) && name in after.patterns && !stops(after.patterns[name]?.steps))
    .map(({ name }) => ({ name, reason: 'it no longer stops the run' }));
}
