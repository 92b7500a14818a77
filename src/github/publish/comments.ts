import { type Mark, marker } from '../../report/markdown/marker.js';
import type { GitHub } from '../client.js';
import { emptyMemory, type Memory, type OwnComment } from './memory.js';

/** Our own comments on issues and pull requests, one for each mark, however often a job or a request is repeated. */
export class Comments {
  readonly #github: GitHub;
  readonly #known: Memory['comments'];

  constructor(github: GitHub, known = emptyMemory().comments) {
    this.#github = github;
    this.#known = known;
  }

  /** Posts the comment, or edits it to say this. Gives whether it had to. */
  async ensure(thread: number, mark: Mark, markdown: string): Promise<boolean> {
    const { octokit, repo } = this.#github;
    const body = `${marker(mark)}\n${markdown}`;
    const comments = await this.#ours(thread);
    const found = comments.find((comment) => comment.body.startsWith(marker(mark)));
    if (found?.body === body) return false;

    // After a failure, the write may have happened or the comment may be gone, so the next call looks again.
    this.#known.byThread.delete(thread);
    if (found) {
      await octokit.rest.issues.updateComment({ ...repo, comment_id: found.id, body });
      found.body = body;
    } else {
      const { data } = await octokit.rest.issues.createComment({ ...repo, issue_number: thread, body });
      comments.push({ id: data.id, body });
    }
    this.#known.byThread.set(thread, comments);
    return true;
  }

  /** Posts the comment unless it is there, and never edits it. */
  async once(thread: number, mark: Mark, markdown: string): Promise<void> {
    const comments = await this.#ours(thread);
    if (!comments.some(({ body }) => body.startsWith(marker(mark)))) await this.ensure(thread, mark, markdown);
  }

  async #ours(thread: number): Promise<OwnComment[]> {
    const known = this.#known.byThread.get(thread);
    if (known) return known;

    const { octokit, repo } = this.#github;
    const all = await octokit.paginate(octokit.rest.issues.listComments, {
      ...repo,
      issue_number: thread,
      per_page: 100,
    });
    const marked = all.filter(({ body }) => body?.startsWith('<!-- gantry '));
    if (marked.length > 0) this.#known.login ??= await ownLogin(this.#github);

    const ours = marked
      .filter(({ user }) => user?.login === this.#known.login)
      .map(({ id, body = '' }) => ({ id, body }));
    this.#known.byThread.set(thread, ours);
    return ours;
  }
}

/** The REST route for this refuses an installation token, which `GITHUB_TOKEN` is. */
export async function ownLogin({ octokit }: GitHub): Promise<string> {
  const { viewer } = await octokit.graphql<{ viewer: { login: string } }>('query { viewer { login } }');
  return viewer.login;
}
