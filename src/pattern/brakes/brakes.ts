import { reachablePatterns } from '../graph.js';
import { judges } from '../judges.js';
import type { NamedStep, Program, Step } from '../program.js';

export const BRAKE_TYPES: ReadonlySet<string> = new Set(['gate', 'command', 'approval']);

/** A way in which a new version of a program may let through what the old one would have stopped. */
export interface Loosening {
  /** The step, parameter or pattern, as `--allow` names it. */
  readonly name: string;
  readonly reason: string;
}

export function reachableSteps(program: Program): Step[] {
  return reachablePatterns(program).flatMap(({ steps }) => steps);
}

/** The steps that can hold work back. Any command may be a check or a ceiling, since its failure ends the invocation. */
export function brakesOf(program: Program): NamedStep[] {
  return reachableSteps(program).filter((step): step is NamedStep => BRAKE_TYPES.has(step.type) || isReviewer(step));
}

export function isReviewer(step: Step): boolean {
  return step.type === 'agent' && judges(step);
}
