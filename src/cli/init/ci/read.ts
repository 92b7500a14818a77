import { basename } from 'node:path';
import { combine, type Combined } from './combine.js';
import { NotTaken, readWorkflow, type WorkflowFile, workflowPaths } from './files.js';
import { type CiJob, JobReader, soundsLikeDeployment } from './jobs.js';
import { Notes } from './notes.js';
import { has, select, SOUNDS_LIKE_CHECK } from './select.js';
import { take } from './take.js';

/** How the repository's own workflows install and check it on a pull request. */
export interface Ci extends Combined {
  /** The jobs that it was taken from. */
  readonly jobs: readonly string[];
  readonly runsTests: boolean;
  /** The names of the workflows that check a pull request. */
  readonly names: readonly string[];
  readonly leftOut: readonly string[];
}

export function readCi(root: string): Ci {
  const notes = new Notes();
  const readable = workflowPaths(root).flatMap((path) =>
    notes.collect(basename(path), () => [{ path, workflow: readWorkflow(root, path) }]),
  );
  const onPullRequests = readable.filter(({ workflow }) => runsOnPullRequests(workflow));
  const relevant =
    onPullRequests.length > 0 ? onPullRequests : readable.filter(({ workflow }) => runsOnEveryPush(workflow));

  const reader = new JobReader(root, notes);
  const workflows = relevant.flatMap(({ path, workflow }) =>
    notes.collect(basename(path), () => {
      const title = `${basename(path)} ${workflow.name ?? ''}`;
      if (soundsLikeDeployment(title)) throw new NotTaken('it is a deployment');
      const jobs = reader.jobsOf(path, workflow);
      return [{ name: workflow.name ?? path, title, jobs }];
    }),
  );

  const all = workflows.flatMap(({ jobs }) => jobs).flatMap((job) => notes.collect(job.label, () => [take(job)]));
  const chosen = select(all, notes);
  for (const { job } of chosen) {
    if (job.inContainer) {
      const advice = 'add its toolchain as steps, and reach services on localhost through their `ports`';
      notes.add(`${job.label}, its container`, `Gantry's job runs on the runner itself, so ${advice}`);
    }
    if (!/^ubuntu-(latest|[\d.]+)$/.test(job.runner))
      notes.add(`The runner ${job.runner}`, 'set `runs-on` if the checks need it');
  }

  const combined = combine(chosen, notes);
  const watched = workflows.filter(
    ({ title, jobs }) => SOUNDS_LIKE_CHECK.test(title) || chosen.some(({ job }) => jobs.includes(job)),
  );
  return {
    ...combined,
    jobs: describeJobs(chosen.map(({ job }) => job)),
    runsTests: chosen.some((taken) => has(taken, 'test')),
    names: [...new Set(watched.map(({ name }) => name))],
    leftOut: [...new Set([...chosen.flatMap((taken) => taken.notes.lines), ...notes.lines])],
  };
}

function describeJobs(jobs: readonly CiJob[]): string[] {
  return [...new Set(jobs.map(({ label }) => label))].map((label) => {
    const cells = jobs.filter((job) => job.label === label).map(({ cell }) => cell);
    const which = cells.length > 1 ? `${cells.length} times` : cells[0];
    return which ? `${label} (${which})` : label;
  });
}

function runsOnPullRequests({ on }: WorkflowFile): boolean {
  const types = [on.pull_request?.types ?? 'synchronize'].flat();
  return 'pull_request' in on && (types.includes('synchronize') || types.includes('opened'));
}

/** Such a workflow runs on a pull request's branch too. */
function runsOnEveryPush({ on: { push } }: WorkflowFile): boolean {
  if (!push) return false;
  return push.branches ? [push.branches].flat().some((glob) => glob === '**' || glob === '*') : !push.tags;
}
