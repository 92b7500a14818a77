import type { Started } from '../../ledger/run-events.js';
import { openQuestion } from '../../ledger/view.js';
import { entryParameters } from '../../pattern/graph.js';
import { Refusal } from '../../pattern/refusal.js';
import { nextGeneration } from '../store/identity.js';
import type { RunDraft } from './draft.js';
import type { StoredRun } from './open.js';

/** What a request comes to. A front end carries it out and words it, and decides nothing. */
export type Decision<Holder> = { readonly kind: 'start'; readonly id: string } | AboutStoredRun<Holder>;

export type AboutStoredRun<Holder> =
  | { readonly kind: 'continue'; readonly run: StoredRun }
  /** The run waits for an answer, which the request does not bring. */
  | { readonly kind: 'ask'; readonly run: StoredRun }
  /** There is nothing to do but to say how it ended. */
  | { readonly kind: 'show'; readonly run: StoredRun }
  | { readonly kind: 'busy'; readonly run: StoredRun; readonly holder: Holder };

/** A stored run, and whoever is advancing it now. */
export interface Found<Holder> {
  readonly run: StoredRun;
  readonly holder?: Holder;
}

/** The same plan is the same run, so what happens depends on how far its latest generation has come. */
export function decidePlan<Holder>(
  draft: RunDraft,
  latest: Found<Holder> | undefined,
  { restart }: { restart: boolean },
): Decision<Holder> {
  if (!latest) return { kind: 'start', id: draft.id };
  const { run, holder } = latest;
  if (holder) return { kind: 'busy', run, holder };
  if (restart) return { kind: 'start', id: nextGeneration(run.id) };

  if (run.view.status !== 'complete') insistOnSameParameters(draft, run);
  return decideRepeat(latest);
}

/** A request that comes a second time does not lift a stop: whatever caused that is still there. */
export function decideRepeat<Holder>(found: Found<Holder>): AboutStoredRun<Holder> {
  return found.run.view.status === 'stopped' ? { kind: 'show', run: found.run } : decideResume(found);
}

/** A person has named the run. */
export function decideResume<Holder>({ run, holder }: Found<Holder>): AboutStoredRun<Holder> {
  if (holder) return { kind: 'busy', run, holder };
  if (run.view.status === 'complete') return { kind: 'show', run };
  return { kind: openQuestion(run.view) ? 'ask' : 'continue', run };
}

function insistOnSameParameters(draft: RunDraft, { id, view }: StoredRun): void {
  const differing = differingParameters(draft, view.started);
  if (differing.length === 0) return;
  throw new Refusal(
    `This plan's run, ${id}, is unfinished and began with another value for ${differing.join(', ')}.\n` +
      'Leave that out to continue it, or begin afresh with the restart option.',
  );
}

/** The parameters that are given now with another value than the run has. */
function differingParameters({ programs, parameters, source }: RunDraft, started: Started): string[] {
  return entryParameters(programs.main)
    .filter(({ name }) => name !== source?.parameter && Object.hasOwn(parameters, name))
    .filter(({ name, default: fallback }) => parameters[name] !== (started.parameters[name] ?? fallback))
    .map(({ name }) => name);
}
