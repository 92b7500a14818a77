import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '../../catalog/catalog.js';
import { writeText } from '../../catalog/files.js';
import { jobFile, type StepResult } from '../../github/job/job-files.js';
import { fetchRun, latestRemoteGeneration } from '../../github/sync/remote-run.js';
import type { RunOrigin } from '../../ledger/origin.js';
import { currentHalt } from '../../ledger/view.js';
import { decidePlan } from '../../run/lifecycle/decide.js';
import { draftRun, type RunDraft } from '../../run/lifecycle/draft.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { nextGeneration } from '../../run/store/identity.js';
import { GOAL_CHECK } from '../../run/store/layout.js';
import { formatTime } from '../../text/format.js';
import { enterHome } from '../job/home.js';
import type { Job } from '../job/job.js';
import { skipped } from '../job/result.js';
import { carryOut, startRun, withHolder } from '../job/runs.js';
import { runScheduledGoal } from './scheduled-goal.js';

export interface PlanRequest {
  /** Without one, the pattern that claims `flag`, or else the default one. */
  readonly selector?: string;
  readonly flag?: 'until' | 'map';
  /** A file of the repository, or text that stands for one. */
  readonly source?: { readonly path: string; readonly text?: string };
  readonly parameters: Readonly<Record<string, string>>;
  readonly origin: RunOrigin;
  readonly base?: string;
  readonly restart: boolean;
  /** Another id under which this request may have a run already. */
  readonly alias?: (draft: RunDraft) => string;
  /** Called only when a new run starts, with its id. */
  readonly supplement?: (id: string) => Promise<Supplement>;
}

/** What agents are given with the plan, though it is no part of the run's id. */
export interface Supplement {
  readonly text?: string;
  readonly attachments: Readonly<Record<string, Uint8Array>>;
  readonly commentsLeftOut?: number;
}

export async function runPlan(job: Job, request: PlanRequest): Promise<StepResult> {
  const home = await enterHome(job, request.base);
  const draft = await draftInJob(job, request);
  const origin = { ...request.origin, selector: draft.selector };

  let latestId: string | undefined;
  for (const id of new Set([draft.id, request.alias?.(draft) ?? draft.formerId ?? draft.id]))
    latestId ??= await latestRemoteGeneration(job.remote, id);
  const stored = latestId === undefined ? undefined : await fetchRun(job.storage, job.remote, latestId);
  const restart = request.restart && !(stored && beganHere(job, stored));
  const latest = stored && (await withHolder(job, stored));

  const until = stored && currentHalt(stored.view)?.pause?.until;
  if (until && Date.parse(until) > Date.now() && job.runner.event.name === 'schedule' && !restart) {
    return skipped(`Run ${stored.id} waits for its provider's limit to reset, at ${formatTime(until)}.`, stored.view);
  }

  if (request.flag === 'until' && latest && !latest.holder && !restart) {
    const { run } = latest;
    const again = {
      id: nextGeneration(run.id),
      home,
      origin: { ...origin, rechecks: run.id },
      supply: scriptOf(run, GOAL_CHECK),
    };
    return runScheduledGoal(job, run, home, () => startRun(job, draft, again));
  }

  const decision = decidePlan(draft, latest, { restart });
  if (decision.kind !== 'start') return carryOut(job, decision, { home, byPerson: true });

  const { text = '', attachments, commentsLeftOut } = (await request.supplement?.(decision.id)) ?? {};
  const source = draft.source && { ...draft.source, text: draft.source.text + text, attachments };
  return startRun(job, { ...draft, source }, { id: decision.id, home, origin: { ...origin, commentsLeftOut } });
}

export function draftInJob(
  { storage, runner, packageRoot }: Job,
  { selector: pattern, flag, source, parameters }: Pick<PlanRequest, 'selector' | 'flag' | 'source' | 'parameters'>,
): Promise<RunDraft> {
  let path = source?.path;
  if (source?.text !== undefined) {
    path = join(jobFile(runner, 'plans'), source.path);
    writeText(path, source.text);
  }

  const repositoryRoot = storage.repository.root;
  return draftRun(storage, {
    cwd: repositoryRoot,
    openCatalog: (plan) => new Catalog({ packageRoot, repositoryRoot, plan }),
    pattern,
    parameters,
    ...(flag && pattern === undefined ? { flags: new Map([[`--${flag}`, path]]) } : { plan: path }),
  });
}

/** A job that is run again must continue what it began, and not begin again. */
export function beganHere({ runner }: Job, { view }: StoredRun): boolean {
  return view.origin.begunBy === runner.workflowRun.id;
}

/** One of a run's scripts, to supply to a later run. */
export function scriptOf({ directory }: StoredRun, path: string): Record<string, string> {
  const file = join(directory, path);
  return existsSync(file) ? { [path]: readFileSync(file, 'utf8') } : {};
}
