import { compose, type PatternFile, type Sources } from './compose.js';
import { Draft } from './draft.js';
import { targetsOf } from './graph.js';
import type { Header, Parameter, Pattern, Program, Step } from './program.js';
import { checkDeclarations } from './rules/declarations.js';
import { checkHeaderLinks, checkStepLinks } from './rules/links.js';
import { checkPrompts } from './rules/prompts.js';
import { checkRecursion } from './rules/recursion.js';
import { checkReferences } from './rules/references.js';
import { Scopes } from './rules/scope.js';
import { FileRefusal, type Position } from './toml/problems.js';

export type { PatternFile, Sources };

export interface LoadedProgram {
  readonly program: Program;
  /** The entry file's path, as errors show it. */
  readonly label: string;
  /** Where a pattern, or one of its steps, is written. */
  readonly positionOf: (pattern: string, stepIndex?: number) => Position;
}

/** A pattern file and its includes as a checked program, or a `Refusal` that lists every error with its line. */
export function loadProgram(file: PatternFile, sources: Sources): Program {
  return loadWithPositions(file, sources).program;
}

/** A run's own copy, which passed the rules of the release that froze it. Today's may be stricter, and do not apply. */
export function loadFrozenProgram(file: PatternFile, sources: Sources): Program {
  return loadWithPositions(file, sources, new Draft({ enforcesRules: false })).program;
}

export function loadWithPositions(file: PatternFile, sources: Sources, draft = new Draft()): LoadedProgram {
  const header = compose(draft, file, sources);
  const { recursive, promptCarriers } = applyRules(draft, header, sources);
  if (!header || draft.problems.length > 0) throw new FileRefusal(draft.problems);

  const finish = ({ name, parameters, steps }: Pattern): Pattern => ({
    name,
    parameters: parameters.map((one) => (promptCarriers.has(one) ? { ...one, holdsPrompt: true } : one)),
    steps: steps.map((step) => (step.type === 'call' ? { ...step, recursive: recursive.has(step) } : step)),
  });
  const patterns = Object.fromEntries([...draft.patterns].map(([name, pattern]) => [name, finish(pattern)]));

  return {
    program: { name: file.name, header, patterns },
    label: file.label,
    positionOf: (name, index) =>
      draft.positionOf(draft.patterns.get(name)!, index === undefined ? [] : ['steps', index]),
  };
}

function applyRules(
  draft: Draft,
  header: Header | undefined,
  sources: Sources,
): { recursive: Set<Step>; promptCarriers: Set<Parameter> } {
  const patterns = [...draft.patterns.values()];
  const steps = patterns.flatMap((pattern) => pattern.steps);

  if (header) checkHeaderLinks(draft, header);
  for (const pattern of patterns) checkDeclarations(draft, pattern);
  for (const step of steps) checkStepLinks(draft, step);

  // With a step or a pattern missing, paths are missing too, and a sound reference would look out of scope.
  const pathsAreKnown = draft.isWhole && patterns.flatMap(targetsOf).every((name) => draft.patterns.has(name));
  const scopes = new Scopes(draft, pathsAreKnown ? header : undefined);
  for (const step of steps) checkReferences(draft, scopes, step);

  return { recursive: checkRecursion(draft), promptCarriers: checkPrompts(draft, scopes, sources) };
}
