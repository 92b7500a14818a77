import type { Address, DeriveMerge } from '../../../engine/effects.js';
import { commitMessage } from '../../../git/commit-message.js';
import { writeDiff } from '../../../git/diff.js';
import { mergeBase } from '../../../git/history.js';
import { changedByBoth, type Merged, mergeTrees, residueOf } from '../../../git/merge.js';
import type { MergeDerived, OwedGate } from '../../../ledger/thread-events.js';
import { Lookup } from '../../files/lookup.js';
import { readEnds } from '../../files/read-ends.js';
import { planProof } from '../../integrity/proof.js';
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
  const tip = effect.incoming?.commit ?? effect.previous?.theirs ?? (await driver.host.homeTip());
  const theirs = effect.previous ? effect.previous.theirs : await newWork(driver, effect, tip);
  const finding =
    theirs === undefined ? { commit: headOf(run, effect), files: [] } : await examine(run, effect, from, theirs);

  const isMixed = effect.incoming
    ? finding.commit !== theirs || run.view.merges.length > 0
    : theirs !== undefined || run.view.integrations.length > 0;
  const derived = { type: 'merge-derived', from, theirs, ...finding } as const;
  if (!effect.gated || finding.situation) return report(run, effect, { ...derived, gates: [] });

  const worktree = await driver.worktrees.settled(effect);
  await worktree.settle(finding.commit);
  const lookup = new Lookup(run, [], worktree.directory);
  const hasProjectGate = lookup.find(PROJECT_GATE) !== undefined;
  if (hasProjectGate && !effect.incoming && canBeProved(driver)) {
    const { command, variables } = resolveGate(PROJECT_GATE, {}, lookup);
    const { plan, names } = await planProof(run, driver.host.settings, finding.commit, tip);
    return report(run, effect, {
      ...derived,
      proof: plan,
      gates: names.map((proof) => ({ command, variables, proof })),
    });
  }

  const owed = hasProjectGate ? [{ command: PROJECT_GATE }] : isMixed ? driver.gateResults.passedGates() : [];
  report(run, effect, { ...derived, gates: await stillOwed(driver, owed, finding.commit, lookup) });
}

/** A pattern's services have ended by the finish, and its gate may well need them. */
function canBeProved({ run, host }: Driver): boolean {
  const hadServices = run.view.steps.some(({ kind }) => kind === 'service');
  if (host.settings.proof && hadServices)
    run.append({ type: 'warned', warning: "There is no proof, since the pattern's services do not outlast it." });
  return host.settings.proof && !hadServices;
}

async function newWork(
  { run, host }: Driver,
  { ours, incoming }: DeriveMerge,
  theirs?: string,
): Promise<string | undefined> {
  if (incoming) return theirs;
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

/** Those of the gates that this very tree has not passed. */
async function stillOwed(
  { run, gateResults }: Driver,
  owed: readonly OwedGate[],
  commit: string,
  lookup: Lookup,
): Promise<OwedGate[]> {
  const tree = await run.storage.repository.treeOf(commit);
  const gates = owed.map(({ command, variables = {} }) => resolveGate(command, variables, lookup));
  return gates
    .filter(({ digest }) => !gateResults.wasGreen({ gate: digest, tree }))
    .map(({ command, variables }) => ({ command, variables }));
}
