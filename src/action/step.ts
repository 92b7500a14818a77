import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as core from '@actions/core';
import { type JobRecord, readJobRecord, type StepResult, writeJobRecord } from '../github/job/job-files.js';
import { readRunner, type Runner } from '../github/job/runner.js';
import { jobIdentity } from '../github/sync/claim.js';
import { type Trigger, triggerOf } from '../github/trigger/event.js';
import { type Inputs, readInputs } from './inputs.js';
import { catchUpAfterCancel } from './job/after-cancel.js';
import { openWorkspace, type Process, type SignedIn, signIn, type Step } from './job/job.js';
import { skipped } from './job/result.js';
import { afterGate } from './job/runs.js';
import { runSelfTest } from './selftest/selftest.js';
import { runCommand } from './triggers/commands.js';
import { runInputs } from './triggers/dispatch.js';
import { runIssue } from './triggers/label.js';
import { runRedCi, runReview, runWaiting } from './triggers/pull-events.js';

/** One use of the action. With gates as steps a job has several, and only the first reads the event. */
export async function runStep(process: Process): Promise<StepResult> {
  const runner = readRunner(process.env);
  const inputs = readInputs(process.env);
  const earlier = inputs.gatesAsSteps ? readJobRecord(runner) : undefined;
  const record = earlier ?? newRecord(runner, inputs);
  const step = { ...process, runner, inputs, record };
  if (record.result) {
    if (inputs.cancelled) await catchUpAfterCancel(step, record.result);
    return record.result;
  }
  // The last step runs whatever became of those before it, so it begins nothing that they did not.
  if (inputs.cancelled && !record.handed) return skipped('The job was cancelled.');
  if (inputs.lastStep && inputs.gatesAsSteps && !earlier)
    return skipped('An earlier step failed, and its log says why. Once that is fixed, run the job again.');
  if (!inputs.gatesAsSteps) return act(step);

  core.exportVariable('GANTRY_NEXT', 'none');
  core.exportVariable('GANTRY_GATE', '');
  try {
    const result = await act(step);
    if (!result.gateFollows) writeJobRecord(runner, { ...record, result });
    return result;
  } catch (error) {
    writeJobRecord(runner, { ...record, result: skipped('An earlier Gantry step of this job failed, and says why.') });
    throw error;
  }
}

async function act(step: Step): Promise<StepResult> {
  if (step.inputs.selfTest) return runSelfTest(await signIn(step));
  const { handed } = step.record;
  const trigger = handed ? ({ kind: 'gate', handed } as const) : triggerFor(step);
  if (trigger.kind === 'none') return skipped(trigger.why);

  const signedIn = await signIn(step);
  let result =
    trigger.kind === 'gate'
      ? await afterGate(await openWorkspace(signedIn), trigger.handed)
      : await answer(signedIn, trigger);
  while (result.waiting) result = await runWaiting(signedIn, result.waiting, result);
  return result;
}

function answer(step: SignedIn, trigger: Exclude<Trigger, { kind: 'none' }>): Promise<StepResult> {
  switch (trigger.kind) {
    case 'inputs':
      return runInputs(step, trigger);
    case 'label':
      return runIssue(step, trigger);
    case 'comment':
      return runCommand(step, trigger);
    case 'review':
      return runReview(step, trigger);
    case 'ci':
      return runRedCi(step, trigger);
  }
}

function triggerFor({ runner, inputs }: Step): Trigger {
  // The first job of a matrix workflow has dealt with the event.
  if (inputs.matrixBranch !== undefined || inputs.matrix === 'join') return { kind: 'inputs' };
  const { label, source, prompt, run, pattern } = inputs;
  const given = (source ?? prompt ?? run) ? 'plan' : pattern ? 'pattern' : 'nothing';
  const payload: unknown = JSON.parse(readFileSync(runner.event.path, 'utf8'));
  return triggerOf(runner.event.name, payload, { label, workflow: runner.workflow, given });
}

function newRecord(runner: Runner, inputs: Inputs): JobRecord {
  const id = jobIdentity(runner.workflowRun, randomBytes(4).toString('hex'));
  return { id, deadline: Date.now() + inputs.jobTimeoutMs };
}
