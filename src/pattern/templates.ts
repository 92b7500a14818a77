import { outputsOf } from './graph.js';
import type { Step, Template } from './program.js';
import { wholeReference } from './reference.js';
import type { KeyPath } from './toml/lines.js';

export interface PlacedTemplate {
  readonly template: Template;
  readonly keys: KeyPath;
}

/** Every text of a step in which references are substituted. */
export function templatesOf(step: Step): PlacedTemplate[] {
  const paths = outputsOf(step).flatMap(({ path }, index) => whole(path, 'outputs', index, 'path'));
  const budget = ('budget' in step && step.budget) || {};
  return [...ownTemplates(step), ...paths, ...each({ ...budget }, 'budget')];
}

function ownTemplates(step: Step): PlacedTemplate[] {
  switch (step.type) {
    case 'agent':
      return [
        ...one(step.prompt, 'prompt'),
        ...each(step.inputs, 'inputs'),
        ...each(step.text, 'text'),
        ...each(step.protected, 'protected'),
        ...one(step.judgingGate, 'judging_gate'),
        ...one(step.partial, 'partial'),
      ];
    case 'gate':
      return whole(step.command, 'command');
    case 'approval':
      return [...one(step.question, 'question'), ...each(step.inputs, 'inputs')];
    case 'stop':
      return one(step.note, 'note');
    case 'call':
      return each(step.parameters, 'parameters');
    case 'for':
      return [...one(step.directory, 'list'), ...each(step.parameters, 'parameters'), ...one(step.jobs, 'jobs')];
    case 'parallel':
      return [
        ...one('directory' in step.over ? step.over.directory : undefined, 'list'),
        ...each(step.parameters, 'parameters'),
        ...one(step.limit, 'limit'),
      ];
    case 'adopt':
      return one(step.choice, 'choice');
    case 'command':
      return one(step.builtin?.input, 'input');
    case 'service':
    case 'if-output':
    case 'if-outcome':
      return [];
  }
}

function one(template: Template | undefined, ...keys: KeyPath): PlacedTemplate[] {
  return template === undefined ? [] : [{ template, keys }];
}

function whole(template: Template, ...keys: KeyPath): PlacedTemplate[] {
  return wholeReference(template) ? one(template, ...keys) : [];
}

function each(templates: readonly Template[] | Readonly<Record<string, Template>>, key: string): PlacedTemplate[] {
  return Object.entries<Template>(templates).flatMap(([inner, template]) => one(template, key, inner));
}
