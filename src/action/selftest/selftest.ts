import { mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import * as core from '@actions/core';
import type { StepResult } from '../../github/job/job-files.js';
import { Refusal } from '../../pattern/refusal.js';
import { quoteWord } from '../../pattern/shell.js';
import { type Job, openWorkspace, type SignedIn } from '../job/job.js';
import { runInputs } from '../triggers/dispatch.js';
import { runPlan } from '../triggers/plan.js';
import { Results } from './results.js';
import { BASE, cleanUp, PREFIX, tryPlatform, tryPullRequest } from './trials.js';

/**
 * Plays the demo on a branch of its own. The first job starts the run and hands it over at once, and the second
 * finishes it, gives the verdict and cleans up. Where no second job can be started, the first does all of that.
 */
export async function runSelfTest(step: SignedIn): Promise<StepResult> {
  const given = step.inputs.run;
  if (given !== undefined && !given.startsWith(`${PREFIX}-`)) {
    throw new Refusal(`Run ${given} is no self-test's. Start the self-test with its \`run\` input empty.`);
  }

  const job = await openWorkspace(withDemo(step));
  const results = new Results();
  // What cannot be removed now cannot be at the end either, and is reported then.
  if (given === undefined) await cleanUp(job).catch(() => {});

  if (await tryPlatform(job, results)) {
    let run = given;
    const isHandedOver = await results.record('handOver', async () => {
      if (given !== undefined) return;
      const { outputs, fails, message } = await start(job);
      run = outputs?.run?.toString();
      if (fails) throw new Error(message);
    });
    if (given === undefined && isHandedOver) return report(job, results, 'paused');
    if (run !== undefined) await finish(job, run, results);
  }
  await results.record('cleanUp', () => cleanUp(job));
  return report(job, results, 'complete');
}

/** In a folder of its own, since the workspace may hold this very action. */
function withDemo(step: SignedIn): SignedIn {
  const { runner, inputs, env, packageRoot } = step;
  const workspace = join(runner.temp, PREFIX);
  mkdirSync(workspace, { recursive: true });
  const settings = {
    agentCommand: `bash ${quoteWord(join(packageRoot, 'demo', 'scripted-agent.sh'))}`,
    gate: 'node --test',
  };
  return {
    ...step,
    env: { ...env, PATH: [dirname(process.execPath), env.PATH].join(delimiter) },
    runner: { ...runner, workspace },
    inputs: { ...inputs, settings, gatesAsSteps: false },
  };
}

/** With no time left, the job has to hand the run over. */
function start(job: Job): Promise<StepResult> {
  const plan = readFileSync(join(job.packageRoot, 'demo', 'project', 'plan.md'), 'utf8');
  // The job's address makes it a new run, which no earlier self-test's closed pull request can pause.
  const source = { path: `${PREFIX}.md`, text: `${plan}\nThis is the self-test of ${job.runner.jobUrl}.\n` };
  return runPlan(
    { ...job, record: { ...job.record, deadline: Date.now() } },
    { source, parameters: {}, origin: { trigger: 'dispatch' }, base: BASE, restart: false },
  );
}

async function finish(job: Job, run: string, results: Results): Promise<void> {
  await results.record('run', async () => {
    const { status, message } = await runInputs({ ...job, inputs: { ...job.inputs, run } }, {});
    if (status !== 'complete') throw new Error(message);
  });
  await tryPullRequest(job, `gantry/${run}`, results);
}

async function report({ redactor }: Job, results: Results, status: 'paused' | 'complete'): Promise<StepResult> {
  const markdown = results.markdown(status === 'paused' ? 'In the next run of this workflow' : 'Not tried');
  await core.summary.addRaw(redactor.redact(markdown)).write({ overwrite: true });

  const { failures } = results;
  const verdict =
    failures.length > 0 ? `The self-test failed.\n\n${failures.join('\n\n')}` : 'The self-test has passed.';
  const next = 'The self-test continues in the next run of this workflow, whose summary has the verdict.';
  return {
    status,
    fails: failures.length > 0,
    message: status === 'complete' ? verdict : [next, ...failures].join('\n\n'),
  };
}
