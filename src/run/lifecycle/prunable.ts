import type { Digest } from '../../ledger/digest.js';
import { monthOf } from '../../ledger/view.js';
import { parseRunId } from '../store/identity.js';

export type ReasonToKeep =
  | 'unfinished'
  | 'recent'
  | 'this-month'
  | 'latest-of-goal'
  /** Its branch is on the server, and is not known to be merged. */
  | 'pull-request'
  | 'unmerged'
  | 'checked-out'
  /** A run that is kept would miss it. */
  | 'needed';

export interface PruneRules {
  readonly now: number;
  readonly olderThanMs: number;
  /** Asked only of a run that nothing else keeps. */
  checkBranch(run: Digest): Promise<ReasonToKeep | undefined>;
}

/** Why each run stays, by id. Any other may be removed. */
export async function reasonsToKeep(runs: readonly Digest[], rules: PruneRules): Promise<Map<string, ReasonToKeep>> {
  const firstOf = ({ id }: Digest): string => parseRunId(id)?.first ?? id;
  const generationOf = ({ id }: Digest): number => parseRunId(id)?.generation ?? 1;
  const byGeneration = runs.toSorted((a, b) => generationOf(a) - generationOf(b));
  const latest = new Map(byGeneration.map((run) => [firstOf(run), run]));
  const goals = new Set(runs.filter(({ isGoal }) => isGoal).map(firstOf));
  const isLatest = (run: Digest): boolean => latest.get(firstOf(run)) === run;

  const plainReason = (run: Digest): ReasonToKeep | undefined => {
    if (run.status !== 'complete') return 'unfinished';
    if (rules.now - Date.parse(run.updatedAt) < rules.olderThanMs) return 'recent';
    if (monthOf(rules.now) in run.spentByMonth) return 'this-month';
    return goals.has(firstOf(run)) && isLatest(run) ? 'latest-of-goal' : undefined;
  };

  const reasons = new Map<string, ReasonToKeep>();
  for (const run of runs) {
    const reason = plainReason(run) ?? (await rules.checkBranch(run));
    if (reason) reasons.set(run.id, reason);
  }

  // Without its latest generation, a plan would continue an earlier one. And a branch's runs are read together.
  for (let before = -1; before < reasons.size;) {
    before = reasons.size;
    const kept = runs.filter(({ id }) => reasons.has(id));
    const [branches, plans] = [new Set(kept.map(({ branch }) => branch)), new Set(kept.map(firstOf))];
    for (const run of runs) {
      const isNeeded = branches.has(run.branch) || (plans.has(firstOf(run)) && isLatest(run));
      if (isNeeded && !reasons.has(run.id)) reasons.set(run.id, 'needed');
    }
  }
  return reasons;
}
