import { normalize } from 'node:path';
import { originOf } from '../../git/remote.js';
import { isFromGitHub } from '../../ledger/queries.js';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';
import { notice } from '../../report/terminal/lines.js';
import { runListLines } from '../../report/terminal/run-list.js';
import { indented, styleFor } from '../../report/terminal/style.js';
import { readRun, type StoredRun } from '../../run/lifecycle/open.js';
import { isNamedByTool } from '../../run/plan/naming.js';
import { parseRunId, planName } from '../../run/store/identity.js';
import { listRuns } from '../../run/store/list.js';
import type { RunStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { fetchFromGitHub } from './remote.js';

export const RUN_ARGUMENT = 'a run id, or the plan; not needed when there is one run';

/** Whether a run is one that the command could mean, where there are several and none is named. */
type Fits = (run: StoredRun) => boolean;

export async function findRun(
  context: Context,
  storage: RunStorage,
  word: string | undefined,
  fits?: Fits,
): Promise<StoredRun> {
  if (word === undefined) return freshest(context, storage, await onlyRun(storage, fits));

  const local = await namedRun(storage, word);
  if (local) return freshest(context, storage, local);

  const fetched = parseRunId(word) && (await fetchFromGitHub(storage, word));
  if (fetched) return fetched;
  const guess = suggest(word, await listRuns(storage));
  throw new Refusal(`This repository has no run "${word}".${guess} To list its runs: gantry runs`);
}

/** Reads `[run] [detail]`, where one word alone may be either. */
export async function findRunAndDetail(
  context: Context,
  storage: RunStorage,
  words: readonly (string | undefined)[],
  fits?: Fits,
): Promise<{ run: StoredRun; detail?: string }> {
  const [first, second] = words;
  const isDetail =
    first !== undefined && second === undefined && !parseRunId(first) && !(await namedRun(storage, first));
  const [word, detail] = isDetail ? [undefined, first] : words;
  return { run: await findRun(context, storage, word, fits), detail };
}

/** A run from GitHub may have continued there. Out of reach of it, the copy here can still be read. */
export async function freshest(context: Context, storage: RunStorage, run: StoredRun): Promise<StoredRun> {
  if (!isFromGitHub(run.view) || run.live) return run;
  try {
    return (await fetchFromGitHub(storage, run.id)) ?? run;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const screen = new Screen(context, 'stderr');
    screen.print([notice(`This copy of the run may be out of date. ${error.message}`, screen.style)]);
    return run;
  }
}

/** The one that was advanced last comes first. */
export async function readRuns(storage: RunStorage, ids: readonly string[]): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const id of ids) {
    const run = await readRun(storage, id);
    if (run) runs.push(run);
  }
  return runs.sort((a, b) => b.view.updatedAt.localeCompare(a.view.updatedAt));
}

async function onlyRun(storage: RunStorage, fits: Fits = () => false): Promise<StoredRun> {
  const runs = await readRuns(storage, await listRuns(storage));
  const [only, another] = runs.length > 1 ? runs.filter(fits) : runs;
  if (only && !another) return only;
  if (runs.length === 0) {
    throw new Refusal(
      originOf(storage.repository)
        ? 'This clone has no run yet. Start one with: gantry <plan>\nTo list the runs on origin: gantry runs'
        : 'This repository has no run yet. Start one with: gantry <plan>',
    );
  }

  const list = indented(runListLines(runs, styleFor({ colour: false, columns: Infinity })));
  throw new Refusal(['There are several runs. Name one, by its id or its plan:', ...list].join('\n'));
}

async function namedRun(storage: RunStorage, word: string): Promise<StoredRun | undefined> {
  const ids = await listRuns(storage);
  if (ids.includes(word)) return readRun(storage, word);

  // A run of a tool's plan, such as `tasks.md`, has the name of its folder or title.
  const isOfPlan = (id: string): boolean => [word, planName(word)].includes(parseRunId(id)?.plan ?? '');
  const runs = await readRuns(storage, isNamedByTool(word) ? ids : ids.filter(isOfPlan));
  // Plans in two folders can share a name.
  const isFromThatFile = ({ view: { started } }: StoredRun): boolean =>
    started.parameters[started.source?.parameter ?? ''] === normalize(word);
  return runs.find(isFromThatFile) ?? runs.find(({ id }) => isOfPlan(id));
}
