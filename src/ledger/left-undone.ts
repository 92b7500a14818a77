import type { RunView, StepView } from './run-view.js';

/** The name, or the end of the name, of an output in which a session says what it did not finish. */
export const LEFT_UNDONE = 'left_undone';

export function leftUndoneBy({ result }: StepView): string | undefined {
  return Object.entries(result?.outputs ?? {}).find(([name]) => name.endsWith(LEFT_UNDONE))?.[1].text || undefined;
}

/** What each step left undone on its last attempt, except where the pattern went on to take care of it. */
export function leftUndone({ steps }: RunView): { step: StepView; text: string }[] {
  const lastAttempts = new Map(steps.filter(({ result }) => result).map((step) => [`${step.task} ${step.step}`, step]));
  return [...lastAttempts.values()].flatMap((step) => {
    const text = leftUndoneBy(step);
    return text === undefined || step.partial ? [] : [{ step, text }];
  });
}
