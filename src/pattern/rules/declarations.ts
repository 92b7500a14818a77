import { posix } from 'node:path';
import type { Draft } from '../draft.js';
import { outputsOf } from '../graph.js';
import type { ApprovalStep, Builtin, Output, Pattern, Step } from '../program.js';
import { referencesIn, wholeReference } from '../reference.js';

/** `constructor` is the one lower-case key that every JavaScript object already has. */
const RESERVED = new Set(['task', 'stop', 'orchestration', 'constructor']);

const ONE_DIRECTORY = { shapes: ['directory'], advice: 'one output, a directory' };

/** What each builtin writes, in order. */
const BUILTIN_OUTPUTS: Readonly<Record<Builtin['name'], { shapes: string[]; advice: string }>> = {
  'stage-plan': ONE_DIRECTORY,
  'list-items': ONE_DIRECTORY,
  'check-order': {
    shapes: ['invalid one several', 'file'],
    advice: 'an output with the values "several", "one" and "invalid", and then a file for the complaint',
  },
  tick: { shapes: [], advice: 'no outputs' },
};

/** Checks what a pattern declares: its parameters, and its steps' outputs. */
export function checkDeclarations(draft: Draft, pattern: Pattern): void {
  checkParameters(draft, pattern);
  for (const step of pattern.steps) {
    checkOutputs(draft, step);
    if (step.type === 'approval') checkAnswer(draft, step);
    if (step.type === 'command' && step.builtin) checkBuiltin(draft, step, step.builtin);
  }
}

function checkParameters(draft: Draft, pattern: Pattern): void {
  const seen = new Set<string>();
  const planSource = pattern.parameters.find(({ declaredPlanSource }) => declaredPlanSource);

  for (const parameter of pattern.parameters) {
    const { name } = parameter;
    const report = (message: string): void => draft.report(parameter, ['name'], message);

    if (RESERVED.has(name)) report(`"${name}" is reserved. Give the parameter another name.`);
    if (seen.has(name)) report(`"${pattern.name}" already has a parameter "${name}". Remove one of them.`);
    if (draft.outputs.has(name)) report(`"${name}" is both a parameter and an output. Rename one of them.`);
    if (parameter.declaredPlanSource && parameter !== planSource) {
      report(`"${planSource?.name}" is already the plan source. Keep declared_plan_source on one parameter.`);
    }
    seen.add(name);
  }
}

function checkOutputs(draft: Draft, step: Step): void {
  const paths = new Set<string>();

  for (const output of outputsOf(step)) {
    const { name, path, values } = output;
    const report = (key: string, message: string): void => draft.report(output, [key], message);
    const fault = pathFault(output);
    const place = `${step.type === 'command' ? 'run' : output.scope}:${posix.normalize(path)}`;

    if (RESERVED.has(name)) report('name', `"${name}" is reserved. Give the output another name.`);
    if (fault) report('path', `The output path "${path}" ${fault}`);
    if (paths.has(place)) report('path', `Two outputs of this step share the path "${path}". Give each its own.`);
    if (values && path.endsWith('/')) report('values', 'A directory cannot have "values". Make the path a file.');
    if (values && new Set(values).size < values.length) report('values', 'List each of the "values" once.');
    if (output.schema && (values || path.endsWith('/')))
      report('schema', 'Only a file without "values" can have a "schema".');
    paths.add(place);
  }
}

function pathFault({ path }: Output): string | undefined {
  if (wholeReference(path)) return undefined;
  if (referencesIn(path).length > 0)
    return 'mixes a reference with other text. Make it one reference, or a plain path.';

  const parts = path.split('/');
  const escapes = path.startsWith('/') || parts.includes('..') || parts.every((part) => part === '' || part === '.');
  if (escapes) return 'is not inside its directory. Use a relative path without "..", such as "state/note.md".';
  return /[\\\p{Cc}]/u.test(path) ? 'holds a backslash or a control character. Separate folders with "/".' : undefined;
}

function checkAnswer(draft: Draft, step: ApprovalStep): void {
  const notes = step.outputs.filter(({ values }) => !values);
  if (step.outputs.length - notes.length !== 1 || notes.length > 1 || notes[0]?.path.endsWith('/')) {
    const message = `An approval needs exactly one output with "values", and may have one file for the person's note.`;
    draft.report(step, ['outputs'], message);
  }
}

function checkBuiltin(draft: Draft, step: Step, { name }: Builtin): void {
  const { shapes, advice } = BUILTIN_OUTPUTS[name];
  const declared = outputsOf(step).map(
    ({ path, values }) => values?.toSorted().join(' ') ?? (path.endsWith('/') ? 'directory' : 'file'),
  );
  if (declared.join() !== shapes.join()) draft.report(step, ['outputs'], `"${name}" takes ${advice}.`);
}
