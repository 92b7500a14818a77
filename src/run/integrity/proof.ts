import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { changedPaths } from '../../git/diff.js';
import { mergeBase } from '../../git/history.js';
import { editTree, readBlob, type TreeEdit } from '../../git/trees.js';
import type { ProofName, ProofPlan } from '../../ledger/proof.js';
import type { Settings } from '../../options/settings.js';
import { scriptsRunBy } from '../../pattern/scripts.js';
import { globMatcher } from '../files/globs.js';
import type { Run } from '../run.js';
import { PROJECT_GATE } from '../store/layout.js';
import { CONFIGURATION, PROSE, TEST_FILE } from './file-kinds.js';
import { type Mixer, mixerFor } from './mixed-files.js';

export type Comparison = Exclude<ProofName, 'clean'>;

/** One changed file, and what each comparison puts in its place. Absent where it needs nothing else. */
interface Part {
  readonly path: string;
  /** The base's checks, for the new code. */
  readonly oldChecks?: TreeEdit;
  /** The base's code, for the new checks. */
  readonly oldCode?: TreeEdit;
  readonly isTest: boolean;
  /** It changes or deletes a check that the base has. */
  readonly changesCheck: boolean;
}

const MOST_NAMED = 20;

/** Which proofs the finished commit needs. It is compared with where it last met the home branch. */
export async function planProof(
  run: Run,
  settings: Settings,
  commit: string,
  homeTip: string | undefined,
): Promise<{ plan: ProofPlan; names: ProofName[] }> {
  const base = (homeTip && (await mergeBase(run.storage.repository, commit, homeTip))) || run.view.started.base;
  const { parts } = await compareWork(run, settings, base, commit);
  const changedChecks = parts.filter(({ changesCheck }) => changesCheck).map(({ path }) => path);
  const changesCode = parts.some(({ path, oldCode }) => oldCode && !PROSE.test(path));
  const changesTests = parts.some(({ isTest, oldChecks }) => isTest && oldChecks);

  const names: ProofName[] = ['clean'];
  if (changedChecks.length > 0) names.push('old_checks');
  if (changesCode && changesTests) names.push('old_code');
  return { names, plan: { base, changesCode, changesTests, changedChecks: changedChecks.slice(0, MOST_NAMED) } };
}

/** Sorts the changes between two commits into code and checks, and can make a commit that has only one of them. */
export async function compareWork(
  run: Run,
  settings: Settings,
  base: string,
  commit: string,
): Promise<{ parts: Part[]; commitFor: (comparison: Comparison) => Promise<string> }> {
  const { repository } = run.storage;
  const changed = await changedPaths(repository, base, commit);
  const scripts = changed.length > 0 ? await gateScripts(run, base) : [];
  const corrected = globMatcher(settings.testFiles);

  const parts: Part[] = [];
  for (const { path, change } of changed) {
    const whole = { path, from: base };
    const isTest = corrected(path) ?? (TEST_FILE.test(path) && !PROSE.test(path));
    const isCheck =
      isTest || (corrected(path) ?? (scripts.includes(path) || (CONFIGURATION.test(path) && !PROSE.test(path))));
    const mix = change === 'modified' && corrected(path) === undefined ? mixerFor(path) : undefined;

    // New configuration can switch the old tests off as well as an edit can.
    if (isCheck) parts.push({ path, isTest, oldChecks: whole, changesCheck: change !== 'added' || !isTest });
    else if (mix)
      parts.push(
        mixedPart(whole, mix, await readBlob(repository, base, path), await readBlob(repository, commit, path)),
      );
    else parts.push({ path, isTest, oldCode: whole, changesCheck: false });
  }

  return {
    parts,
    async commitFor(comparison) {
      const edits = parts.flatMap(
        ({ oldChecks, oldCode }) => (comparison === 'old_checks' ? oldChecks : oldCode) ?? [],
      );
      return repository.commit(await editTree(repository, commit, edits), [commit], `Proof: ${comparison}\n`);
    },
  };
}

function mixedPart(whole: TreeEdit, mix: Mixer, before: string, after: string): Part {
  const [withOldChecks, withOldCode] = [mix(after, before), mix(before, after)];
  const isTest = whole.path.endsWith('.rs');
  const hasNewChecks = withOldChecks !== after || withOldCode !== before;
  const hadChecks = !isTest || mix(before, '') !== before;
  return {
    path: whole.path,
    isTest,
    oldChecks: hasNewChecks ? { ...whole, text: `${withOldChecks}\n` } : undefined,
    oldCode: withOldChecks === before ? undefined : { ...whole, text: `${withOldCode}\n` },
    changesCheck: withOldChecks !== after && hadChecks,
  };
}

/** What the project's gate runs, and the shell scripts that the base's npm scripts do. */
async function gateScripts({ directory, storage: { repository } }: Run, base: string): Promise<string[]> {
  const inBase = (path: string): Promise<string> => readBlob(repository, base, path).catch(() => '');
  const own = join(directory, PROJECT_GATE);
  const gate = existsSync(own) ? readFileSync(own, 'utf8') : await inBase(PROJECT_GATE);
  const viaNpm = /\b(npm|pnpm|yarn|bun)\b/.test(gate) ? (await inBase('package.json')).match(/[\w./-]+\.sh\b/g) : [];
  return [PROJECT_GATE, ...scriptsRunBy(gate), ...(viaNpm ?? [])].map((path) => posix.normalize(path));
}
