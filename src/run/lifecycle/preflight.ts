import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { hasPath } from '../../git/trees.js';
import { isIgnored } from '../../git/user-checkout.js';
import type { Origin } from '../../ledger/origin.js';
import type { Settings } from '../../options/settings.js';
import { entryParameters, outputsOf, stepsOf } from '../../pattern/graph.js';
import { Refusal } from '../../pattern/refusal.js';
import { leadingScript } from '../../pattern/shell.js';
import { insistOnWorktreeGate } from '../execute/checkout-redirect.js';
import { PROJECT_GATE } from '../store/layout.js';
import type { RunStorage } from '../store/storage.js';
import type { RunDraft } from './draft.js';

/** Refuses a new run that the repository, as it is committed, would let down after sessions had been paid for. */
export async function insistOnRepository(
  storage: RunStorage,
  draft: RunDraft,
  { base, settings, origin }: { base: string; settings: Settings; origin?: Origin },
  supplied: readonly string[],
): Promise<void> {
  if (await storage.repository.resolve('refs/heads/gantry')) {
    throw new Refusal(
      'A branch named "gantry" keeps git from making "gantry/…". Rename it: git branch -m gantry other-name',
    );
  }
  // A job's sessions work in its checkout.
  if (!origin?.trigger) insistOnWorktreeGate(settings, storage.repository.root);
  await insistOnGateScripts(storage, draft, base, supplied);
  if (settings.copy.length === 0) await insistOnPaths(storage, draft, base);
}

/** A gate whose script is nowhere would be red for ever, and sessions would be paid to repair that. */
async function insistOnGateScripts(
  { repository }: RunStorage,
  { programs }: RunDraft,
  base: string,
  supplied: readonly string[],
): Promise<void> {
  const steps = stepsOf(programs.main);
  const outputs = steps.flatMap(outputsOf).map(({ path }) => posix.normalize(path));
  const scripts = steps.flatMap((step) => (step.type === 'gate' ? (leadingScript(step.command)?.path ?? []) : []));

  for (const script of new Set(scripts.map((path) => posix.normalize(path)))) {
    const isWritten = outputs.some(
      (path) => path === script || path.includes('{{') || (path.endsWith('/') && script.startsWith(path)),
    );
    if (isWritten || supplied.includes(script) || (posix.isAbsolute(script) && existsSync(script))) continue;
    if (await hasPath(repository, base, script)) continue;
    // What is ignored, as a package's programs are, is for `setup` to make.
    if (await isIgnored(repository, script)) continue;

    const fix =
      script === PROJECT_GATE
        ? "Pass --gate 'your test command', or commit that script."
        : 'Commit that script, or use bin/gate and pass --gate.';
    throw new Refusal(`The pattern runs the gate ${script}, which is not committed and which no step writes. ${fix}`);
  }
}

/** Only the plan is copied into the run. Any other path is read in the worktree, which has just what is committed. */
async function insistOnPaths(
  { repository }: RunStorage,
  { programs, parameters }: RunDraft,
  base: string,
): Promise<void> {
  for (const { name, kind, declaredPlanSource } of entryParameters(programs.main)) {
    const path = kind === 'path' && !declaredPlanSource ? parameters[name] : undefined;
    if (!path || posix.isAbsolute(path) || !existsSync(join(repository.root, path))) continue;
    if (await hasPath(repository, base, posix.normalize(path).replace(/^\.\/?$/, ''))) continue;
    throw new Refusal(
      `${path}, given as ${name}, is not committed, so the run would not find it. Commit it, or pass --copy ${path}.`,
    );
  }
}
