import { failedTasks } from '../ledger/queries.js';
import type { RunView, StepView } from '../ledger/run-view.js';
import { currentHalt } from '../ledger/view.js';
import { proofWarnings } from './proof.js';

/** Something that a person should know before trusting the result. */
export interface Callout {
  readonly kind: keyof typeof CALLOUT_HEADINGS;
  /** A path, a task id or a step name. */
  readonly subject: string;
  readonly detail: string;
  /** The change that was left out, where a person may want to apply it. */
  readonly patch?: string;
  /** What a gate printed. */
  readonly output?: string;
}

/** In the order in which reports show them. */
const CALLOUT_HEADINGS = {
  'failed-task': 'Failed tasks',
  proof: 'What the proof found',
  weakening: 'Changes that may have weakened a gate',
  instructions: 'Changes to what agents obey',
  'left-out': 'Left out of the commits',
  flaky: 'Flaky gates',
  denied: 'Tools that an agent was denied',
  brief: 'Briefs that an agent changed',
} as const;

export function calloutsOf(view: RunView): Callout[] {
  const failures = failedTasks(view).map((task): Callout => {
    return { kind: 'failed-task', subject: task.id, detail: task.reason ?? 'the run stopped here' };
  });
  const proof = proofWarnings(view).map((warning): Callout => ({ kind: 'proof', ...warning }));
  const ignored = view.ignoredFiles.flatMap(({ path, copy, generated }): Callout[] =>
    generated ? [] : [{ kind: 'left-out', subject: path, detail: `git ignores it. A copy is in the run's ${copy}` }],
  );
  const all = [...failures, ...proof, ...view.steps.flatMap(stepCallouts), ...ignored];
  const distinct = new Map(all.map((callout) => [`${callout.kind}\0${callout.subject}\0${callout.detail}`, callout]));
  return [...distinct.values()];
}

/** Without the task that the run stopped in, which the stop's card names already. */
export function calloutsBesideCard(view: RunView): Callout[] {
  const stoppedIn = `${currentHalt(view)?.stop?.task}/`;
  return calloutsOf(view).filter(({ kind, subject }) => kind !== 'failed-task' || !stoppedIn.startsWith(`${subject}/`));
}

/** The callouts under their headings, without the headings that have none. */
export function groupCallouts(callouts: readonly Callout[]): { heading: string; callouts: Callout[] }[] {
  return Object.entries(CALLOUT_HEADINGS)
    .map(([kind, heading]) => ({ heading, callouts: callouts.filter((callout) => callout.kind === kind) }))
    .filter((group) => group.callouts.length > 0);
}

function stepCallouts({ step, task, result }: StepView): Callout[] {
  // A violation's work was undone, so nothing of it is left to warn about.
  if (!result || result.violation) return [];

  const { weakenings = [], instructions = [], denied = [], leftOut = [], planChange, flaky } = result;
  const briefs = planChange?.files.filter(({ change }) => change !== 'added') ?? [];
  const within = task === undefined ? '' : ` in ${task}`;
  return [
    ...weakenings.map(({ path, what }): Callout => ({ kind: 'weakening', subject: path, detail: what })),
    ...instructions.map((path): Callout => ({
      kind: 'instructions',
      subject: path,
      detail: `changed by ${step}${within}. Reviewers did not obey the change`,
    })),
    ...denied.map((tool): Callout => ({ kind: 'denied', subject: tool, detail: `asked for by ${step}${within}` })),
    ...leftOut.map(({ path, why, patch }): Callout => ({ kind: 'left-out', subject: path, detail: why, patch })),
    ...briefs.map(({ path, change }): Callout => {
      return { kind: 'brief', subject: path, detail: `${change} by ${step}${within}` };
    }),
    ...(flaky ? [{ kind: 'flaky', subject: step, detail: `green only on a retry${within}` } as const] : []),
  ];
}
