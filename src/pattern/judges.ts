import type { AgentStep, Output } from './program.js';
import { defaultStage } from './stage.js';

/**
 * Whether the step judges other sessions' work. It does if it is shown a diff and either may not change the work or
 * has to choose an answer, and if it may not change the work and has to choose an answer without writing a plan.
 */
export function judges(step: AgentStep): boolean {
  const chooses = step.outputs.some(({ values = [] }) => values.length > 1);
  const writesPlan = step.outputs.some(({ path }) => path.endsWith('/'));
  const byShape = step.diff === undefined ? step.readOnly && chooses && !writesPlan : step.readOnly || chooses;
  return step.judges ?? (byShape || isCalledReview(step));
}

/** The output whose first value passes the work. A choice among many, with no diff to judge, picks and passes nothing. */
export function verdictOutput(step: AgentStep): Output | undefined {
  const output = judges(step) ? step.outputs.find(({ values }) => values) : undefined;
  const picks = (output?.values?.length ?? 0) > 2 && step.diff === undefined && !step.judges && !isCalledReview(step);
  return picks ? undefined : output;
}

/** In the first release, nothing else made a step a review. */
function isCalledReview({ stage, prompt }: AgentStep): boolean {
  return stage === 'review' || defaultStage(prompt) === 'review';
}
