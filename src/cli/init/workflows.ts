import type { Choices } from './choices.js';
import { jobSteps } from './steps.js';
import { expression, type Lines, scalar, yaml } from './yaml.js';

export const WORKFLOWS = {
  plan: { file: 'gantry.yml', write: planWorkflow },
  issues: { file: 'gantry-issues.yml', write: issuesWorkflow },
  goal: { file: 'gantry-goal.yml', write: goalWorkflow },
  matrix: { file: 'gantry-matrix.yml', write: matrixWorkflow },
} as const;

export type WorkflowKind = keyof typeof WORKFLOWS;

interface Outline {
  readonly name: string;
  readonly trigger?: Lines;
  readonly input?: string;
  /** An expression that is the same for two events only when they ask for the same run. */
  readonly request: string;
  readonly jobs: Lines;
}

const RUN = `run: ${expression('inputs.run')}`;
const IS_COMMAND = "startsWith(github.event.comment.body, '/gantry')";
const UNLESS_CHATTER = `if: github.event_name != 'issue_comment' || ${IS_COMMAND}`;
const PERMISSIONS = [
  'contents: write',
  'pull-requests: write',
  'checks: write',
  'actions: write # to continue in a new job',
];

function planWorkflow(choices: Choices): string {
  const steps = jobSteps(choices, [`plan: ${expression('inputs.plan')}`, RUN]);
  return workflow({
    name: 'Gantry',
    input: 'plan: { description: Path of the plan to build }',
    request: 'inputs.plan',
    jobs: ['gantry:', [UNLESS_CHATTER, ...job(choices, steps)]],
  });
}

function issuesWorkflow(choices: Choices): string {
  const wanted = `if: inputs.run || startsWith(github.event.label.name, 'gantry') || ${IS_COMMAND}`;
  return workflow({
    name: 'Gantry issues',
    trigger: ['issues:', ['types: [labeled]']],
    request: "format('{0} {1} {2}', github.event.issue.number, github.event.label.name, github.actor)",
    jobs: ['gantry:', [wanted, ...job(choices, jobSteps(choices, [RUN]), ['issues: write', ...PERMISSIONS])]],
  });
}

function goalWorkflow(choices: Choices): string {
  const steps = jobSteps(choices, [`until: ${scalar(choices.goal)}`, RUN]);
  return workflow({
    name: 'Gantry goal',
    // GitHub is busiest, and so latest, on the hour.
    trigger: ['schedule:', ["- cron: '23 3 * * *'"]],
    request: "'goal'",
    jobs: ['gantry:', [UNLESS_CHATTER, ...job(choices, steps)]],
  });
}

function matrixWorkflow(given: Choices): string {
  const choices = { ...given, gates: 'inline' } as const;
  const started = (output: string): string => `needs.start.outputs.${output}`;
  const hasBranches = `${started('branches')} && ${started('branches')} != '[]'`;
  const run = `run: ${expression(started('run'))}`;

  const startInputs = [`map: ${expression('inputs.map')}`, 'params: runners=matrix', RUN, 'matrix: start'];
  const start = [
    UNLESS_CHATTER,
    'outputs:',
    ['run', 'branches'].map((output) => `${output}: ${expression(`steps.gantry.outputs.${output}`)}`),
    ...job(choices, jobSteps(choices, startInputs, 'start')),
  ];
  const workerInputs = [run, `matrix-branch: ${expression('matrix.branch')}`];
  const worker = [
    'needs: start',
    `if: ${hasBranches}`,
    'strategy:',
    ['fail-fast: false', 'max-parallel: 4', 'matrix:', [`branch: ${expression(`fromJSON(${started('branches')})`)}`]],
    ...job(choices, jobSteps(choices, workerInputs, `worker-${expression('strategy.job-index')}`), ['contents: write']),
  ];
  const join = [
    'needs: [start, worker]',
    `if: ${expression(`!cancelled() && ${hasBranches}`)}`,
    ...job(choices, jobSteps(choices, [run, 'matrix: join'], 'join')),
  ];
  return workflow({
    name: 'Gantry matrix',
    input: 'map: { description: Path of the file that describes the tasks }',
    request: 'inputs.map',
    jobs: [
      ...['start:', start, ''],
      ...['worker:', worker, ''],
      "# Merges the branches. For a lost worker's branch, or the next wave, it starts this workflow again.",
      ...['join:', join],
    ],
  });
}

/**
 * A newcomer to a concurrency group cancels the run that waits there, so only events that ask for the same thing share
 * one. Each comment has its own, which lets `/gantry pause` reach a running job.
 */
function workflow({ name, trigger = [], input, request, jobs }: Outline): string {
  const dispatch = ['workflow_dispatch:', ['inputs:', [input, 'run: { description: Id of a run to continue }']]];
  const group = ['github.workflow', 'github.ref', `github.event.comment.id || inputs.run || ${request}`];
  return yaml([
    `name: ${name}`,
    'on:',
    [...trigger, ...dispatch, 'issue_comment:', ['types: [created]']],
    `concurrency: ${group.map(expression).join(' ')}`,
    'jobs:',
    jobs,
  ]);
}

function job({ enterpriseServer }: Choices, steps: Lines, permissions = PERMISSIONS): Lines {
  return [
    `runs-on: ${enterpriseServer ? 'self-hosted' : 'ubuntu-latest'}`,
    'permissions:',
    permissions,
    'steps:',
    steps,
  ];
}
