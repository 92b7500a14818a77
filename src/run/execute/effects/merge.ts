import type { Address, DeriveMerge } from '../../../engine/effects.js';
import { commitMessage } from '../../../git/commit-message.js';
import { writeDiff } from '../../../git/diff.js';
import { mergeBase } from '../../../git/history.js';
import { changedByBoth, type Merged, mergeTrees, residueOf } from '../../../git/merge.js';
import type { MergeDerived, OwedGate } from '../../../ledger/events.js';
import { Lookup } from '../../files/lookup.js';
import { readEnds } from '../../files/read-ends.js';
import type { Run } from '../../run.js';
import { PROJECT_GATE } from '../../store/layout.js';
import { type Driver, headOf, report } from '../driver.js';
import { resolveGate } from '../gate-results.js';

type Finding = Pick<MergeDerived, 'commit' | 'situation' | 'files' | 'evidence'>;

const EVIDENCE_BYTES = 24 * 1024;

/** Merges, or looks again at a repaired merge, and says what is wrong with it and which gates it must still pass. */
export async function deriveMerge(driver: Driver, effect: DeriveMerge & Address): Promise<void> {
  const { run } = driver;
  const from = effect.incoming?.from ?? run.view.started.home ?? 'the home branch';
  const theirs = effect.previous ? effect.previous.theirs : await newWork(driver, effect);
  const finding =
    theirs === undefined ? { commit: headOf(run, effect), files: [] } : await examine(run, effect, from, theirs);

  const isMixed = effect.incoming
    ? finding.commit !== theirs || run.view.merges.length > 0
    : theirs !== undefined || run.view.integrations.length > 0;
  const gates = effect.gated && !finding.situation ? await gatesOwed(driver, effect, finding.commit, isMixed) : [];
  report(run, effect, { type: 'merge-derived', from, theirs, ...finding, gates });
}

async function newWork({ run, host }: Driver, { ours, incoming }: DeriveMerge): Promise<string | undefined> {
  if (incoming) return incoming.commit;
  const theirs = await host.homeTip();
  if (theirs === undefined || theirs === run.view.started.base) return undefined;
  await host.deepen?.(ours, theirs);
  return (await run.storage.repository.isAncestor(theirs, ours)) ? undefined : theirs;
}

async function examine(run: Run, effect: DeriveMerge & Address, from: string, theirs: string): Promise<Finding> {
  const { repository } = run.storage;
  const { ours, previous, accepted } = effect;
  const [isBehind, merged] = await Promise.all([
    repository.isAncestor(ours, theirs),
    mergeTrees(repository, ours, theirs),
  ]);
  if (isBehind) return { commit: previous ? headOf(run, effect) : theirs, files: [] };

  // Repairs are folded into the merge commit, so no commit of the branch ever holds a marker.
  const tree = previous ? await repository.treeOf(headOf(run, effect)) : merged.tree;
  const commit = await repository.commit(
    tree,
    [ours, theirs],
    commitMessage(`Merge ${from}`, { run: run.id, step: 'merge' }),
  );

  const residue = await residueOf(repository, ours, theirs, merged, tree);
  // To take back what one side alone did can be the way to fix a red gate, but it is no way to resolve a conflict.
  const suspects = previous && !previous.situation ? await changedByBoth(repository, ours, theirs) : undefined;
  const open = residue.filter(({ path, oneSided }) => {
    return oneSided === undefined || (!accepted.includes(oneSided) && (suspects?.has(path) ?? true));
  });
  const files = previous ? open : conflictsOf(merged, open);
  if (files.length === 0) return { commit, files };

  const isUntouched = tree === merged.tree && open.some(({ oneSided }) => oneSided === undefined);
  const evidence = await bothSides(
    run,
    ours,
    theirs,
    files.map(({ path }) => path),
  );
  return { commit, situation: !previous || isUntouched ? 'conflicted' : 'residue', files, evidence };
}

function conflictsOf({ conflicts }: Merged, residue: MergeDerived['files']): MergeDerived['files'] {
  return conflicts.map((path) => {
    const hasMarkers = residue.some((each) => each.path === path && each.oneSided === undefined);
    return {
      path,
      problem: hasMarkers ? 'both sides changed the same lines' : 'the sides disagree about the file as a whole',
    };
  });
}

async function bothSides(
  { storage: { repository } }: Run,
  ours: string,
  theirs: string,
  paths: string[],
): Promise<string> {
  const base = await mergeBase(repository, ours, theirs);
  const sections: string[] = [];
  for (const [side, commit] of Object.entries({ "The run's": ours, Their: theirs })) {
    const file = repository.scratch(`${commit}.diff`);
    await writeDiff(repository, base ?? ours, commit, file, { paths: paths.slice(0, 200) });
    sections.push(`${side} change to these files:\n${readEnds(file, EVIDENCE_BYTES)}`);
  }
  return sections.join('\n');
}

/** The project gate or, without one, the gates that the parts passed alone, unless this very tree has passed them. */
async function gatesOwed(
  { run, worktrees, gateResults }: Driver,
  effect: Address,
  commit: string,
  isMixed: boolean,
): Promise<OwedGate[]> {
  const worktree = await worktrees.settled(effect);
  await worktree.settle(commit);
  const lookup = new Lookup(run, [], worktree.directory);
  const owed: OwedGate[] =
    lookup.find(PROJECT_GATE) !== undefined ? [{ command: PROJECT_GATE }] : isMixed ? gateResults.passedGates() : [];

  const tree = await run.storage.repository.treeOf(commit);
  const gates = owed.map(({ command, variables = {} }) => resolveGate(command, variables, lookup));
  return gates
    .filter(({ digest }) => !gateResults.wasGreen({ gate: digest, tree }))
    .map(({ command, variables }) => ({ command, variables }));
}
