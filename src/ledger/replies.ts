import type { Halt, RunView, StepView } from './run-view.js';

/** What a session said of its work. It is an agent's text, so a renderer escapes it. */
export interface Reply {
  readonly by: 'builder' | 'reviewer';
  readonly step: StepView;
  readonly text: string;
}

/** The last word of each builder and reviewer, by task, without the attempts that a later one replaced. */
export function repliesOf(view: RunView): Reply[] {
  const byTask = new Map<string | undefined, StepView[]>();
  for (const step of view.steps.filter(buildsOrReviews)) {
    const earlier = byTask.get(step.task) ?? [];
    const replaced = earlier.findIndex((each) => each.step === step.step);
    byTask.set(step.task, [...(replaced === -1 ? earlier : earlier.slice(0, replaced)), step]);
  }
  return [...byTask.values()].flat().flatMap((step): Reply[] => {
    const { verdict, excerpt } = step.result ?? {};
    const text = (verdict?.note || excerpt)?.trim();
    const isDropped = view.tasks.get(step.task ?? '')?.status === 'dropped';
    return text && !isDropped ? [{ by: verdict ? 'reviewer' : 'builder', step, text }] : [];
  });
}

function buildsOrReviews({ kind, status, stage, result }: StepView): boolean {
  return (
    kind === 'agent' && status === 'succeeded' && Boolean(stage === 'execute' || result?.commit || result?.verdict)
  );
}

/** The run is complete, and has added nothing of its own to the branch that it started from. */
export function changedNothing({ completed, started, origin, steps }: RunView): boolean {
  if (!completed) return false;
  // To merge the base in is work for a revision, but gives a new run nothing to propose.
  return (
    completed.commit === started.base || (origin.trigger !== 'revise' && !steps.some(({ result }) => result?.commit))
  );
}

/** In the words of the last builder or, where it never came to one, of the last session that said anything. */
export function whyNothingChanged(view: RunView): string | undefined {
  const builder = repliesOf(view).findLast(({ by }) => by === 'builder');
  return (
    builder?.text ?? view.steps.findLast(({ kind, result }) => kind === 'agent' && result?.excerpt)?.result?.excerpt
  );
}

/** What the builder asks of a person, if that is why the run stopped: it declared itself blocked, or only asked. */
export function builderQuestion(view: RunView, { stop, afterSteps }: Halt): string | undefined {
  if (stop?.kind !== 'authored') return undefined;
  const sinceLastStop = view.halts.findLast((each) => each.stop && each.afterSteps < afterSteps)?.afterSteps;
  const steps = view.steps.slice(sinceLastStop, afterSteps);
  const result = steps.findLast(({ stage, task }) => stage === 'execute' && task === stop.task)?.result;
  const { outputs = {}, excerpt = '', commit } = result ?? {};

  const reason = Object.entries(outputs).find(([name]) => name.endsWith('blocked_reason'))?.[1].text;
  if (Object.values(outputs).some(({ value }) => value === 'blocked')) return reason || excerpt || undefined;
  return !commit && /[?？؟]\W*$/.test(excerpt) ? excerpt : undefined;
}

/** Of one pull request's runs, oldest first: the latest description that a model wrote, and the runs that came after. */
export function sinceDescribed(runs: readonly RunView[]): { description?: string; undescribed: RunView[] } {
  const index = runs.findLastIndex(({ description }) => description !== undefined);
  return { description: runs[index]?.description, undescribed: runs.slice(index + 1) };
}
