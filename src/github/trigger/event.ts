import * as z from 'zod';
import { type Command, parseCommand } from './command.js';
import { type Issue, issueSchema } from './issue.js';
import { visibleText } from './visible-text.js';

/** What an event asks of Gantry. Whether its sender may ask is not known yet. */
export type Trigger =
  | { readonly kind: 'none'; readonly why: string }
  /** The action's inputs say what to run. There is no `sender` where GitHub lets only writers cause the event. */
  | { readonly kind: 'inputs'; readonly sender?: string }
  | Labelled
  | Commented;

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
  readonly command: Command;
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
  comment: z.object({ id: z.number(), body: z.string(), user }),
  issue: z.object({ number: z.number(), pull_request: z.unknown().optional() }),
});

export function triggerOf(eventName: string, payload: unknown, label: string): Trigger {
  if (eventName === 'issues') return labelled(payload, label);
  if (eventName === 'issue_comment') return commented(payload);
  if (WRITERS_ONLY.includes(eventName)) return { kind: 'inputs' };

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
  const command = event && parseCommand(visibleText(event.comment.body));
  if (!command) return { kind: 'none', why: 'This is no new comment that begins with /gantry.' };

  return {
    kind: 'comment',
    sender: event.comment.user.login,
    thread: event.issue.number,
    onPullRequest: Boolean(event.issue.pull_request),
    id: event.comment.id,
    command,
  };
}
