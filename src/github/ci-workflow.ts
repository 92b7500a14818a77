import { parseDocument } from 'yaml';
import * as z from 'zod';
import type { GitHub } from './client.js';

/** One dispatched run of the repository's CI. It has no `conclusion` until it ends. */
export interface CiRun {
  readonly id: number;
  readonly url: string;
  readonly conclusion?: string;
}

const input = z.object({ required: z.boolean().optional(), default: z.unknown().optional() }).nullable();
const triggers = z.union([
  z.string().transform((name) => ({ [name]: null })),
  z.array(z.string()).transform((names) => Object.fromEntries(names.map((name) => [name, null]))),
  z.record(z.string(), z.unknown()),
]);
const dispatch = z.object({ inputs: z.record(z.string(), input) });
const job = z.looseObject({ uses: z.string().optional(), steps: z.array(z.looseObject({})).default([]) });
const workflowFile = z.object({ on: triggers, env: z.unknown().optional(), jobs: z.record(z.string(), job) });

const EVENT_NAME = /github(?:\.|\[')event_name|GITHUB_EVENT_NAME/i;
/** Under a dispatch there is no pull request. That it is no draft is the one test which still holds. */
const PULL_REQUEST = /github\.(?:event\.pull_request(?!\.draft)|head_ref|base_ref)/i;

/** Why a dispatch of this workflow would not judge a branch. `read` gives a file of `.github/workflows`. */
export function ciProblems(name: string, read: (name: string) => string | undefined): string[] {
  const text = read(name);
  if (text === undefined) return [`There is no .github/workflows/${name} on the base branch. Give the file's name.`];
  const file = parseWorkflow(text);
  if (!file) return [`${name} is not a workflow that Gantry can read.`];
  if (!('workflow_dispatch' in file.on))
    return [`${name} takes no dispatch. Add \`workflow_dispatch:\` under its \`on:\`.`];

  const demanded = Object.entries(dispatch.safeParse(file.on.workflow_dispatch).data?.inputs ?? {})
    .filter(([, each]) => each?.required && each.default === undefined)
    .map(([input]) => `${name} demands the input \`${input}\`. Give that a default.`);
  return [...demanded, ...eventProblems(name, read, [])];
}

function eventProblems(name: string, read: (name: string) => string | undefined, callers: readonly string[]): string[] {
  const file = callers.includes(name) ? undefined : parseWorkflow(read(name) ?? '');
  return Object.entries(file?.jobs ?? {}).flatMap(([key, job]) => {
    // How a job queues, and what it is called, change nothing that it does.
    const doing = JSON.stringify([file?.env, { ...job, concurrency: undefined, name: undefined }]);
    const conditions = JSON.stringify([job, ...job.steps].map((each) => each.if));
    if (EVENT_NAME.test(doing) || PULL_REQUEST.test(conditions)) {
      const cause = EVENT_NAME.test(doing) ? "the event's name (`github.event_name`)" : "a pull request's event";
      return `The job \`${key}\` of ${name} depends on ${cause}, so under a dispatch it might be skipped, or publish. Name a workflow that only checks.`;
    }
    const [, called] = /^\.\/\.github\/workflows\/(.+)/.exec(job.uses ?? '') ?? [];
    return called ? eventProblems(called, read, [...callers, name]) : [];
  });
}

function parseWorkflow(text: string): z.infer<typeof workflowFile> | undefined {
  const document = parseDocument(text, { logLevel: 'silent' });
  return document.errors.length > 0 ? undefined : workflowFile.safeParse(document.toJS({ maxAliasCount: -1 })).data;
}

/** The newest run of the workflow that a dispatch has started on this commit. */
export async function latestCiRun(
  { octokit, repo }: GitHub,
  workflow: string,
  commit: string,
): Promise<CiRun | undefined> {
  const { data } = await octokit.rest.actions.listWorkflowRuns({ ...repo, workflow_id: workflow, head_sha: commit });
  const [run] = data.workflow_runs.filter(({ event }) => event === 'workflow_dispatch').sort((a, b) => b.id - a.id);
  return (
    run && { id: run.id, url: run.html_url, conclusion: (run.status === 'completed' && run.conclusion) || undefined }
  );
}
