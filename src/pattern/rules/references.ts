import type { Draft } from '../draft.js';
import { edgesOf } from '../graph.js';
import type { BoundaryReference, Step } from '../program.js';
import { type Reference, referencesIn, substitute, wholeReference } from '../reference.js';
import { suggest } from '../spelling.js';
import { type PlacedTemplate, templatesOf } from '../templates.js';
import type { KeyPath } from '../toml/lines.js';
import type { Scopes } from './scope.js';

const STOP_FIELDS = ['kind', 'step', 'reason'];

/** Keys that never hold prose, so braces in them can only be a misspelt reference. */
const NOT_PROSE = new Set<PropertyKey>(['prompt', 'list', 'protected', 'choice']);

const INVOCATION_RULE = 'A pattern that is called sees only its own parameters, and outputs with scope = "run".';

/** Checks that everything a step mentions can be in scope when it runs. */
export function checkReferences(draft: Draft, scopes: Scopes, step: Step): void {
  const site = { draft, scopes, step };
  for (const template of templatesOf(step)) checkTemplate(site, template);

  if (step.type === 'if-outcome') checkStepMention(site, step.step, ['if']);
  if (step.type === 'adopt') checkStepMention(site, step.from, ['from']);
  if (step.type === 'agent') checkBoundary(site, step.diff, 'diff');
  if ('restore' in step) checkBoundary(site, step.restore, 'restore');
  if (step.type === 'gate') checkShellText(site, step.command);
  if (step.type === 'if-output' && (draft.outputs.has(step.output) || draft.parameters.has(step.output))) {
    const fault = valueFault(site, { name: step.output });
    if (fault) draft.report(step, ['if'], fault);
  }
  checkArmParameters(site);
}

interface Site {
  readonly draft: Draft;
  readonly scopes: Scopes;
  readonly step: Step;
}

function checkTemplate(site: Site, { template, keys }: PlacedTemplate): void {
  const { draft, step } = site;
  for (const reference of referencesIn(template)) {
    // A body's arguments are read for each file in turn, so they see its task.
    if (reference.name === 'task' && keys[0] === 'parameters' && edgesOf(step)[0]?.kind === 'iteration') continue;

    const fault = referenceFault(site, reference);
    if (fault) draft.reportUnknown(reference.name, step, keys, fault);
  }

  const isLone = /^\{\{[^{}]*\}\}$/.test(template) && (keys[0] === 'inputs' || keys[0] === 'parameters');
  if ((isLone || NOT_PROSE.has(keys[0]!)) && substitute(template, () => '').includes('{{')) {
    draft.report(step, keys, `"${template}" is not a reference. Write {{name}}, in lower case with "_" between words.`);
  }

  const listed = keys[0] === 'list' ? draft.outputs.get(wholeReference(template)?.name ?? '') : undefined;
  if (listed && !listed.path.endsWith('/') && !wholeReference(listed.path)) {
    draft.report(step, keys, `"${listed.name}" is a file, and a list is a directory. End the output's path with "/".`);
  }
}

function referenceFault(site: Site, reference: Reference): string | undefined {
  const { draft, scopes, step } = site;
  const { name, field } = reference;

  if (name === 'task') {
    return scopes.sees(step, 'task') ? undefined : '{{task}} is not in scope: no "for" step encloses this one.';
  }
  if (name === 'stop') {
    if (!scopes.sees(step, 'stop')) return '{{stop}} is not in scope: it exists only inside the on_stop pattern.';
    return STOP_FIELDS.includes(field ?? '') ? undefined : 'Write {{stop.kind}}, {{stop.step}} or {{stop.reason}}.';
  }
  if (field === 'results' && draft.steps.has(name)) {
    if (draft.steps.get(name)?.type === 'parallel') return stepFault(site, name);
    return `Only a parallel step has results, and "${name}" is not one.`;
  }
  if (field === 'evidence' && draft.steps.has(name)) {
    if (['gate', 'command'].includes(draft.steps.get(name)!.type)) return stepFault(site, name);
    return `Only a gate or a command has evidence, and "${name}" is neither.`;
  }
  return valueFault(site, reference);
}

function valueFault({ draft, scopes, step }: Site, { name, field }: Reference): string | undefined {
  const output = draft.outputs.get(name);
  const parameters = draft.parameters.get(name);

  if (output) {
    if (!scopes.sees(step, output)) {
      return `The output "${name}" is not in scope: no step before this one can have written it here. ${INVOCATION_RULE}`;
    }
    if (field === 'text' && output.path.endsWith('/')) return `"${name}" is a directory, so it has no text.`;
    if (field !== undefined && field !== 'text') return `An output has no "${field}". Write {{${name}.text}}.`;
  } else if (parameters) {
    if (!parameters.some((parameter) => scopes.sees(step, parameter))) {
      return `The parameter "${name}" is not in scope. ${INVOCATION_RULE} Declare it here, and pass it in.`;
    }
    if (field !== undefined) return `A parameter has no "${field}". Write {{${name}}}.`;
  } else {
    const known = [...draft.parameters.keys(), ...draft.outputs.keys(), 'task'];
    return `Unknown reference {{${name}}}: no parameter or output has that name.${suggest(name, known)}`;
  }
  return undefined;
}

function checkBoundary(site: Site, boundary: BoundaryReference | undefined, key: string): void {
  if (typeof boundary !== 'object') return;
  checkStepMention(site, 'before' in boundary ? boundary.before : boundary.after, [key]);
}

function checkStepMention(site: Site, name: string, keys: KeyPath): void {
  const fault = stepFault(site, name);
  if (fault) site.draft.reportUnknown(name, site.step, keys, fault);
}

function stepFault({ draft, scopes, step }: Site, name: string): string | undefined {
  const mentioned = draft.steps.get(name);
  if (!mentioned) return `Unknown step "${name}".${suggest(name, draft.steps.keys())}`;
  if (mentioned.type === 'stop' || mentioned.type.startsWith('if-')) {
    return `"${name}" only steers the run, so it has no outcome and no boundary. Name a step that does work.`;
  }
  if (scopes.sees(step, mentioned)) return undefined;
  return `The step "${name}" is not in scope. Name one that runs before this one, in the same invocation or its arms.`;
}

function checkShellText({ draft, step }: Site, command: string): void {
  const isOurs = ({ name }: Reference): boolean =>
    name === 'task' || draft.outputs.has(name) || draft.parameters.has(name);
  const mixed = wholeReference(command) ? undefined : referencesIn(command).find(isOurs);
  if (!mixed) return;

  const fix = `Make the reference the whole command, or read "$${mixed.name}" from the environment.`;
  draft.report(step, ['command'], `A reference is never substituted into shell text. ${fix}`);
}

function checkArmParameters({ draft, scopes, step }: Site): void {
  for (const { target, keys } of edgesOf(step).filter(({ kind }) => kind === 'arm')) {
    for (const { name } of draft.patterns.get(target)?.parameters ?? []) {
      if (draft.parameters.get(name)!.some((parameter) => scopes.sees(step, parameter))) continue;
      const fix = 'Route to a pattern that holds a "call" step, which can pass it.';
      draft.report(step, keys, `An arm is passed nothing, so "${target}" would lack its parameter "${name}". ${fix}`);
    }
  }
}
