import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as core from '@actions/core';
import { type JobRecord, readJobRecord, type StepResult, writeJobRecord } from '../github/job/job-files.js';
import { readRunner, type Runner } from '../github/job/runner.js';
import { jobIdentity } from '../github/sync/claim.js';
import { type Trigger, triggerOf } from '../github/trigger/event.js';
import { type Inputs, readInputs } from './inputs.js';
import { openWorkspace, type Process, signIn, type Step } from './job/job.js';
import { skipped } from './job/result.js';
import { afterGate } from './job/runs.js';
import { runCommand } from './triggers/commands.js';
import { runInputs } from './triggers/dispatch.js';
import { runIssue } from './triggers/label.js';

/** One use of the action. With gates as steps a job has several, and only the first reads the event. */
export async function runStep(process: Process): Promise<StepResult> {
  const runner = readRunner(process.env);
  const inputs = readInputs(process.env);
  const earlier = inputs.gatesAsSteps ? readJobRecord(runner) : undefined;
  if (earlier?.result) return earlier.result;

  const record = earlier ?? newRecord(runner, inputs);
  const step = { ...process, runner, inputs, record };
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
  const { handed } = step.record;
  if (handed) return afterGate(await openWorkspace(await signIn(step)), handed);

  const trigger = triggerFor(step);
  switch (trigger.kind) {
    case 'none':
      return skipped(trigger.why);
    case 'inputs':
      return runInputs(await signIn(step), trigger);
    case 'label':
      return runIssue(await signIn(step), trigger);
    case 'comment':
      return runCommand(await signIn(step), trigger);
  }
}

function triggerFor({ runner, inputs }: Step): Trigger {
  // The first job of a matrix workflow has dealt with the event.
  if (inputs.matrixBranch !== undefined || inputs.matrix === 'join') return { kind: 'inputs' };
  return triggerOf(runner.event.name, JSON.parse(readFileSync(runner.event.path, 'utf8')), inputs.label);
}

function newRecord(runner: Runner, inputs: Inputs): JobRecord {
  const id = jobIdentity(runner.workflowRun, randomBytes(4).toString('hex'));
  return { id, deadline: Date.now() + inputs.jobTimeoutMs };
}
