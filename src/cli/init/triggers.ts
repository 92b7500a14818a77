import type { Choices, TriggerKind } from './choices.js';
import type { Project } from './project.js';
import type { Inputs } from './steps.js';
import { Commented, expression } from './yaml.js';

/** What starts a workflow, and how its job tells the action. */
export interface Triggers {
  readonly on: object;
  /** False for an event that is not for Gantry, which then gets no runner. */
  readonly wanted: string;
  readonly concurrency: string;
  readonly request: Inputs;
}

const DISPATCH_INPUTS = {
  plan: 'Path of a plan to build',
  prompt: 'Or a request in plain words',
  until: 'Path of a goal to work towards',
  map: 'Path of the file that describes the tasks',
  run: 'Id of a run to continue',
};

const INPUTS_OF = { plan: ['plan', 'prompt'], issues: [], goal: ['until'], matrix: ['map'] } as const;

const IS_DISPATCH = "github.event_name == 'workflow_dispatch'";
const IS_SCHEDULE = "github.event_name == 'schedule'";
const IS_COMMAND = "startsWith(github.event.comment.body, '/gantry')";
const IS_LABEL = "startsWith(github.event.label.name, 'gantry')";
const ASKS_FOR_CHANGES = [
  "github.event.review.state == 'changes_requested'",
  "startsWith(github.event.pull_request.head.ref, 'gantry/')",
  'github.event.pull_request.head.repo.full_name == github.repository',
].join(' && ');
const CI_FAILED = [
  `contains(fromJSON('["failure", "timed_out"]'), github.event.workflow_run.conclusion)`,
  "startsWith(github.event.workflow_run.head_branch, 'gantry/')",
  'github.event.workflow_run.head_repository.full_name == github.repository',
].join(' && ');

const ABOUT_REPAIRS = `When one of these workflows fails on Gantry's pull request, Gantry repairs it.
 No step checks that branch out. # zizmor: ignore[dangerous-triggers]`;

export function triggersFor(kinds: readonly (TriggerKind | 'matrix')[], { goal }: Choices, project: Project): Triggers {
  const [hasIssues, hasGoal] = [kinds.includes('issues'), kinds.includes('goal')];
  const names = [...kinds.flatMap((kind) => INPUTS_OF[kind]), 'run' as const];
  const each = (value: (name: (typeof names)[number]) => unknown): Inputs =>
    Object.fromEntries(names.map((name) => [name, value(name)]));
  const quotedGoal = `'${goal.replaceAll("'", "''")}'`;
  // Where nothing else can be dispatched, a dispatch means the goal.
  const meansGoal = kinds.includes('plan') ? IS_SCHEDULE : `(${IS_DISPATCH} || ${IS_SCHEDULE})`;

  return {
    on: {
      workflow_dispatch: { inputs: each((name) => ({ description: DISPATCH_INPUTS[name] })) },
      issues: hasIssues ? { types: ['labeled'] } : undefined,
      // GitHub is busiest, and so latest, on the hour.
      schedule: hasGoal ? [{ cron: '23 3 * * *' }] : undefined,
      issue_comment: { types: ['created'] },
      pull_request_review: { types: ['submitted'] },
      workflow_run: new Commented(ABOUT_REPAIRS, {
        workflows: project.watched.map(escapeGlob),
        types: ['completed'],
        branches: ['gantry/**'],
      }),
    },
    wanted: [IS_DISPATCH, hasGoal && IS_SCHEDULE, hasIssues && IS_LABEL, IS_COMMAND, ASKS_FOR_CHANGES, CI_FAILED]
      .filter((condition) => condition !== false)
      .join(' ||\n'),
    concurrency: concurrencyGroup(names.filter((name) => name !== 'prompt' && name !== 'run')),
    request: each((name) =>
      expression(name === 'until' ? `inputs.until || ${meansGoal} && ${quotedGoal} || ''` : `inputs.${name}`),
    ),
  };
}

/**
 * A newcomer to a concurrency group cancels the job that waits there, so only events that ask for the same run share
 * one. Each label, comment, review and failure has its own, and the action makes those for one run take turns.
 */
function concurrencyGroup(paths: readonly string[]): string {
  const request = ['inputs.run', ...paths.map((name) => `inputs.${name}`), 'github.event.schedule', 'github.run_id'];
  return ['github.workflow', 'github.ref', request.join(' || ')].map(expression).join(' ');
}

/** GitHub reads each name as a pattern, and cannot start a workflow that has one such as `C++`. */
function escapeGlob(name: string): string {
  return name.replace(/[\\*?+![\]]/g, '\\$&');
}
