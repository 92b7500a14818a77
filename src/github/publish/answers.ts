import { revisionAnswer, threadAnswer } from '../../report/markdown/answers.js';
import { marker } from '../../report/markdown/marker.js';
import { type GitHub, statusOf } from '../client.js';
import { type Comments, ownLogin } from './comments.js';
import type { Pass } from './pass.js';

/** Once a run's work is on the branch: one reply in each review thread that it was given, and one for a revision. */
export async function postAnswers(github: GitHub, comments: Comments, pull: number, pass: Pass): Promise<void> {
  const { view, pushed, final } = pass;
  const { run, base } = view.started;
  const isDelivered = view.head === base || pushed.includes(view.head);
  if (!final || view.status !== 'complete' || !isDelivered) return;

  const delivered = { url: github.url, pushed };
  const { octokit, repo } = github;
  const { threads = [] } = view.origin.feedback ?? {};
  const parameters = { ...repo, pull_number: pull };
  const all =
    threads.length === 0
      ? []
      : await octokit.paginate(octokit.rest.pulls.listReviewComments, { ...parameters, per_page: 100 });

  for (const [index, id] of threads.entries()) {
    const mark = marker({ run, slot: `thread-${id}` });
    const marked = all.filter(({ body }) => body.startsWith(mark)).map(({ user }) => user?.login);
    if (marked.length > 0 && marked.includes(await ownLogin(github))) continue;

    const body = `${mark}\n${threadAnswer(view, index + 1, delivered)}`;
    await octokit.rest.pulls
      .createReplyForReviewComment({ ...parameters, comment_id: id, body })
      .catch((error: unknown) => {
        // The thread has been deleted.
        if (![404, 422].includes(statusOf(error) ?? 0)) throw error;
      });
  }

  const answer = revisionAnswer(view, delivered);
  if (answer) await comments.once(pull, { run, slot: 'answer' }, answer);
}
