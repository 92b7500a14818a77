import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { recoverCheckout } from '../../git/checkout-swap.js';
import { Repository } from '../../git/repository.js';
import type { Settings } from '../../options/settings.js';
import type { Environment } from '../../process/child.js';
import type { Redactor } from '../../process/redactor.js';
import type { RunStorage } from '../../run/store/storage.js';
import type { Runner } from './runner.js';

/** What one step of a job leaves for the next. */
export interface JobRecord {
  /** The job's name in a ledger. */
  readonly id: string;
  readonly deadline: number;
  readonly handed?: HandedGate;
  /** How the run ended for this job, for the workflow's last step to repeat. */
  readonly result?: StepResult;
}

/** A run that waits for a `gantry gate` step. */
export interface HandedGate {
  readonly run: string;
  /** The gates to run. There is more than one only where branches run in parallel. */
  readonly keys: readonly string[];
  readonly settings: Settings;
  /** A digest of each variable that the action's step had, which shows what the gate's step alone has. */
  readonly variables: readonly string[];
  /** Set once the run is claimed: the tip of its branch on the server. */
  readonly held?: { readonly tip?: string };
}

export interface StepResult {
  readonly status: 'complete' | 'stopped' | 'paused' | 'skipped';
  /** For the log. */
  readonly message: string;
  readonly fails?: boolean;
  /** The run is not over for this job: a gate step and another use of the action come next. */
  readonly gateFollows?: boolean;
  /** The run is over, and this job works on these next. */
  readonly waiting?: Waiting;
  readonly outputs?: Readonly<Record<string, string | number | undefined>>;
}

/** What was asked on a pull request while a run had it. */
export interface Waiting {
  readonly pull: number;
  readonly keys: readonly string[];
}

type Place =
  'job.json' | 'git.json' | 'runs' | 'machine' | 'plans' | 'agents' | 'bin' | 'artifacts' | 'signing-key' | 'published';

/** The runner empties its temporary folder between jobs. */
export function jobFile({ temp }: Pick<Runner, 'temp'>, place: Place): string {
  return join(temp, 'gantry', place);
}

export function readJobRecord(runner: Runner): JobRecord | undefined {
  const file = jobFile(runner, 'job.json');
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as JobRecord) : undefined;
}

export function writeJobRecord(runner: Runner, record: JobRecord): void {
  const file = jobFile(runner, 'job.json');
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, JSON.stringify(record));
  renameSync(`${file}.new`, file);
}

export async function openRunnerStorage(runner: Runner, env: Environment, redactor: Redactor): Promise<RunStorage> {
  const machineRoot = jobFile(runner, 'machine');
  recoverCheckout(runner.workspace);
  const repository = await Repository.open(runner.workspace, env, { machineRoot });
  // A session may have changed git's configuration since the job's first step read it.
  repository.pin(jobFile(runner, 'git.json'), 'all');
  return { repository, machineRoot, redactor, runsDirectory: () => jobFile(runner, 'runs') };
}
