import * as z from 'zod';
import { type Command, parseCommand } from './command.js';
import { isRed } from './failed-checks.js';
import { type Issue, issueSchema } from './issue.js';
import { visibleText } from './visible-text.js';

/** What an event asks of Gantry. Whether its sender may ask is not known yet. */
export type Trigger =
  | { readonly kind: 'none'; readonly why: string }
  /** The action's inputs say what to run. There is no `sender` where GitHub lets only writers cause the event. */
  | { readonly kind: 'inputs'; readonly sender?: string }
  | Labelled
  | Commented
  | Reviewed
  | CiFailed;

export interface Labelled {
  readonly kind: 'label';
  readonly sender: string;
  readonly issue: Issue;
  readonly pattern?: string;
}

export interface Commented {
  readonly kind: 'comment';
  readonly sender: string;
  /** The issue or pull request. */
  readonly thread: number;
  readonly onPullRequest: boolean;
  readonly id: number;
  readonly at?: string;
  readonly issue: Issue;
  readonly command: Command;
}

/** A review that asks for changes on a branch with one of our names. */
export interface Reviewed {
  readonly kind: 'review';
  readonly sender: string;
  readonly pull: number;
  readonly id: number;
}

/** One of the repository's own workflows has failed on a branch with one of our names. */
export interface CiFailed {
  readonly kind: 'ci';
  readonly branch: string;
  readonly commit: string;
}

/** What the workflow says that bears on an event's meaning. */
export interface Listener {
  readonly label: string;
  /** The workflow's own file. */
  readonly workflow: string;
  /** The inputs name a plan or a run, or only a pattern, which is also what a label runs. */
  readonly given: 'plan' | 'pattern' | 'nothing';
}

const WRITERS_ONLY = ['push', 'schedule', 'workflow_dispatch', 'repository_dispatch'];

const user = z.object({ login: z.string() });

const labelEvent = z.object({
  action: z.literal('labeled'),
  label: z.object({ name: z.string() }),
  sender: user,
  issue: issueSchema,
});

const commentEvent = z.object({
  action: z.literal('created'),
  comment: z.object({ id: z.number(), body: z.string(), user, created_at: z.string().optional() }),
  issue: issueSchema.extend({ pull_request: z.unknown().optional() }),
});

const ourBranch = z.string().startsWith('gantry/');
const repository = z.object({ full_name: z.string() });

const reviewEvent = z.object({
  action: z.literal('submitted'),
  review: z.object({ id: z.number(), user, state: z.string().regex(/^changes_requested$/i) }),
  pull_request: z.object({ number: z.number(), head: z.object({ ref: ourBranch }) }),
});

const workflowRunEvent = z.object({
  action: z.literal('completed'),
  repository,
  workflow_run: z.object({
    conclusion: z.string().refine(isRed),
    path: z.string().default(''),
    head_branch: ourBranch,
    head_sha: z.string(),
    head_repository: repository,
  }),
});

export function triggerOf(eventName: string, payload: unknown, { label, workflow, given }: Listener): Trigger {
  if (eventName === 'issues') return labelled(payload, label);
  if (eventName === 'issue_comment') return commented(payload);
  if (WRITERS_ONLY.includes(eventName)) return { kind: 'inputs' };

  // A workflow that names its own work has always run that on these two events as well.
  if (eventName === 'pull_request_review') {
    const trigger = reviewed(payload);
    if (trigger.kind !== 'none' || given === 'nothing') return trigger;
  }
  if (eventName === 'workflow_run' && given !== 'plan') {
    const trigger = ciFailed(payload, workflow);
    if (trigger.kind !== 'none' || given === 'nothing') return trigger;
  }

  const sender = z.object({ sender: user }).safeParse(payload).data?.sender.login;
  return sender
    ? { kind: 'inputs', sender }
    : { kind: 'none', why: `Nobody is named as the sender of this ${eventName}.` };
}

function labelled(payload: unknown, label: string): Trigger {
  const event = labelEvent.safeParse(payload).data;
  if (!event) return { kind: 'none', why: 'No label was added to the issue.' };

  // GitHub's labels do not tell capitals apart.
  const [name, ours] = [event.label.name.toLowerCase(), label.toLowerCase()];
  if (name !== ours && !name.startsWith(`${ours}:`)) return { kind: 'none', why: `The label is not "${label}".` };
  if (event.issue.state === 'closed') return { kind: 'none', why: 'The issue is closed.' };

  return {
    kind: 'label',
    sender: event.sender.login,
    issue: event.issue,
    pattern: name.slice(ours.length + 1).trim() || undefined,
  };
}

function commented(payload: unknown): Trigger {
  const event = commentEvent.safeParse(payload).data;
  // Most comments are not for us, and to parse a long one takes a second.
  const command = event && /\/gantry/i.test(event.comment.body) && parseCommand(visibleText(event.comment.body));
  if (!command) return { kind: 'none', why: 'This is no new comment that begins with /gantry.' };

  return {
    kind: 'comment',
    sender: event.comment.user.login,
    thread: event.issue.number,
    onPullRequest: Boolean(event.issue.pull_request),
    id: event.comment.id,
    at: event.comment.created_at,
    issue: event.issue,
    command,
  };
}

function reviewed(payload: unknown): Trigger {
  const { review, pull_request: pull } = reviewEvent.safeParse(payload).data ?? {};
  return review && pull
    ? { kind: 'review', sender: review.user.login, pull: pull.number, id: review.id }
    : { kind: 'none', why: "This is no review that asks for changes on a pull request of Gantry's." };
}

function ciFailed(payload: unknown, ownWorkflow: string): Trigger {
  const { workflow_run: run, repository } = workflowRunEvent.safeParse(payload).data ?? {};
  const isOurs = run?.head_repository.full_name === repository?.full_name;
  return run && isOurs && !run.path.endsWith(`/${ownWorkflow}`)
    ? { kind: 'ci', branch: run.head_branch, commit: run.head_sha }
    : { kind: 'none', why: "This is no failure of the repository's CI on a branch of Gantry's." };
}
