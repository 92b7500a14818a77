import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Programs, programsOf } from '../../catalog/bundle.js';
import { removeStaleLock } from '../../git/refs.js';
import { stateRef, unpackState } from '../../git/state-ref.js';
import { readBlob } from '../../git/trees.js';
import type { Entry } from '../../ledger/events.js';
import { parseLedger } from '../../ledger/format.js';
import type { RunView } from '../../ledger/run-view.js';
import { viewOf } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { endSurvivors } from '../../process/launch.js';
import { restoreFrozenFiles } from '../integrity/guard.js';
import { Run } from '../run.js';
import { readBundle } from '../store/frozen.js';
import { parseRunId } from '../store/identity.js';
import { LEDGER } from '../store/layout.js';
import { readLedgerText } from '../store/ledger-file.js';
import { lockHolder, lockRun } from '../store/lock.js';
import { pathsOf, type RunPaths } from '../store/paths.js';
import { makeRunsFolder } from '../store/runs-folder.js';
import type { RunStorage } from '../store/storage.js';

/** A run to look at. */
export interface StoredRun {
  readonly id: string;
  readonly directory: string;
  readonly entries: readonly Entry[];
  readonly view: RunView;
  readonly programs: Programs;
  /** A process of this machine has it now. */
  readonly live: boolean;
}

/** Takes no lock, and appends nothing. */
export async function readRun(storage: RunStorage, id: string): Promise<StoredRun | undefined> {
  if (!parseRunId(id)) return undefined;
  const paths = pathsOf(storage, id);
  const { text, fromRef } = await newestLedger(storage, paths, id);
  if (text === '') return undefined;

  const directory = fromRef ? storage.repository.scratch(`${id}-${fromRef}`) : paths.directory;
  if (fromRef && !existsSync(directory)) await unpackState(storage.repository, fromRef, directory);
  const entries = parseLedger(text, paths.ledger);
  const view = viewOf(entries);
  const live = lockHolder(paths.locks) !== undefined;
  if (!live) restoreFrozenFiles(paths);
  let programs: Programs | undefined;
  return {
    id,
    directory,
    entries,
    view,
    live,
    get programs() {
      return (programs ??= programsOf(readBundle(directory), view.started.pattern));
    },
  };
}

/** Takes the run, after putting right whatever a process that died with it left behind. */
export async function openRun(storage: RunStorage, id: string): Promise<Run> {
  const paths = pathsOf(storage, id);
  const release = await lockRun(paths.locks, id);
  try {
    await endSurvivors(paths.children);
    removeStaleLock(storage.repository, stateRef(id));
    restoreFrozenFiles(paths);

    const { text, fromRef, saved } = await newestLedger(storage, paths, id);
    if (text === '') throw new Refusal(`There is no run ${id} here. To list the runs: gantry status`);
    const entries = parseLedger(text, paths.ledger);
    if (fromRef) await rebuildDirectory(storage, paths, fromRef, text, entries);

    const { pattern, branch } = viewOf(entries.slice(0, 1)).started;
    removeStaleLock(storage.repository, `refs/heads/${branch}`);
    const bundle = readBundle(paths.directory);
    return new Run(storage, paths, {
      ledger: text,
      entries,
      bundle,
      programs: programsOf(bundle, pattern),
      saved,
      release,
    });
  } catch (error) {
    release();
    throw error;
  }
}

interface Newest {
  readonly text: string;
  /** The state commit that the text is from, where the directory is behind it. */
  readonly fromRef?: string;
  /** How many of its events the state ref has. */
  readonly saved: number;
}

async function newestLedger({ repository }: RunStorage, paths: RunPaths, id: string): Promise<Newest> {
  const commit = await repository.resolve(stateRef(id));
  const stored = commit === undefined ? '' : `${await readBlob(repository, commit, LEDGER)}\n`;
  const saved = stored.split('\n').length - 1;

  const local = existsSync(paths.directory) ? readLedgerText(paths.spareLedger) || readLedgerText(paths.ledger) : '';
  return local.startsWith(stored) ? { text: local, saved } : { text: stored, fromRef: commit, saved };
}

async function rebuildDirectory(
  storage: RunStorage,
  paths: RunPaths,
  commit: string,
  text: string,
  entries: readonly Entry[],
): Promise<void> {
  const { directory } = paths;
  const fresh = `${directory}.new`;
  makeRunsFolder(dirname(directory));
  await unpackState(storage.repository, commit, fresh);

  // Git keeps no empty folder, and an empty list is still a list.
  const outputs = entries.flatMap((entry) => (entry.type === 'step-ended' ? Object.values(entry.outputs ?? {}) : []));
  for (const { path, text: content, value } of outputs) {
    if (content === undefined && value === undefined && !existsSync(join(fresh, path)))
      mkdirSync(join(fresh, path), { recursive: true });
  }

  // Work of this machine that the other side never saw is set aside, not dropped.
  if (!text.startsWith(readLedgerText(paths.ledger))) renameSync(directory, `${directory}.superseded-${Date.now()}`);
  for (const stale of [directory, paths.recovery]) rmSync(stale, { recursive: true, force: true });
  renameSync(fresh, directory);
}
