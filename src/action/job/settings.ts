import type { Budgets, JobMetadata } from '../../ledger/origin.js';
import type { RunSettings } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { ACTION_DEFAULTS, type Settings } from '../../options/settings.js';
import { optionsToContinue, optionsToStart } from '../../run/lifecycle/options.js';
import type { Inputs } from '../inputs.js';
import type { Job } from './job.js';

/** The options with which a job works on a run, and what it notes about itself. */
export interface JobSettings extends RunSettings {
  readonly metadata: JobMetadata;
}

export function settingsToStart(job: Job, defaults = ACTION_DEFAULTS): JobSettings {
  const budgetInputs = budgetsAmong(job.inputs);
  return {
    ...optionsToStart({ given: givenBy(job.inputs), root: job.storage.repository.root, defaults }),
    metadata: { budgetInputs, maxJobs: budgetInputs.maxJobs, jobsUsed: 1, ciWorkflow: job.inputs.ciWorkflow },
  };
}

/** Every job is given the inputs anew. So a budget that a person raised stays raised until its input changes. */
export function settingsToContinue(job: Job, view: RunView, raised: Budgets = {}): JobSettings {
  const { budgetInputs: before = {}, maxJobs = job.inputs.maxJobs, jobsUsed = 1 } = view.origin;
  const now = budgetsAmong(job.inputs);
  const latest = (name: keyof Budgets): number | undefined =>
    raised[name] ?? (now[name] === before[name] ? undefined : now[name]);

  const given = {
    ...givenBy(job.inputs),
    maxSessions: latest('maxSessions'),
    maxCostUsd: latest('maxCostUsd'),
    maxMonthlyCostUsd: latest('maxMonthlyCostUsd'),
  };
  const asked = Object.entries(now).filter(([, value]) => value !== undefined);
  return {
    ...optionsToContinue(view, { given, root: job.storage.repository.root, defaults: ACTION_DEFAULTS }),
    metadata: {
      budgetInputs: { ...before, ...Object.fromEntries(asked) },
      maxJobs: latest('maxJobs') ?? maxJobs,
      jobsUsed,
      // To take the input away is the way out for a run whose CI cannot be started.
      ciWorkflow: job.inputs.ciWorkflow ?? (currentHalt(view)?.pause?.reason === 'ci' ? null : undefined),
    },
  };
}

function givenBy({ settings }: Inputs): Partial<Settings> {
  return { ...settings, finish: 'branch' };
}

function budgetsAmong({ settings: { maxSessions, maxCostUsd, maxMonthlyCostUsd }, maxJobs }: Inputs): Budgets {
  return { maxSessions, maxCostUsd, maxMonthlyCostUsd, maxJobs };
}
