import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openAgentSandbox } from '../../agent/environment.js';
import { ensureAgents } from '../../agent/install.js';
import type { Programs } from '../../catalog/bundle.js';
import { jobFile } from '../../github/job/job-files.js';
import { trustingWorkspace } from '../../github/job/runner.js';
import { dispatchProblems } from '../../github/workflow.js';
import type { Settings } from '../../options/settings.js';
import { needsAgent } from '../../pattern/graph.js';
import type { Environment } from '../../process/child.js';
import { sandboxProblem } from '../../process/sandbox.js';
import { say, warn } from '../log.js';
import { insistOnCiWorkflow } from './ci-gate.js';
import type { Job } from './job.js';
import { signCommits } from './signing.js';

/** Refuses what would fail later, while nothing is spent. Gives the environment that the children's is taken from. */
export async function preflight(job: Job, settings: Settings, programs: Programs): Promise<Environment> {
  const { inputs, runner, record } = job;
  await signCommits(job);
  if (!record.handed) {
    insistOnCiWorkflow(job);
    warnOfDispatch(job);
    await tellOfSandbox(job, settings);
  }

  const env = { ...trustingWorkspace(job.env, runner.workspace), ...inputs.modelKeys };
  const install = { directory: jobFile(runner, 'agents'), version: inputs.agentVersion };
  return needsAgent(programs.main) ? ensureAgents(settings, env, install) : env;
}

const EXPOSED =
  "There is no sandbox: agents and gates are not given the token, but a hostile one could read it from this step's process.";

async function tellOfSandbox({ env }: Job, { sandbox: mode }: Settings): Promise<void> {
  if (await openAgentSandbox(mode, env)) return say('Agents and gates run in a bubblewrap sandbox.');
  if (mode === 'off') return say(EXPOSED);
  warn(
    `${EXPOSED} \`sandbox: auto\` found that ${await sandboxProblem(env)}\n` +
      'Set `sandbox: required` to refuse such a job, or `sandbox: off` to accept it.',
  );
}

function warnOfDispatch({ runner, inputs }: Job): void {
  const file = join(runner.workspace, '.github', 'workflows', runner.workflow);
  if (inputs.matrixBranch !== undefined || runner.workflow === '' || !existsSync(file)) return;

  const problems = dispatchProblems(readFileSync(file, 'utf8'), runner.job);
  if (problems.length > 0)
    warn(`If the run outlasts this job, ${runner.workflow} cannot continue it. ${problems.join(' ')}`);
}
