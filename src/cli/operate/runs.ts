import type { Command } from 'commander';
import { RemoteError } from '../../git/remote-error.js';
import { originOf } from '../../git/remote.js';
import { stateRef } from '../../git/state-ref.js';
import type { Digest } from '../../ledger/digest.js';
import { listedSummary } from '../../report/summary.js';
import { notice } from '../../report/terminal/lines.js';
import { allRunsLines } from '../../report/terminal/run-list.js';
import { RunIndex } from '../../run/store/all-runs.js';
import { lockHolder } from '../../run/store/lock.js';
import { pathsOf } from '../../run/store/paths.js';
import { openLocalStorage, type RunStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';

export function mountRuns(program: Command, context: Context): void {
  program
    .command('runs')
    .summary('list all runs, and what each month cost')
    .description("Lists this clone's runs and those on origin, newest first. It fetches their ledgers, and no log.")
    .option('--json', 'print an array, with an object for each run')
    .action(({ json = false }: { json?: boolean }) => runs(context, { json }));
}

async function runs(context: Context, { json }: { json: boolean }): Promise<void> {
  const storage = await openLocalStorage(context.cwd, context.env);
  const errors = new Screen(context, 'stderr');
  const warn = (text: string): void => errors.print([notice(text, errors.style)]);

  const index = new RunIndex(storage);
  const refs = await fetchOrigin(storage, index).catch((error: unknown) => {
    if (!(error instanceof RemoteError)) throw error;
    warn(`These are only this clone's runs, because origin did not answer: ${error.message}`);
    return new Map<string, string>();
  });
  const { digests, unreadable } = await index.read(refs);
  for (const id of unreadable) warn(`${id} is left out, because it cannot be read. To see why: gantry status ${id}`);

  const listed = withPulls(digests, refs).map((digest) => ({
    digest,
    live: digest.status !== 'complete' && lockHolder(pathsOf(storage, digest.id).locks) !== undefined,
  }));
  const screen = new Screen(context, 'stdout');
  if (json) screen.printJson(listed.map(({ digest, live }) => ({ ...listedSummary(digest), live })));
  else if (listed.length === 0) screen.print(['This repository has no run yet. Start one with: gantry <plan>']);
  else screen.print(allRunsLines(listed, screen.style));
}

async function fetchOrigin({ repository }: RunStorage, index: RunIndex): Promise<Map<string, string>> {
  const origin = originOf(repository);
  if (!origin) return new Map();
  const refs = await origin.list(stateRef('*'), 'refs/pull/*/head', 'refs/heads/gantry/*');
  await index.fetch(origin, refs);
  return refs;
}

/** A ledger may not name its pull request. Another run on its branch may, or GitHub's ref for one has its commit. */
function withPulls(digests: readonly Digest[], refs: ReadonlyMap<string, string>): Digest[] {
  const byCommit = new Map(
    [...refs].flatMap(([ref, commit]) =>
      ref.startsWith('refs/pull/') ? [[commit, { number: Number(ref.split('/')[2]) }] as const] : [],
    ),
  );
  const ownPull = ({ pull, base, head, branch }: Digest): Digest['pull'] =>
    pull ?? byCommit.get(refs.get(`refs/heads/${branch}`) ?? '') ?? (head === base ? undefined : byCommit.get(head));

  const byBranch = new Map(digests.filter(ownPull).map((digest) => [digest.branch, ownPull(digest)]));
  return digests.map((digest) => ({ ...digest, pull: ownPull(digest) ?? byBranch.get(digest.branch) }));
}
