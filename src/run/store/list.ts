import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listRefs } from '../../git/refs.js';
import { stateRef } from '../../git/state-ref.js';
import { parseRunId } from './identity.js';
import { LEDGER } from './layout.js';
import type { RunStorage } from './storage.js';

/** The runs that have a directory or a state ref here. */
export async function listRuns(storage: RunStorage): Promise<string[]> {
  const plans = namesIn(dirname(dirname(storage.runsDirectory('any'))));
  const inDirectories = plans.flatMap((plan) => runsOf(storage, plan));
  const refs = await listRefs(storage.repository, stateRef('*'));
  const inRefs = refs.flatMap((ref) => ref.split('/')[2] ?? []);
  return [...new Set([...inDirectories, ...inRefs])].filter((id) => parseRunId(id)).sort();
}

/** The newest generation of a run, if it has ever been started. */
export async function latestGeneration(storage: RunStorage, id: string): Promise<string | undefined> {
  const { first, plan } = parseRunId(id)!;
  const generations = [...(await listRuns(storage)), ...runsOf(storage, plan)].filter(
    (each) => parseRunId(each)?.first === first,
  );
  return generations.sort((a, b) => parseRunId(a)!.generation - parseRunId(b)!.generation).at(-1);
}

function runsOf(storage: RunStorage, plan: string): string[] {
  const directory = storage.runsDirectory(plan);
  return namesIn(directory).filter((id) => existsSync(join(directory, id, LEDGER)));
}

function namesIn(directory: string): string[] {
  return existsSync(`${directory}/.`) ? readdirSync(directory) : [];
}
