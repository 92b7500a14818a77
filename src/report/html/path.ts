import { replay } from '../../engine/replay.js';
import type { Context } from '../../engine/state.js';
import type { Entry } from '../../ledger/events.js';
import type { RunView } from '../../ledger/run-view.js';
import { type Edge, edgesOf, postOrder } from '../../pattern/graph.js';
import type { Pattern, Step } from '../../pattern/program.js';
import { Refusal } from '../../pattern/refusal.js';

export interface ReportedRun {
  readonly view: RunView;
  readonly entries: readonly Entry[];
  readonly programs: Pick<Context, 'main' | 'merge'>;
}

/** The way that a run went through its pattern. */
export interface Path {
  readonly patterns: ReadonlySet<string>;
  took(step: Step, edge: Edge): boolean;
}

/** No event names the arm that an `if` took, so the engine is given the ledger again, and says. */
export function pathOf({ view, entries, programs }: ReportedRun): Path {
  const { header, patterns } = programs.main;
  const arms = new Map<Step | undefined, Set<string>>();
  const onArm = (pattern: string, index: number, arm: string): void => {
    const step = patterns[pattern]?.steps[index];
    arms.set(step, (arms.get(step) ?? new Set<string>()).add(arm));
  };
  try {
    replay({ ...programs, orchestration: '/', onArm }, entries, view.started.run);
  } catch (error) {
    // A run that cannot continue is still worth reading, with its path as far as it fits.
    if (!(error instanceof Refusal)) throw error;
  }

  const ran = new Set(view.steps.map(({ step }) => step));
  const changedPlan = new Set(view.steps.filter(({ result }) => result?.planChange).map(({ step }) => step));
  const wasEntered = ({ steps: [first] }: Pattern): boolean =>
    first !== undefined && (arms.has(first) || ran.has(first.name ?? ''));
  const firstCallees = (name: string): string[] =>
    patterns[name]!.steps.slice(0, 1)
      .flatMap(edgesOf)
      .flatMap(({ kind, target }) => (kind === 'arm' ? [] : target));
  const began = (name: string): boolean => postOrder([name], firstCallees).some((each) => wasEntered(patterns[each]!));

  function took(step: Step, { kind, keys, target }: Edge): boolean {
    if (kind === 'arm') return arms.get(step)?.has(String(keys.at(-1))) ?? false;
    return kind === 'handler' ? changedPlan.has(step.name ?? '') : began(target);
  }

  const roots = [header.entry, ...[header.onStop ?? []].flat().filter(began)];
  const next = (name: string): string[] =>
    patterns[name]!.steps.flatMap((step) => edgesOf(step).flatMap((edge) => (took(step, edge) ? edge.target : [])));
  return { patterns: new Set(postOrder(roots, next)), took };
}
