import { edgesOf, reachablePatterns } from '../graph.js';
import type { Program, Step, Template } from '../program.js';
import { referencesIn } from '../reference.js';
import { brakesOf, type Loosening, reachableSteps } from './brakes.js';

const CEILING = /ceiling|limit|^max_|_max$|rounds$|attempts$/;

/** Changes to the values that reach a brake: its command, a protected path, a reviewer's prompt, a ceiling. */
export function loosenedParameters(before: Program, after: Program): Loosening[] {
  const feeding = feedingParameters(before);
  const values = valuesIn(after);

  return [...valuesIn(before)].flatMap(([site, { name, value: was }]) => {
    const now = values.get(site)?.value;
    if (!feeding.has(name) || now === undefined || now === was || isLowerCeiling(name, was, now)) return [];
    return { name, reason: `"${was}" becomes "${now}" in ${site.split(' ')[0]}` };
  });
}

function feedingParameters(program: Program): Set<string> {
  const steps = reachableSteps(program);
  const namesIn = (template: Template): string[] => referencesIn(template).map(({ name }) => name);
  const shellNamesIn = (text: string): string[] => text.match(/[a-z][a-z0-9_]*/g) ?? [];
  const readBy = (step: Step): string[] => {
    if (step.type === 'agent') return namesIn(step.prompt);
    return step.type === 'gate' ? shellNamesIn(step.command) : step.type === 'command' ? shellNamesIn(step.run) : [];
  };

  const names = new Set([
    ...brakesOf(program).flatMap(readBy),
    ...steps.flatMap((step) => (step.type === 'if-output' ? step.output : [])),
    ...steps.flatMap((step) => ('budget' in step ? Object.values({ ...step.budget }).flatMap(namesIn) : [])),
    ...steps.flatMap((step) => (step.type === 'agent' ? step.protected.flatMap(namesIn) : [])),
  ]);
  const passed = steps.flatMap((step) => ('parameters' in step ? Object.entries(step.parameters) : []));
  // A set's iterator also visits what is added on the way.
  for (const name of names) {
    for (const [key, value] of passed) if (key === name) namesIn(value).forEach((source) => names.add(source));
  }
  return names;
}

/** The value that each parameter gets at each place where a pattern is started. */
function valuesIn(program: Program): Map<string, { name: string; value: string }> {
  const starts = [
    { where: program.header.entry, pattern: program.header.entry, given: {} },
    ...reachablePatterns(program).flatMap(({ steps }) =>
      steps.flatMap((step) =>
        edgesOf(step)
          .filter(({ kind }) => kind !== 'arm')
          .map(({ target }) => ({
            where: step.name,
            pattern: target,
            given: 'parameters' in step ? step.parameters : {},
          })),
      ),
    ),
  ];

  const passedDown = new Set(
    reachablePatterns(program).flatMap(({ parameters }) =>
      parameters.flatMap(({ name, passDown }) => (passDown ? name : [])),
    ),
  );

  return new Map(
    starts.flatMap(({ where, pattern, given }) =>
      program.patterns[pattern]!.parameters.map(({ name, default: fallback = '' }) => {
        const unsaid = passedDown.has(name) && where !== program.header.entry ? `{{${name}}}` : fallback;
        const value = new Map(Object.entries<string>(given)).get(name) ?? unsaid;
        return [`${where} ${pattern} ${name}`, { name, value }] as const;
      }),
    ),
  );
}

function isLowerCeiling(name: string, was: string, now: string): boolean {
  return CEILING.test(name) && /^[1-9]\d*$/.test(now) && (was === 'unbounded' || Number(now) < Number(was));
}
