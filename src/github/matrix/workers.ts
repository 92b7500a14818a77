import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../engine/stopping.js';
import { changedPaths } from '../../git/diff.js';
import type { Remote } from '../../git/remote.js';
import type { Repository } from '../../git/repository.js';
import { unpackState } from '../../git/state-ref.js';
import { readBlob } from '../../git/trees.js';
import type { Entry } from '../../ledger/events.js';
import { parseLedger } from '../../ledger/format.js';
import type { Pause } from '../../ledger/run-events.js';
import { currentHalt } from '../../ledger/view.js';
import type { Run } from '../../run/run.js';
import { LEDGER } from '../../run/store/layout.js';
import { commitsIn } from '../sync/remote-run.js';
import { runRefs } from '../sync/run-refs.js';
import { nextWave } from './branches.js';

export interface Absorbed {
  /** The workers' refs, which can go once the state that holds their work is pushed. */
  readonly refs: readonly string[];
  /** A branch of the last matrix has not ended. */
  readonly unfinished: boolean;
  /** What halted a worker, where another would fare no better. */
  readonly trouble?: Pause;
}

/** Where a worker keeps its own copy of the run, which continues from the state commit `from`. */
export function workerRef(run: string, from: string, thread: string): string {
  return `${runRefs(run).workers}/${from}/${thread}`;
}

/** Takes into the run what its workers did. Keys and task directories are unique to a thread, so nothing clashes. */
export async function absorbWorkers(run: Run, remote: Remote): Promise<Absorbed> {
  const wave = nextWave(run);
  if (wave.length === 0) return { refs: [], unfinished: false };

  const wasOut = currentHalt(run.view)?.pause?.reason === 'matrix' && run.view.origin.keepsThrough === 'matrix';
  const refs = await remote.list(`${runRefs(run.id).workers}/*`);
  const workers = [...refs].map(([ref, state]) => {
    const [from = '', thread = ''] = ref.split('/').slice(-2);
    return { from, thread, state };
  });
  await remote.fetch(...workers.flatMap(({ from, state }) => [from, state]));

  const pauses: Pause[] = [];
  for (const { from, thread, state } of workers) {
    const since = (await ledgerAt(remote.repository, from)).length;
    const isOfBranch = (entry: Entry): boolean => 'thread' in entry && isWithin(entry.thread, thread);
    if (run.entries.slice(since).some(isOfBranch)) continue;

    const news = (await ledgerAt(remote.repository, state)).slice(since);
    const kept = news.filter((entry) => isOfBranch(entry) || entry.type === 'decorated' || entry.type === 'warned');
    await remote.fetch(...commitsIn(kept));
    await copyChanges(run, from, state);
    for (const entry of kept) run.append(entry);

    const last = news.at(-1);
    if (last?.type === 'paused') pauses.push(last.pause);
  }

  return {
    refs: [...refs.keys()],
    unfinished: wasOut && wave.some(({ thread }) => thread in run.state.threads),
    trouble: pauses.find(({ reason }) => reason === 'provider' || reason === 'fault'),
  };
}

async function ledgerAt(repository: Repository, state: string): Promise<Entry[]> {
  return parseLedger(`${await readBlob(repository, state, LEDGER)}\n`, `${state}:${LEDGER}`);
}

async function copyChanges({ storage: { repository }, directory }: Run, from: string, state: string): Promise<void> {
  const copy = repository.scratch('worker');
  await unpackState(repository, state, copy);

  for (const { path, change } of await changedPaths(repository, from, state)) {
    if (change === 'deleted') rmSync(join(directory, path), { force: true });
    else if (path !== LEDGER) cpSync(join(copy, path), join(directory, path), { verbatimSymlinks: true });
  }
  rmSync(copy, { recursive: true });
}
