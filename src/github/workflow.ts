import { parse } from 'yaml';
import * as z from 'zod';
import { type GitHub, statusOf } from './client.js';
import type { Holder, WorkflowRun } from './sync/claim.js';

/** Where GitHub cannot say, as without `actions: read`, only a long silence shows that a job has ended. */
export async function hasEnded({ octokit, repo }: GitHub, holder: Holder, ours: WorkflowRun): Promise<boolean> {
  const theirs = holder.workflowRun;
  if (!theirs) return holder.silent;
  if (theirs.id === ours.id && theirs.attempt < ours.attempt) return true;

  try {
    const attempt = { ...repo, run_id: theirs.id, attempt_number: theirs.attempt };
    return (await octokit.rest.actions.getWorkflowRunAttempt(attempt)).data.status === 'completed';
  } catch (error) {
    return statusOf(error) === 404 || holder.silent;
  }
}

/** Starts a workflow: Gantry's own to continue `run`, or else the repository's CI. Gives the reason when it cannot. */
export async function dispatch(
  { octokit, repo }: GitHub,
  { workflow, ref, run }: { workflow: string; ref: string; run?: string },
): Promise<string | undefined> {
  try {
    // A repeated dispatch does no harm: only one job can claim the run, and CI only runs twice.
    const request = { retries: 2 };
    await octokit.rest.actions.createWorkflowDispatch({
      ...repo,
      workflow_id: workflow,
      ref,
      inputs: run === undefined ? undefined : { run },
      request,
    });
    return undefined;
  } catch (error) {
    const advice = { 403: NEEDS_PERMISSION, 422: run && NEEDS_INPUT }[statusOf(error) ?? 0] ?? '';
    return `${workflow} could not be started on ${ref}: ${(error as Error).message.replace(/ - http.*/, '')}. ${advice}`.trim();
  }
}

const NEEDS_PERMISSION = "Add `actions: write` to the `permissions` of Gantry's job.";
const NEEDS_INPUT = 'Give it a `workflow_dispatch` trigger with an optional `run` input, and pass that to `run:`.';

const permissions = z.union([z.string(), z.object({ actions: z.string().optional() })]).optional();
const input = z.object({ required: z.boolean().optional(), default: z.unknown().optional() }).nullable();
const dispatchable = z.object({ workflow_dispatch: z.object({ inputs: z.record(z.string(), input) }) });
const workflowFile = z.object({ on: z.unknown(), permissions, jobs: z.record(z.string(), z.object({ permissions })) });

/** What in a workflow's file would keep this job from dispatching it. */
export function dispatchProblems(text: string, job: string): string[] {
  const file = workflowFile.safeParse(parse(text, { logLevel: 'silent', maxAliasCount: -1 })).data;
  if (!file) return [];

  const inputs = dispatchable.safeParse(file.on).data?.workflow_dispatch.inputs ?? {};
  const demanded = Object.entries(inputs)
    .filter(([name, each]) => name !== 'run' && each?.required && each.default === undefined)
    .map(([name]) => `Make its \`${name}\` input optional.`);

  const granted = file.jobs[job]?.permissions ?? file.permissions;
  const denied = typeof granted === 'object' ? granted.actions !== 'write' : granted === 'read-all';
  return [...('run' in inputs ? [] : [NEEDS_INPUT]), ...demanded, ...(denied ? [NEEDS_PERMISSION] : [])];
}
