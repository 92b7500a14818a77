import { edgesOf, outputsOf, stepsOf } from '../../pattern/graph.js';
import type { Program, Step } from '../../pattern/program.js';
import { suggest } from '../../pattern/spelling.js';
import type { KeyPath } from '../../pattern/toml/lines.js';
import type { Complain } from '../../pattern/toml/validate.js';
import type { Expectation, Script } from './script.js';
import { ABSENT, ANY_STEPS, ENDINGS } from './words.js';

const WORKING_STEPS = new Set(['agent', 'gate', 'command', 'approval', 'service']);

/** A misspelt name would script nothing, and the scenario might pass for the wrong reason. */
export function checkNames(program: Program, part: Script & Partial<Expectation>, complain: Complain): void {
  const steps = stepsOf(program);
  const namesOf = (test: (step: Step) => boolean): string[] => steps.filter(test).flatMap(({ name }) => name ?? []);
  const working = namesOf(({ type }) => WORKING_STEPS.has(type));
  const lists = namesOf((step) => edgesOf(step)[0]?.kind === 'iteration');
  const outputs = new Map(steps.flatMap(outputsOf).map((output) => [output.name, output]));
  const parameters = program.patterns[program.header.entry]!.parameters.map(({ name }) => name);

  function expect(word: string, valid: readonly string[], what: string, path: KeyPath): void {
    if (!valid.includes(word)) complain(path, `"${word}" is not ${what}.${suggest(word, valid)}`);
  }
  function expectKeys(key: 'parameters' | 'outcomes' | 'outputs' | 'tasks', valid: string[], what: string): void {
    for (const name of Object.keys(part[key])) expect(name, valid, what, [key, name]);
  }

  const aWorkingStep = 'an agent, gate, command, approval or service step';
  expectKeys('parameters', parameters, 'a parameter of the entry pattern');
  expectKeys('outcomes', working, aWorkingStep);
  expectKeys('outputs', [...outputs.keys()], 'an output');
  expectKeys('tasks', lists, 'a step with a list');

  for (const [name, answers] of Object.entries(part.outputs)) {
    const values = outputs.get(name)?.values;
    for (const answer of values ? answers : [])
      expect(answer, [...values!, ABSENT], `a value of "${name}"`, ['outputs', name]);
  }
  part.steps?.forEach((name, index) => expect(name, [...working, ANY_STEPS], aWorkingStep, ['steps', index]));
  part.never?.forEach((name, index) => expect(name, working, aWorkingStep, ['never', index]));

  const stops = stepsOf(withNamedStops(program)).flatMap(({ type, name }) => (type === 'stop' ? name! : []));
  const budgeted = namesOf((step) => 'budget' in step && step.budget !== undefined);
  if (part.ends !== undefined) expect(part.ends, [...ENDINGS, ...stops, ...budgeted], 'an ending or a stop', ['ends']);
}

/** A stop with no name of its own goes by its pattern's, which the engine then reports as the stop's step. */
export function withNamedStops(program: Program): Program {
  const patterns = Object.values(program.patterns).map((pattern) => ({
    ...pattern,
    steps: pattern.steps.map((step) => (step.type === 'stop' ? { ...step, name: step.name ?? pattern.name } : step)),
  }));
  return { ...program, patterns: Object.fromEntries(patterns.map((pattern) => [pattern.name, pattern])) };
}
