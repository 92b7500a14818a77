import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder, writeText } from '../../catalog/files.js';
import { LEDGER_FORMAT } from '../../ledger/format.js';
import type { Origin } from '../../ledger/origin.js';
import type { PlanSource, RunSettings, Started } from '../../ledger/run-events.js';
import { Refusal } from '../../pattern/refusal.js';
import { within } from '../files/lookup.js';
import { findList } from '../plan/own-list.js';
import { Run } from '../run.js';
import { ATTACHMENTS, bundleFiles, frozenPlan } from '../store/frozen.js';
import { writeGivenScripts } from '../store/given-scripts.js';
import { GOAL_CHECK, PROJECT_GATE, WORKING_PLAN } from '../store/layout.js';
import { readLedgerText } from '../store/ledger-file.js';
import { lockRun } from '../store/lock.js';
import { pathsOf } from '../store/paths.js';
import { portable } from '../store/portable.js';
import { makeRunsFolder } from '../store/runs-folder.js';
import type { RunStorage } from '../store/storage.js';
import type { RunDraft } from './draft.js';
import { insistOnRepository } from './preflight.js';

export interface NewRun extends RunSettings {
  readonly id: string;
  readonly base: string;
  readonly home?: string;
  /** An existing branch to work on, in place of a new one. */
  readonly branch?: string;
  readonly origin?: Origin;
  /** More files for the orchestration directory, such as an earlier generation's goal check. */
  readonly supply?: Readonly<Record<string, string>>;
}

const EXCERPT_CHARS = 2000;

/** Freezes the draft into a new orchestration directory, and takes the run. */
export async function createRun(storage: RunStorage, draft: RunDraft, start: NewRun): Promise<Run> {
  const { id, settings, config, base, home, branch = `gantry/${id}`, origin = {}, supply = {} } = start;
  const userFolder = join(storage.repository.root, '.gantry', draft.folder);
  const userFiles = filesUnder(userFolder, ['runs']);
  const given = [...(settings.gate ? [PROJECT_GATE] : []), ...(settings.goalCheck ? [GOAL_CHECK] : [])];
  const supplied = [...new Set([...Object.keys(supply), ...userFiles, ...given])];
  await insistOnRepository(storage, draft, start, supplied);

  const paths = pathsOf(storage, id);
  const release = await lockRun(paths.locks, id);
  try {
    if (readLedgerText(paths.ledger) !== '')
      throw new Refusal(`Another process has just begun ${id}. Run the command again.`);
    const { directory } = paths;
    for (const stale of [directory, paths.recovery]) rmSync(stale, { recursive: true, force: true });
    mkdirSync(directory, { recursive: true });
    makeRunsFolder(dirname(directory));

    for (const [path, text] of Object.entries({ ...supply, ...bundleFiles(draft.bundle) }))
      writeText(join(directory, path), text);
    for (const path of userFiles) cpSync(join(userFolder, path), join(directory, path), { dereference: true });
    writeGivenScripts(directory, settings);
    for (const path of supplied.filter((each) => each.startsWith('bin/'))) chmodSync(join(directory, path), 0o755);

    const { plan, name: pattern, parameters } = draft;
    const frozen = freezeSource(storage, draft, directory);
    const source = frozen && { ...frozen, ...(await placeOf(storage, draft.source!, start)) };
    const started: Started = {
      type: 'started',
      format: LEDGER_FORMAT,
      run: id,
      plan,
      pattern,
      parameters,
      source,
      branch,
      home,
      base,
      supplied,
      settings,
      config,
      origin,
    };
    const line = portable({ ...started, at: new Date().toISOString() }, storage.redactor, []);
    return new Run(storage, paths, {
      ledger: `${line}\n`,
      bundle: draft.bundle,
      programs: draft.programs,
      saved: 0,
      release,
    });
  } catch (error) {
    release();
    throw error;
  }
}

async function placeOf(
  { repository }: RunStorage,
  plan: NonNullable<RunDraft['source']>,
  { base, origin }: NewRun,
): Promise<Pick<PlanSource, 'location' | 'list'>> {
  const location = within(repository.root, plan.path);
  // An issue's boxes come from its template ("I have searched the issues"), and say nothing of what is built.
  if (location === undefined && origin?.trigger) return {};
  return { location, list: await findList(repository, base, plan, plan.path) };
}

function freezeSource({ redactor }: RunStorage, { source }: RunDraft, directory: string): PlanSource | undefined {
  if (!source) return undefined;
  const { parameter, name, title, text } = source;
  const frozen = frozenPlan(name.replace(/^\.+/, '') || 'plan');
  writeText(join(directory, frozen), redactor.redact(text));

  for (const [file, bytes] of Object.entries(source.attachments ?? {})) {
    mkdirSync(join(directory, ATTACHMENTS), { recursive: true });
    writeFileSync(join(directory, ATTACHMENTS, file), bytes);
  }
  for (const file of source.directory?.files ?? []) {
    cpSync(join(source.directory!.path, file), join(directory, WORKING_PLAN, file), { dereference: true });
  }
  return {
    parameter,
    path: source.directory ? WORKING_PLAN : frozen,
    title,
    excerpt: redactor.redact(text).slice(0, EXCERPT_CHARS),
  };
}
