import { basename, posix } from 'node:path';
import type { Variables } from '../project.js';
import { holds, interpolate, type Scope } from './expressions.js';
import {
  type JobFile,
  NotTaken,
  readAction,
  readJob,
  readWorkflow,
  type StepFile,
  withDefaults,
  type WorkflowFile,
} from './files.js';
import { type Cell, cellsOf, cellsToTake } from './matrix.js';
import { type Notes } from './notes.js';

/** A job as it would run for a pull request: one cell of its matrix, with its composite actions written out. */
export interface CiJob {
  /** Its workflow's file and its id, for a person to read. */
  readonly label: string;
  /** Its values of the matrix. */
  readonly cell: string;
  readonly path: string;
  readonly id: string;
  /** Its id and its name. */
  readonly title: string;
  readonly needs: readonly string[];
  readonly runner: string;
  readonly inContainer: boolean;
  readonly services: JobFile['services'];
  readonly env: Variables;
  readonly steps: readonly CiStep[];
}

export interface CiStep extends StepFile {
  /** The workflow or the composite action that it stands in. */
  readonly source: string;
}

const DEEPEST = 10;
const DEPLOYS = /deploy|release|publish|preview|\bpages\b/i;
const CHECKS = /test|lint|check|\bci\b/i;

const PULL_REQUEST = {
  event_name: 'pull_request',
  ref: 'refs/pull/1/merge',
  ref_name: '1/merge',
  ref_type: 'branch',
  actor: 'writer',
  event: { action: 'opened', pull_request: { draft: false, merged: false, labels: [], user: { login: 'writer' } } },
};

export function soundsLikeDeployment(name: string): boolean {
  return DEPLOYS.test(name) && !CHECKS.test(name);
}

/** Reads the jobs of a repository's workflows. What it passes over goes into `notes`. */
export class JobReader {
  constructor(
    private readonly root: string,
    private readonly notes: Notes,
  ) {}

  jobsOf(path: string, workflow: WorkflowFile, inputs: Scope = {}, depth = 0): CiJob[] {
    return Object.entries(workflow.jobs).flatMap(([id, written]) =>
      this.notes.collect(`${basename(path)}, job ${id}`, () => {
        const job = readJob(written);
        const scope = { inputs, runner: { os: 'Linux' } };
        return cellsFor(id, job, scope).flatMap((matrix) =>
          job.uses === undefined
            ? [this.#resolve(path, workflow, id, job, { ...scope, matrix })]
            : this.#called(job.uses, interpolate(job.with, { ...scope, matrix }), depth),
        );
      }),
    );
  }

  #called(uses: string, given: object, depth: number): CiJob[] {
    if (!uses.startsWith('./')) throw new NotTaken(`its steps are in another repository, ${uses}`);
    if (depth > DEEPEST) throw new NotTaken('it calls itself');
    const workflow = readWorkflow(this.root, uses);
    const inputs = withDefaults(workflow.on.workflow_call?.inputs ?? {}, given);
    return this.jobsOf(posix.normalize(uses), workflow, inputs, depth + 1);
  }

  #resolve(path: string, workflow: WorkflowFile, id: string, job: JobFile, outer: Scope & { matrix: Cell }): CiJob {
    const env = interpolate({ ...workflow.env, ...job.env }, outer);
    const { services, ports } = withFixedPorts(interpolate(job.services, { ...outer, env }));
    const scope = { ...outer, env, job: { services: ports } };

