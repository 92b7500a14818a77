import type { GateEffect } from '../../../engine/effects.js';
import type { RunView } from '../../../ledger/run-view.js';
import { Lookup } from '../../files/lookup.js';
import { compareWork, type Comparison } from '../../integrity/proof.js';
import { bringBackIgnoredFiles } from '../../worktree/ignored-files.js';
import { type Driver, headOf, report } from '../driver.js';
import { resolveGate } from '../gate-results.js';
import { summarizeGate } from './decorations.js';
import { runGate } from './run-gate.js';

const IGNORED_NAMED = 20;

export async function performGate(driver: Driver, effect: GateEffect, signal: AbortSignal): Promise<void> {
  const { run, host, worktrees, gateResults } = driver;
  const { context, step, proof } = effect;
  if (proof && proof !== 'clean') return performComparison(driver, effect, proof, signal);

  const commit = headOf(run, effect);
  const asFound = await (proof ? worktrees.settled(effect) : worktrees.prepared(effect, signal));
  const gate = resolveGate(effect.command, context.variables, new Lookup(run, context.directories, asFound.directory));
  const details = { kind: 'gate', command: gate.command, variables: gate.variables, proof } as const;
  const tree = await run.storage.repository.treeOf(commit);

  const wanted = { gate: gate.digest, tree, clean: proof ? true : undefined };
  if (proof ? gateResults.wasGreen(wanted) : effect.reuse && gateResults.wasGreen(wanted, { inJob: host.job })) {
    report(run, effect, { type: 'step-started', step, task: context.taskId, commit, ...details });
    return report(run, effect, { type: 'step-ended', outcome: 'succeeded', judged: wanted, reused: true });
  }

  const worktree = proof ? await worktrees.fresh(effect, commit, signal) : asFound;
  const judged = { ...wanted, clean: worktree.record.cleanTree === tree || undefined };
  const { attempt, failure, excerpt, flaky } = await runGate(driver, effect, worktree, details, signal);
  const ended = await attempt.end({ excerpt, judged }, undefined, () =>
    failure === undefined
      ? { outcome: 'succeeded', flaky }
      : { outcome: 'failed', reason: proof ? `${failure} ${explainFreshClone(run.view)}` : failure },
  );
  if (proof && failure !== undefined) bringBackIgnoredFiles(run, worktree);
  if (effect.summarize && !ended.violation) await summarizeGate(driver, effect, gate, signal);
}

/** Whatever the gate says here is for the reader, so the step itself succeeds. */
async function performComparison(
  driver: Driver,
  effect: GateEffect,
  proof: Comparison,
  signal: AbortSignal,
): Promise<void> {
  const { run, host, worktrees } = driver;
  const { base } = run.view.merges.at(-1)!.proof!;
  const work = await compareWork(run, host.settings, base, headOf(run, effect));
  const worktree = await worktrees.fresh(effect, await work.commitFor(proof), signal);

  const details = { kind: 'comparison', command: effect.command, proof } as const;
  const { attempt, failure, excerpt } = await runGate(driver, effect, worktree, details, signal);
  const found = worktree.setupFailure ? undefined : failure === undefined ? 'green' : 'red';
  await attempt.end({ excerpt, found }, undefined, () => ({ outcome: 'succeeded' }));
}

function explainFreshClone({ ignoredFiles }: RunView): string {
  const paths = ignoredFiles
    .toSorted((a, b) => Number(a.generated ?? false) - Number(b.generated ?? false))
    .map(({ path }) => path);
  const ignored = `Sessions wrote these, which git ignores, so that no commit has them: ${paths.slice(0, IGNORED_NAMED).join(', ')}. What the project needs must be committed (git add --force), or made by setup.`;
  return `That was on a fresh clone, which has only what is committed and what setup makes.${paths.length > 0 ? ` ${ignored}` : ''}`;
}
