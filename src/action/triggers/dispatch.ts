import type { StepResult } from '../../github/job/job-files.js';
import { fetchRun } from '../../github/sync/remote-run.js';
import { mayWrite } from '../../github/trigger/permission.js';
import { haltForPerson } from '../../ledger/queries.js';
import { Refusal } from '../../pattern/refusal.js';
import { decideResume } from '../../run/lifecycle/decide.js';
import { planOfPrompt, PROMPT_PATTERN } from '../../run/lifecycle/prompt-plan.js';
import { type Job, openWorkspace, type SignedIn } from '../job/job.js';
import { skipped } from '../job/result.js';
import { carryOut, withHolder } from '../job/runs.js';
import { workOnBranch } from '../job/worker.js';
import { continueAfterLimits } from './limit-reset.js';
import { runPlan } from './plan.js';
import { resumeRun } from './resume.js';

/** The inputs say what to run. `sender` is whoever caused an event that anyone may cause. */
export async function runInputs(step: SignedIn, { sender }: { sender?: string }): Promise<StepResult> {
  if (sender !== undefined && !(await mayWrite(step.github, sender))) {
    return skipped(`${sender}, who caused this ${step.runner.event.name} event, has no write access.`);
  }

  const { source, prompt, pattern, parameters, run, restart, matrix, matrixBranch } = step.inputs;
  if (run !== undefined) return runById(await openWorkspace(step), run);

  if (matrix === 'join' || matrixBranch !== undefined) {
    throw new Refusal("This job of a matrix needs the `run` input: pass it the first job's `run` output.");
  }
  if (!source && !prompt && !pattern) {
    throw new Refusal('Nothing to run. Give one of the inputs `plan`, `prompt`, `until`, `map`, `pattern` or `run`.');
  }
  const job = await openWorkspace(step);
  const isScheduled = step.runner.event.name === 'schedule';
  if (isScheduled) await continueAfterLimits(job);
  return runPlan(job, {
    selector: pattern ?? (prompt && PROMPT_PATTERN),
    flag: source?.input === 'plan' ? undefined : source?.input,
    source: prompt ? planOfPrompt(prompt) : source && { path: source.path },
    parameters,
    origin: {
      trigger: isScheduled ? 'schedule' : 'dispatch',
      prompted: prompt ? true : undefined,
    },
    restart,
  });
}

async function runById(job: Job, id: string): Promise<StepResult> {
  const stored = await fetchRun(job.storage, job.remote, id);
  if (!stored) {
    throw new Refusal(
      `There is no run "${id}". A run's id is its branch's name without "gantry/", such as plan-1a2b3c4d.`,
    );
  }

  const { view } = stored;
  const { matrix, matrixBranch } = job.inputs;
  if (matrixBranch !== undefined) return workOnBranch(job, stored, matrixBranch);

  const decision = decideResume(await withHolder(job, stored));
  const { actor } = job.runner;
  if (!actor.endsWith('[bot]') && matrix !== 'join') {
    return decision.kind === 'continue' ? resumeRun(job, stored, { by: actor }) : carryOut(job, decision, {});
  }
  // Our own dispatch, which may come late or twice.
  const halt = haltForPerson(view);
  const hasReset = Date.parse(halt?.pause?.until ?? '') <= Date.now();
  return decision.kind === 'continue' && halt && !hasReset
    ? skipped(`Run ${id} has since halted, and waits for a person.`, view)
    : carryOut(job, decision, {});
}
