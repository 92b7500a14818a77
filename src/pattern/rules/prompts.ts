import type { Sources } from '../compose.js';
import type { Draft } from '../draft.js';
import { edgesOf } from '../graph.js';
import type { Parameter, Step, Template } from '../program.js';
import { referencesIn, wholeReference } from '../reference.js';
import { suggest } from '../spelling.js';
import type { KeyPath } from '../toml/lines.js';
import type { Scopes } from './scope.js';

/** Checks each prompt id that a step names, itself or through parameters. Gives the parameters that carry one. */
export function checkPrompts(draft: Draft, scopes: Scopes, sources: Sources): Set<Parameter> {
  const steps = [...draft.patterns.values()].flatMap(({ steps }) => steps);
  const carriers = new Set<Parameter>();

  function checkId(id: string, part: object, keys: KeyPath): void {
    if (sources.hasPrompt(id)) return;
    const hint = suggest(id, sources.promptIds?.() ?? []);
    draft.report(
      part,
      keys,
      `Unknown prompt "${id}".${hint} A prompt of your own goes in .gantry/agent-prompts/<id>.md.`,
    );
  }

  function follow(template: Template, step: Step, keys: KeyPath): void {
    if (referencesIn(template).length === 0) return template.includes('{{') ? undefined : checkId(template, step, keys);
    if (!scopes.reaches(step)) return;
    for (const parameter of draft.parameters.get(wholeReference(template)?.name ?? '') ?? []) {
      if (scopes.sees(step, parameter)) carriers.add(parameter);
    }
  }

  for (const step of steps.filter((each) => each.type === 'agent')) {
    follow(step.prompt, step, ['prompt']);
    if (step.coach) checkId(step.coach.prompt, step, ['coach']);
  }

  const callers = steps.filter((step) => 'parameters' in step);
  for (const parameter of carriers) {
    const { name } = parameter;
    const declares = (target: string): boolean => draft.patterns.get(target)?.parameters.includes(parameter) ?? false;

    for (const above of draft.parameters.get(name)!) if (above.passDown) carriers.add(above);
    if (parameter.default) checkId(parameter.default, parameter, ['default']);
    for (const step of callers.filter(({ parameters }) => Object.hasOwn(parameters, name))) {
      if (edgesOf(step).some(({ target }) => declares(target)))
        follow(step.parameters[name]!, step, ['parameters', name]);
    }
  }
  return carriers;
}
