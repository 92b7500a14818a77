import { bound } from '../../prompt/bound.js';
import { prefixed } from '../../report/markdown/text.js';
import { counted } from '../../text/format.js';
import type { GitHub } from '../client.js';
import { parseCommand } from './command.js';
import { mayWrite } from './permission.js';
import { visibleText } from './visible-text.js';

/** The ordinary comments on an issue or a pull request that agents may read. */
export interface Discussion {
  /** Oldest first. `text` is what a reader sees, and `html` is GitHub's own rendering. */
  readonly comments: readonly { id: number; author: string; text: string; html?: string }[];
  /** How many are left out for being by strangers, and for being edited after the request. */
  readonly strangers: number;
  readonly edited: number;
}

export interface Asked {
  readonly thread: number;
  /** Whoever asked then can vouch for nothing that was written later. */
  readonly askedAt?: string;
  /** Whose comments count, though they may not write. */
  readonly alsoFrom?: readonly string[];
}

const COMMENT_CHARS = 20_000;
const DISCUSSION_CHARS = 200_000;

export async function readDiscussion(github: GitHub, { thread, askedAt, alsoFrom = [] }: Asked): Promise<Discussion> {
  const { octokit, repo } = github;
  const parameters = { ...repo, issue_number: thread, per_page: 100, mediaType: { format: 'full' } };
  const isLater = (time: string): boolean => askedAt !== undefined && Date.parse(time) > Date.parse(askedAt);
  const said = (await octokit.paginate(octokit.rest.issues.listComments, parameters))
    .map(({ user, body = '', ...comment }) => ({ ...comment, body, author: user?.login ?? '' }))
    .filter(({ body, created_at }) => !body.startsWith('<!-- gantry ') && !parseCommand(body) && !isLater(created_at));

  const trusted = new Set(alsoFrom.map((login) => login.toLowerCase()));
  for (const author of new Set(said.map(({ author }) => author))) {
    const login = author.toLowerCase();
    if (login && !trusted.has(login) && (await mayWrite(github, author))) trusted.add(login);
  }
  const fromTrusted = said.filter(({ author }) => trusted.has(author.toLowerCase()));
  const unedited = fromTrusted.filter(({ updated_at }) => !isLater(updated_at));
  const comments = unedited
    .map(({ id, author, body, body_html: html }) => ({ id, author, text: visibleText(body), html }))
    .filter(({ text }) => text !== '');
  return { comments, strangers: said.length - fromTrusted.length, edited: fromTrusted.length - unedited.length };
}

/** For a plan. Each comment is quoted, so that none can pass for another person's. Empty when nothing was said. */
export function discussionMarkdown({ comments, strangers, edited }: Discussion): string {
  const parts = [
    ...comments.map(({ author, text }) => `### ${author} wrote\n\n${prefixed(bound(text, COMMENT_CHARS))}`),
    ...(strangers > 0 ? [`Left out: ${counted(strangers, 'comment')} by people without write access.`] : []),
    ...(edited > 0 ? [`Left out: ${counted(edited, 'comment')} edited since this work was asked for.`] : []),
  ];
  return parts.length === 0 ? '' : bound(['## Comments', ...parts].join('\n\n'), DISCUSSION_CHARS);
}
