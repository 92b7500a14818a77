import type { Choices, TriggerKind } from './choices.js';
import type { Project } from './project.js';
import { type Inputs, jobSteps, SANDBOX_STEP } from './steps.js';
import { type Triggers, triggersFor } from './triggers.js';
import { Commented, expression, Shared, toYaml } from './yaml.js';

export interface WorkflowFile {
  readonly name: string;
  readonly text: string;
}

/** A workflow is named for the first of its kinds, so that kinds which are written one by one get a file each. */
export const NAMES = {
  plan: { file: 'gantry.yml', title: 'Gantry' },
  issues: { file: 'gantry-issues.yml', title: 'Gantry issues' },
  goal: { file: 'gantry-goal.yml', title: 'Gantry goal' },
  matrix: { file: 'gantry-matrix.yml', title: 'Gantry matrix' },
} as const;

const PERMISSIONS = {
  contents: 'write',
  'pull-requests': 'write',
  issues: 'write',
  checks: 'write',
  statuses: 'write',
  actions: 'write',
};

/** One job serves every trigger, so that a team changes it in one place. */
export function mainWorkflow(kinds: readonly TriggerKind[], choices: Choices, project: Project): WorkflowFile {
  const triggers = triggersFor(kinds, choices, project);
  const gantry = { if: triggers.wanted, ...job(choices, project, triggers.request) };
  return workflow(kinds[0]!, choices, project, triggers, { gantry });
}

export function matrixWorkflow(given: Choices, project: Project): WorkflowFile {
  const choices = { ...given, gates: 'inline' } as const;
  const triggers = triggersFor(['matrix'], choices, project);
  const [run, branches] = [expression('needs.start.outputs.run'), 'needs.start.outputs.branches'];
  const hasBranches = `${branches} && ${branches} != '[]'`;

  const start = {
    if: triggers.wanted,
    outputs: { run: expression('steps.gantry.outputs.run'), branches: expression('steps.gantry.outputs.branches') },
    ...job(choices, project, { ...triggers.request, params: 'runners=matrix', matrix: 'start' }, 'start'),
  };
  const workerInputs = { run, 'matrix-branch': expression('matrix.branch') };
  const worker = {
    needs: 'start',
    if: hasBranches,
    strategy: { 'fail-fast': false, 'max-parallel': 4, matrix: { branch: expression(`fromJSON(${branches})`) } },
    ...job(choices, project, workerInputs, `worker-${expression('strategy.job-index')}`),
    permissions: { contents: 'write' },
  };
  const join = new Commented(
    "Merges the branches. For a lost worker's branch, or the next wave, it starts this workflow again.",
    {
      needs: ['start', 'worker'],
      if: expression(`!cancelled() && ${hasBranches}`),
      ...job(choices, project, { run, matrix: 'join' }, 'join'),
    },
  );
  return workflow('matrix', choices, project, triggers, { start, worker, join });
}

/** It has the permissions and the sandbox of the real workflow, and no key. */
export function selfTestWorkflow(choices: Choices): WorkflowFile {
  const test = { uses: choices.action, with: { selftest: true, run: expression('inputs.run') } };
  const tree = {
    name: 'Gantry self-test',
    on: {
      workflow_dispatch: { inputs: { run: { description: 'Leave this empty. The test sets it for its second job' } } },
    },
    concurrency: 'gantry-selftest',
    jobs: {
      selftest: {
        ...runnerFor(choices),
        'timeout-minutes': 15,
        // The table names a sandbox that is missing, and says what to do.
        steps: choices.enterpriseServer ? [test] : [{ ...SANDBOX_STEP, 'continue-on-error': true }, test],
      },
    },
  };
  return { name: 'gantry-selftest.yml', text: toYaml(tree, { anchors: false }) };
}

function workflow(
  kind: keyof typeof NAMES,
  { enterpriseServer }: Choices,
  { env }: Project,
  { on, concurrency }: Triggers,
  jobs: object,
): WorkflowFile {
  const { file, title } = NAMES[kind];
  const tree = { name: title, on, concurrency, env: unlessEmpty(env), jobs };
  return { name: file, text: toYaml(tree, { anchors: !enterpriseServer }) };
}

function job(choices: Choices, project: Project, request: Inputs, part?: string): object {
  return {
    ...runnerFor(choices),
    services: unlessEmpty(project.services) && new Shared('services', project.services),
    steps: jobSteps(choices, project, request, part),
  };
}

function runnerFor({ enterpriseServer }: Choices): object {
  return { 'runs-on': enterpriseServer ? 'self-hosted' : 'ubuntu-latest', permissions: PERMISSIONS };
}

function unlessEmpty(table: object): object | undefined {
  return Object.keys(table).length > 0 ? table : undefined;
}
