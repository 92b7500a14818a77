import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { settingVariables } from '../../git/configuration.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Environment } from '../../process/child.js';
import type { Address } from '../client.js';
import type { WorkflowRun } from '../sync/claim.js';

/** What the runner tells a step about its job. */
export interface Runner {
  readonly address: Address;
  readonly workspace: string;
  readonly temp: string;
  readonly event: { readonly name: string; readonly path: string };
  readonly actor: string;
  readonly ref: string;
  readonly sha: string;
  /** The file's name, in `.github/workflows`. */
  readonly workflow: string;
  readonly workflowRun: WorkflowRun;
  /** The job's key in the workflow's file. */
  readonly job: string;
  readonly jobUrl: string;
  /** The folder of the files that the runner makes for each step. Absent on a machine that is new for this job. */
  readonly stepFiles?: string;
}

const required = z.string().min(1);
const optional = z.string().default('');

const variables = z.object({
  GITHUB_SERVER_URL: required,
  GITHUB_API_URL: required,
  GITHUB_GRAPHQL_URL: required,
  GITHUB_REPOSITORY: required,
  GITHUB_WORKSPACE: required,
  RUNNER_TEMP: required,
  GITHUB_EVENT_NAME: required,
  GITHUB_EVENT_PATH: required,
  GITHUB_RUN_ID: z.coerce.number(),
  GITHUB_RUN_ATTEMPT: z.coerce.number().default(1),
  GITHUB_ACTOR: optional,
  GITHUB_REF: optional,
  GITHUB_SHA: optional,
  GITHUB_WORKFLOW_REF: optional,
  GITHUB_JOB: optional,
  GITHUB_OUTPUT: optional,
  RUNNER_ENVIRONMENT: optional,
});

export function readRunner(env: Environment): Runner {
  const { data, error } = variables.safeParse(env);
  if (error) {
    throw new Refusal(`This runs only as a step of a GitHub Actions job: ${error.issues[0]?.path.join()} is not set.`);
  }

  const [owner = '', repo = ''] = data.GITHUB_REPOSITORY.split('/');
  const serverUrl = data.GITHUB_SERVER_URL.replace(/\/$/, '');
  const workflowRun = { id: data.GITHUB_RUN_ID, attempt: data.GITHUB_RUN_ATTEMPT };
  const attempt = workflowRun.attempt > 1 ? `/attempts/${workflowRun.attempt}` : '';
  return {
    address: { serverUrl, apiUrl: data.GITHUB_API_URL, graphqlUrl: data.GITHUB_GRAPHQL_URL, owner, repo },
    workspace: data.GITHUB_WORKSPACE,
    temp: data.RUNNER_TEMP,
    event: { name: data.GITHUB_EVENT_NAME, path: data.GITHUB_EVENT_PATH },
    actor: data.GITHUB_ACTOR,
    ref: data.GITHUB_REF,
    sha: data.GITHUB_SHA,
    workflow: basename(data.GITHUB_WORKFLOW_REF.replace(/@.*/, '')),
    workflowRun,
    job: data.GITHUB_JOB,
    jobUrl: `${serverUrl}/${owner}/${repo}/actions/runs/${workflowRun.id}${attempt}`,
    stepFiles:
      data.RUNNER_ENVIRONMENT === 'github-hosted' || !data.GITHUB_OUTPUT ? undefined : dirname(data.GITHUB_OUTPUT),
  };
}

/**
 * Whether this file is as an earlier job left it: a self-hosted runner keeps one workspace for all of a repository's
 * workflows. No variable says when a job began, but the files of its first step do.
 */
export function isLeftOver({ stepFiles }: Runner, file: string): boolean {
  if (stepFiles === undefined) return false;
  const written = statSync(file).mtimeMs;
  return readdirSync(stepFiles).every((name) => written <= statSync(join(stepFiles, name)).mtimeMs);
}

/** In a container job the workspace is another user's, and a child's git would refuse to work there. */
export function trustingWorkspace(env: Environment, workspace: string): Environment {
  if (statSync(workspace).uid === process.getuid?.()) return env;
  return { ...env, ...settingVariables([['safe.directory', workspace]], Number(env.GIT_CONFIG_COUNT ?? 0)) };
}
