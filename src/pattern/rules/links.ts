import { isReviewer } from '../brakes/brakes.js';
import type { Draft } from '../draft.js';
import { edgesOf } from '../graph.js';
import type { AdoptStep, AgentStep, Arguments, Header, IfOutputStep, Pattern, Step } from '../program.js';
import { referencesIn } from '../reference.js';
import { listed, suggest } from '../spelling.js';

import type { KeyPath } from '../toml/lines.js';

/** Checks that what the header names exists, and fits. */
export function checkHeaderLinks(draft: Draft, header: Header): void {
  const entry = findPattern(draft, header.entry, header, ['entry']);
  if (header.onStop !== undefined) {
    checkHook(draft, findPattern(draft, header.onStop, header, ['on_stop']), header, ['on_stop']);
  }
  if (!entry || !draft.isWhole) return;

  const names = entry.parameters.map(({ name }) => name);
  header.cliFlags.forEach(({ flag, parameter }, index) => {
    const report = (message: string): void => draft.report(header, ['cli_flags', index, 'parameter'], message);
    if (parameter === undefined) {
      if (entry.parameters.some(({ declaredPlanSource }) => declaredPlanSource)) return;
      report(`--${flag} has nowhere to put its value. Give it a "parameter", or mark one as declared_plan_source.`);
    } else if (!names.includes(parameter)) {
      report(`"${entry.name}" has no parameter "${parameter}".${suggest(parameter, names)}`);
    }
  });
}

/** Checks that the patterns, steps and outputs that a step names exist, and fit. */
export function checkStepLinks(draft: Draft, step: Step): void {
  const targets = edgesOf(step).map(({ target, keys }) => findPattern(draft, target, step, keys));

  if ('parameters' in step && targets.every((target) => target !== undefined)) checkArguments(draft, step, targets);
  if (step.type === 'parallel' && 'branches' in step.over && new Set(step.over.branches).size < targets.length) {
    draft.report(step, ['branches'], 'A branch is known by its pattern. List each once, or use "list" and "body".');
  }
  if (step.type === 'if-output') checkRoutes(draft, step);
  if (step.type === 'adopt') checkCandidates(draft, step);
  if (step.type === 'agent') {
    checkHook(draft, targets[0], step, ['on_plan_change']);
    checkConversation(draft, step);
  }
}

function findPattern(draft: Draft, name: string, part: object, keys: KeyPath): Pattern | undefined {
  const pattern = draft.patterns.get(name);
  if (!pattern && !draft.lacksFile)
    draft.report(part, keys, `Unknown pattern "${name}".${suggest(name, draft.patterns.keys())}`);
  return pattern;
}

function checkHook(draft: Draft, hook: Pattern | undefined, part: object, keys: KeyPath): void {
  for (const { name, default: value } of hook?.parameters ?? []) {
    if (value !== undefined) continue;
    draft.report(
      part,
      keys,
      `A hook is passed nothing, so the parameter "${name}" of "${hook!.name}" needs a default.`,
    );
  }
}

function checkArguments(draft: Draft, step: { parameters: Arguments }, targets: readonly Pattern[]): void {
  const declared = new Set(targets.flatMap(({ parameters }) => parameters.map(({ name }) => name)));
  const owners = listed(
    targets.map(({ name }) => name),
    'or',
  );

  for (const name of Object.keys(step.parameters).filter((name) => !declared.has(name))) {
    const message = `"${name}" is not a parameter of ${owners}.${suggest(name, declared) || ' Remove it.'}`;
    draft.reportUnknown(name, step, ['parameters', name], message);
  }
  for (const target of targets) {
    for (const { name, default: value } of target.parameters) {
      if (value !== undefined || Object.hasOwn(step.parameters, name)) continue;
      const fix = `Add parameters = { ${name} = "…" } to this step, or give the parameter a default.`;
      draft.report(step, ['parameters'], `"${target.name}" needs its parameter "${name}". ${fix}`);
    }
  }
}

function checkRoutes(draft: Draft, step: IfOutputStep): void {
  const { output: name, then } = step;
  const output = draft.outputs.get(name);
  // A parameter has no list of values to hold the arms against.
  if (!output && draft.parameters.has(name)) return;
  if (!output) {
    const hint = draft.steps.has(name)
      ? ` To test that step's outcome, write if = { ${name} = "failed" }.`
      : suggest(name, [...draft.outputs.keys(), ...draft.parameters.keys()]);
    return draft.reportUnknown(name, step, ['if'], `Unknown output "${name}".${hint}`);
  }
  if (!output.values) {
    return draft.report(step, ['if'], `"${name}" has no "values" to route on. List its words where it is declared.`);
  }

  const values = new Set(output.values);
  for (const value of Object.keys(then).filter((value) => !values.has(value))) {
    draft.report(step, ['then', value], `"${value}" is not a value of "${name}".${suggest(value, values)}`);
  }
  const missing = output.values.filter((value) => !Object.hasOwn(then, value));
  if (missing.length > 0) {
    const fix = `Name a pattern for every value of "${name}"; "nothing" continues to the next step.`;
    draft.report(step, ['then'], `"then" has no route for ${listed(missing)}. ${fix}`);
  }
}

function checkCandidates(draft: Draft, step: AdoptStep): void {
  const source = draft.steps.get(step.from);
  if (!source) return;

  if (source.type !== 'parallel' || source.join !== 'keep') {
    draft.report(step, ['from'], `"${step.from}" keeps no candidates. Name a parallel step with join = "keep".`);
  } else if ('branches' in source.over && referencesIn(step.choice).length === 0) {
    const { branches } = source.over;
    if (branches.includes(step.choice)) return;
    draft.report(step, ['choice'], `"${step.from}" has no branch "${step.choice}".${suggest(step.choice, branches)}`);
  }
}

function checkConversation(draft: Draft, step: AgentStep): void {
  if (!step.conversation) return;
  const { mode, step: name } = step.conversation;

  if (draft.steps.get(name)?.type !== 'agent') {
    const agents = [...draft.steps].filter(([, { type }]) => type === 'agent').map(([name]) => name);
    draft.reportUnknown(name, step, [mode], `No agent step is named "${name}".${suggest(name, agents)}`);
  }
  if (isReviewer(step)) {
    draft.report(step, [mode], `A review must see the work with fresh eyes. Remove "${mode}".`);
  }
}
