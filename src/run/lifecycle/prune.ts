import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutOf, deleteRefAt, mayBeCheckedOut, refTips } from '../../git/refs.js';
import type { Remote } from '../../git/remote.js';
import type { Repository } from '../../git/repository.js';
import type { Digest } from '../../ledger/digest.js';
import { RunIndex } from '../store/all-runs.js';
import { PATCHES } from '../store/layout.js';
import { lockHolder } from '../store/lock.js';
import { pathsOf } from '../store/paths.js';
import type { RunStorage } from '../store/storage.js';
import { IGNORED } from '../worktree/ignored-files.js';
import { LEFT_OUT } from '../worktree/left-out.js';
import { type ReasonToKeep, reasonsToKeep } from './prunable.js';

type Refs = ReadonlyMap<string, string>;

/** All that would go of one run. */
export interface Removal {
  readonly run: Digest;
  readonly refsHere: Refs;
  readonly refsOnServer: Refs;
  readonly paths: readonly string[];
  /** The folders among them with work that no commit has. */
  readonly onlyCopies: readonly string[];
}

const GLOBS = ['refs/gantry/', 'refs/heads/'];
const RUNS_A_PUSH = 100;

/** Changes nothing. */
export async function planPruning(
  storage: RunStorage,
  remote: Remote | undefined,
  olderThanMs: number,
): Promise<{ removals: Removal[]; kept: Map<string, ReasonToKeep> }> {
  const { repository } = storage;
  const here = await refTips(repository, ...GLOBS);
  const onServer = (await remote?.list(...GLOBS.map((glob) => `${glob}*`))) ?? new Map<string, string>();
  const index = new RunIndex(storage);
  if (remote) await index.fetch(remote, onServer);
  const { digests } = await index.read(onServer);

  const homes = new Set(digests.flatMap(({ home }) => onServer.get(`refs/heads/${home}`) ?? []));
  await remote?.fetch(...homes);
  const kept = await reasonsToKeep(digests, {
    now: Date.now(),
    olderThanMs,
    checkBranch: async (run) =>
      lockHolder(pathsOf(storage, run.id).locks) ? 'unfinished' : checkBranch(repository, run, here, onServer),
  });

  const removals = digests
    .filter(({ id }) => !kept.has(id))
    .map((run): Removal => {
      const { directory, machine, report } = pathsOf(storage, run.id);
      const ownBranch = run.isRevision ? undefined : `refs/heads/${run.branch}`;
      const folder = `refs/gantry/${run.id}/`;
      const among = (refs: Refs): Refs =>
        new Map([...refs].filter(([ref]) => ref === ownBranch || ref.startsWith(folder)));
      return {
        run,
        refsHere: among(here),
        refsOnServer: among(onServer),
        paths: [directory, machine, report].filter((path) => existsSync(path)),
        onlyCopies: [LEFT_OUT, IGNORED, PATCHES].map((name) => join(directory, name)).filter(holdsFiles),
      };
    });
  return { removals, kept };
}

/** GitHub closes a pull request whose branch is deleted or merged, and git can tell no more than that. */
async function checkBranch(
  repository: Repository,
  { branch, home }: Digest,
  here: Refs,
  onServer: Refs,
): Promise<ReasonToKeep | undefined> {
  const isMerged = async (refs: Refs, into: readonly Refs[]): Promise<boolean> => {
    const tip = refs.get(`refs/heads/${branch}`);
    if (tip === undefined) return true;
    for (const homeTip of into.flatMap((each) => each.get(`refs/heads/${home}`) ?? [])) {
      if (await repository.isAncestor(tip, homeTip)) return true;
    }
    return false;
  };
  if (!(await isMerged(onServer, [onServer]))) return 'pull-request';
  if (!(await isMerged(here, [here, onServer]))) return 'unmerged';
  return mayBeCheckedOut(repository, branch) && (await checkoutOf(repository, branch)) ? 'checked-out' : undefined;
}

/** A ref that has moved since the plan stays. The server goes first, so that its refusal leaves the run whole. */
export async function prune(
  storage: RunStorage,
  remote: Remote | undefined,
  removals: readonly Removal[],
): Promise<void> {
  for (let at = 0; at < removals.length; at += RUNS_A_PUSH) {
    const batch = removals.slice(at, at + RUNS_A_PUSH);
    await remote?.deleteAt(new Map(batch.flatMap(({ refsOnServer }) => [...refsOnServer])));
    for (const { refsHere, paths } of batch) {
      for (const [ref, commit] of refsHere) await deleteRefAt(storage.repository, ref, commit);
      for (const path of paths) rmSync(path, { recursive: true, force: true });
    }
  }
}

function holdsFiles(folder: string): boolean {
  return existsSync(folder) && readdirSync(folder).length > 0;
}