    const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
    const steps = job.steps.map((step) => (step.run === undefined ? step : { ...defaults, ...step }));
    const cell = Object.values(outer.matrix).filter((value) => typeof value !== 'object' && value !== '');
    return {
      label: `${basename(path)}, job ${id}`,
      cell: cell.join(', '),
      path,
      id,
      title: `${id} ${job.name ?? ''}`,
      needs: job.needs,
      runner: runnerOf(job, outer),
      inContainer: job.container !== undefined,
      services,
      env,
      steps: this.#steps(steps, path, scope, 0),
    };
  }

  #steps(steps: readonly StepFile[], source: string, outer: Scope, depth: number): CiStep[] {
    return steps.flatMap((written) => {
      const env = interpolate(written.env, outer);
      const scope = { ...outer, env: { ...(outer.env as Variables), ...env } };
      if (!runsOnPullRequest(written, scope)) return [];

      const step = { ...interpolate(written, scope), source };
      const folder = step.uses;
      if (!folder?.startsWith('./')) return [step];
      return this.notes.collect(folder, () => {
        const { inputs, runs } = readAction(this.root, folder);
        if (runs.using !== 'composite') throw new NotTaken('it is a local action that is not made of steps');
        if (depth > DEEPEST) throw new NotTaken('it uses itself');

        const github = { action_path: `\${{ github.workspace }}/${posix.normalize(folder)}` };
        const inner = { ...scope, github, inputs: interpolate(withDefaults(inputs, step.with), scope) };
        return this.#steps(runs.steps, folder, inner, depth + 1).map((each) => ({
          ...each,
          run: each.run?.replace(/\$\{?GITHUB_ACTION_PATH\b\}?/g, () => github.action_path),
          env: { ...env, ...each.env },
        }));
      });
    });
  }
}

function cellsFor(id: string, job: JobFile, scope: Scope): Cell[] {
  const { environment } = job;
  if ((environment !== undefined && !CHECKS.test(environment)) || soundsLikeDeployment(`${id} ${job.name ?? ''}`)) {
    throw new NotTaken('it is a deployment');
  }
  const wanted = cellsOf(job.strategy?.matrix).filter((matrix) => runsOnPullRequest(job, { ...scope, matrix }));
  if (wanted.length === 0) throw new NotTaken('a pull request does not have to pass it');
  const onLinux = wanted.filter((matrix) => !/windows|macos/i.test(runnerOf(job, { ...scope, matrix })));
  if (onLinux.length === 0) throw new NotTaken('it does not run on Linux');

  const directories = [job.defaults?.run, ...job.steps].map((each) => each?.['working-directory'] ?? '');
  const changes = job.steps.flatMap(({ run }) => run?.match(/\bcd [^&;\n]*/g) ?? []);
  return cellsToTake(onLinux, [...directories, ...changes]);
}

/** It counts as running where only a real job could tell. One that is allowed to fail judges nothing. */
function runsOnPullRequest(part: Pick<StepFile, 'if' | 'continue-on-error'>, scope: Scope): boolean {
  const known = { ...scope, github: PULL_REQUEST };
  return holds(part.if ?? 'true', known) !== false && holds(part['continue-on-error'] ?? 'false', known) !== true;
}

function runnerOf(job: JobFile, scope: Scope): string {
  const labels = interpolate(job['runs-on'], scope) ?? '';
  return typeof labels === 'string' ? labels : Object.values(labels).join(', ');
}

/** A port that GitHub would pick at random is made the container's own, so that a command can name it. */
function withFixedPorts(given: JobFile['services']): { services: JobFile['services']; ports: Scope } {
  const entries = Object.entries(given).map(([name, service]) => {
    const written: unknown[] = 'ports' in service && Array.isArray(service.ports) ? service.ports : [];
    const fixed = written.map((port) => String(port).replace(/^(\d+)(\/\w+)?$/, '$1:$1$2'));
    const pairs = fixed.flatMap((port) => [...port.matchAll(/(\d+):(\d+)(?:\/\w+)?$/g)]);
    const ports = Object.fromEntries(pairs.map(([, host, inner]) => [inner!, host]));
    return { name, service: fixed.length > 0 ? { ...service, ports: fixed } : service, ports };
  });
  return {
    services: Object.fromEntries(entries.map(({ name, service }) => [name, service])),
    ports: Object.fromEntries(entries.map(({ name, ports }) => [name, { ports }])),
  };
}
