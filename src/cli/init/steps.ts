import { type Choices, keyFor } from './choices.js';
import type { Project } from './project.js';
import { Commented, expression, Shared } from './yaml.js';

export type Inputs = Readonly<Record<string, unknown>>;

// A failed update does not matter if the installation then succeeds. Ubuntu lets a program create the namespaces that
// bubblewrap needs only if AppArmor has a profile for it.
export const SANDBOX_STEP = {
  name: 'Set up the sandbox',
  run: `sudo apt-get update -qq || true
sudo apt-get install -qq bubblewrap
sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0
`,
};

/** A whole job's steps. `request` says what to run, and `part` tells its artifact from those of other jobs. */
export function jobSteps(choices: Choices, project: Project, request: Inputs, part = 'gantry'): unknown[] {
  const inputs = { ...request, ...projectInputs(choices, project) };
  const work =
    choices.gates === 'steps' ? gatesAsSteps(choices, inputs) : [{ id: 'gantry', uses: choices.action, with: inputs }];
  return [...preparation(choices, project), ...work, upload(choices, part)];
}

function projectInputs({ gates, agent }: Choices, { inputs }: Project): Inputs {
  const { input, secret } = keyFor(agent);
  const shared = (name: 'setup' | 'gate'): unknown => inputs[name] && new Shared(`${name}-command`, inputs[name]);
  return {
    ...inputs,
    setup: shared('setup'),
    gate: shared('gate'),
    gates: gates === 'steps' ? gates : undefined,
    agent: agent === 'opencode' ? agent : undefined,
    [input]: expression(`secrets.${secret}`),
  };
}

function preparation({ enterpriseServer }: Choices, { checkout, steps }: Project): unknown[] {
  // A review's job would otherwise get the pull request's own files. Other events have no pull request.
  const base = { ref: expression('github.event.pull_request.base.ref'), 'persist-credentials': false };
  const all = [
    // A self-hosted runner outlives the job, so what is installed and allowed there is its owner's choice.
    ...(enterpriseServer ? [] : [SANDBOX_STEP]),
    ...(checkout ? [{ uses: 'actions/checkout@v7', with: { ...base, ...checkout } }] : []),
    ...steps.map(({ step, source }, index) =>
      source === undefined || source === steps[index - 1]?.source ? step : new Commented(`From ${source}`, step),
    ),
  ];
  return all.map((step, index) => new Shared(`prepare-${index + 1}`, step));
}

function gatesAsSteps({ action, pairs }: Choices, values: Inputs): unknown[] {
  const inputs = new Shared('inputs', values);
  const agent = new Shared('agent', {
    name: expression("env.GANTRY_AFTER_GATE || 'Gantry'"),
    if: "env.GANTRY_NEXT != 'none'",
    uses: action,
    with: inputs,
  });
  const gate = new Shared('gate', {
    name: expression("env.GANTRY_GATE || 'Gate'"),
    if: "env.GANTRY_NEXT == 'gate'",
    // The runner signals only the step's first process.
    run: 'exec gantry gate',
    'continue-on-error': true,
  });
  const last = {
    id: 'gantry',
    // After a cancel it has a pause to push. After a failed preparation no step has set the variable.
    if: 'always() && env.GANTRY_NEXT',
    uses: action,
    with: inputs,
    env: { GANTRY_LAST: true, GANTRY_JOB_STATUS: expression('job.status') },
  };
  return [
    new Commented('Agents work until a gate is due. When these pairs run out, a new job continues.', agent),
    gate,
    ...Array.from({ length: pairs - 1 }, () => [agent, gate]).flat(),
    last,
  ];
}

function upload({ enterpriseServer }: Choices, part: string): object {
  const directory = 'steps.gantry.outputs.artifacts-dir';
  return {
    if: `always() && ${directory}`,
    uses: `actions/upload-artifact@${enterpriseServer ? 'v3.2.2' : 'v7'}`,
    // An artifact cannot be replaced, so a job that runs again needs another name.
    with: { name: `${part}-${expression('github.run_attempt')}`, path: expression(directory) },
  };
}
