import type { GitHub } from '../client.js';
import { ownLogin } from '../publish/comments.js';
import { type Command, parseCommand } from './command.js';
import { writersAmong } from './permission.js';
import { visibleText } from './visible-text.js';

export interface Remark {
  /** By which a run records that it was given this. */
  readonly key: string;
  readonly author: string;
  readonly text: string;
  /** An earlier reply of Gantry's, which asks for nothing. */
  readonly isOurs?: boolean;
}

/** A writer's `/gantry` comment that asks for work on the pull request. */
export interface Request extends Remark {
  readonly verb: Extract<Command['verb'], 'request' | 'revise' | 'update'>;
  readonly at?: string;
}

export interface Thread {
  /** Its first comment. */
  readonly id: number;
  readonly path: string;
  readonly line?: number;
  readonly hunk?: string;
  readonly remarks: readonly Remark[];
}

/** What writers and trusted bots have said on a pull request, oldest first. */
export interface Conversation {
  readonly requests: readonly Request[];
  readonly comments: readonly Remark[];
  /** Those that their author has not since approved over, and that nobody has dismissed. */
  readonly reviews: readonly Remark[];
  /** Those that nobody has resolved. */
  readonly threads: readonly Thread[];
}

interface Said {
  readonly id: number;
  readonly user: { readonly login: string } | null;
  readonly body?: string;
}

type Kind = 'comment' | 'review' | 'inline';

export function keyOf(kind: Kind | 'check' | 'ci', id: number | string): string {
  return `${kind}-${id}`;
}

export function requestOf(id: number, author: string, command: Command | undefined, at?: string): Request | undefined {
  const { verb, text = '' } = command ?? {};
  const asksForWork = verb === 'request' || verb === 'revise' || verb === 'update';
  return asksForWork ? { key: keyOf('comment', id), author, text, verb, at } : undefined;
}

export async function readConversation(github: GitHub, pull: number, bots: readonly string[]): Promise<Conversation> {
  const { octokit, repo } = github;
  const ofPull = { ...repo, pull_number: pull, per_page: 100 };
  const [comments, reviews, inline] = await Promise.all([
    octokit.paginate(octokit.rest.issues.listComments, { ...repo, issue_number: pull, per_page: 100 }),
    octokit.paginate(octokit.rest.pulls.listReviews, ofPull),
    octokit.paginate(octokit.rest.pulls.listReviewComments, ofPull),
  ]);
  const resolved = inline.length > 0 ? await resolvedThreads(github, pull) : [];
  const us = inline.some(isMarked) ? await ownLogin(github) : undefined;

  const unmarked = [...comments, ...reviews, ...inline].filter((said) => !isMarked(said));
  const writers = await writersAmong(github, unmarked.map(authorOf));
  const heard = (kind: Kind, said: Said): Remark[] => {
    const [author, text] = [authorOf(said), visibleText(said.body ?? '')];
    const isOurs = isMarked(said);
    const counts = isOurs ? author === us : writers.has(author) || bots.includes(author.toLowerCase());
    // A review may have no words but those of its threads.
    return counts && (text || kind === 'review') ? [{ key: keyOf(kind, said.id), author, text, isOurs }] : [];
  };

  const standing = reviews.filter(
    (review, index) =>
      ['CHANGES_REQUESTED', 'COMMENTED'].includes(review.state) &&
      !reviews.slice(index).some((later) => later.state === 'APPROVED' && authorOf(later) === authorOf(review)),
  );
  return {
    requests: comments
      .filter((said) => writers.has(authorOf(said)) && !isMarked(said))
      .flatMap((said) => {
        return requestOf(said.id, authorOf(said), parseCommand(visibleText(said.body ?? '')), said.created_at) ?? [];
      }),
    comments: comments
      .flatMap((said) => heard('comment', said))
      .filter(({ text, isOurs }) => !isOurs && !parseCommand(text)),
    reviews: standing.flatMap((said) => heard('review', said)),
    threads: inline
      .filter(({ id, in_reply_to_id }) => !in_reply_to_id && !resolved.includes(id))
      .map(({ id, path, line, diff_hunk: hunk }) => {
        const inThread = inline.filter((said) => (said.in_reply_to_id ?? said.id) === id);
        return { id, path, line: line ?? undefined, hunk, remarks: inThread.flatMap((said) => heard('inline', said)) };
      }),
  };
}

function authorOf({ user }: Said): string {
  return user?.login ?? '';
}

function isMarked({ body = '' }: Said): boolean {
  return body.startsWith('<!-- gantry ');
}

interface ThreadPage {
  readonly pageInfo: { hasNextPage: boolean; endCursor: string };
  readonly nodes: { isResolved: boolean; comments: { nodes: { databaseId: number }[] } }[];
}

const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 1) { nodes { databaseId } } }
      }
    }
  }
}`;

/** The first comment of each resolved thread, which only GraphQL knows. Without its answer, all count as open. */
async function resolvedThreads(github: GitHub, pull: number, after?: string): Promise<number[]> {
  const page = await github.octokit
    .graphql<{ repository: { pullRequest: { reviewThreads: ThreadPage } } }>(THREADS, { ...github.repo, pull, after })
    .then((reply) => reply.repository.pullRequest.reviewThreads)
    .catch(() => undefined);
  if (!page) return [];

  const firsts = page.nodes.filter((thread) => thread.isResolved).flatMap((thread) => thread.comments.nodes);
  const later = page.pageInfo.hasNextPage ? await resolvedThreads(github, pull, page.pageInfo.endCursor) : [];
  return [...firsts.map((comment) => comment.databaseId), ...later];
}
