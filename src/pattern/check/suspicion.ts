import type { NamedStep } from '../program.js';
import { boundaryFact, factOf, type Moment, type Suspicion, withFacts, withFrame } from './moment.js';

/** The path as it is, and beside it one that follows the suspicion, unless it follows another already. */
export function suspecting(moment: Moment, suspicion: Suspicion): Moment[] {
  return moment.watch === undefined && (!moment.isLost || suspicion.startsWith('absent-output'))
    ? [moment, { ...moment, watch: suspicion }]
    : [moment];
}

export function isUngated(watch: string | undefined): watch is Suspicion {
  return watch?.startsWith('ungated-work ') ?? false;
}

/** Silence that sends the work round again has approved nothing. */
export function nextRound(moment: Moment, pattern: string): Moment {
  return withFrame({ ...moment, watch: treeOf(moment) }, { cursors: [{ pattern, index: 0 }], facts: {} });
}

/** The moment at which a step begins, after its `restore`. */
export function restored(moment: Moment, { name, restore }: NamedStep): Moment {
  let start = moment;
  if (restore === 'run-base') start = withTree(moment, undefined);
  else if (restore === 'iteration-start')
    start = withTree(moment, moment.frames.findLast(({ origin }) => origin)?.origin?.watch);
  else if (restore) start = withTree(moment, factOf(moment, boundaryFact(restore)));
  return withFacts(start, { [`before ${name}`]: treeOf(start) });
}

/** The ungated work that the path knows to be in the tree. */
export function treeOf({ watch }: Moment): Suspicion | undefined {
  return isUngated(watch) ? watch : undefined;
}

/** The moment with another tree, which holds that ungated work or none. A suspicion of another kind stays. */
export function withTree(moment: Moment, ungated: string | undefined): Moment {
  if (moment.watch !== undefined && !isUngated(moment.watch)) return moment;
  return { ...moment, watch: isUngated(ungated) ? ungated : undefined };
}
