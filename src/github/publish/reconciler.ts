import type { RunView } from '../../ledger/run-view.js';
import { cardMarkdown } from '../../report/markdown/card.js';
import { issueComment } from '../../report/markdown/issue.js';
import type { Links } from '../../report/markdown/links.js';
import { progressComment } from '../../report/markdown/progress.js';
import { reviewComments } from '../../report/markdown/reviews.js';
import { postAnswers } from './answers.js';
import { dueCard } from './cards.js';
import { Checks, endingChecks, stepChecks } from './checks.js';
import { Comments } from './comments.js';
import { isDenied, messageOf } from './failures.js';
import type { Memory } from './memory.js';
import type { Destination, Pass } from './pass.js';
import { PullRequestKeeper } from './pull-request-keeper.js';
import { postStatus } from './status.js';
import { throttled } from './throttle.js';

/** What the token may turn out to be denied, and what it would need. */
const NEEDS = {
  'edit the pull request': '`pull-requests: write`',
  'comment on the pull request': '`pull-requests: write`',
  'comment on the issue': '`issues: write`',
  'create checks': '`checks: write`, which a personal access token cannot have',
  'mark the pull request ready': '`pull-requests: write` and `contents: write`',
  'label the pull request': '`pull-requests: write`',
  'request reviews': '`pull-requests: write`, and for a team an App or a token that can read the organisation',
  // The status only repeats the check, and many workflows do not give `statuses: write`.
  'post a commit status': undefined,
} as const;

type Part = readonly [act: keyof typeof NEEDS, work: () => Promise<void>];

/** Makes GitHub show what the ledger says. */
export class Reconciler {
  readonly #to: Destination;
  readonly #memory: Memory;
  readonly #pullRequest: PullRequestKeeper;
  readonly #comments: Comments;
  readonly #checks: Checks;

  constructor(destination: Destination, memory: Memory) {
    this.#to = destination;
    this.#memory = memory;
    this.#pullRequest = new PullRequestKeeper(destination, memory);
    this.#comments = new Comments(destination.github, memory.comments);
    this.#checks = new Checks(destination, memory.checks);
  }

  links({ origin }: RunView): Links {
    const { current, compare } = this.#memory.pull;
    const issue = origin.issue === undefined ? undefined : `${this.#to.github.url}/issues/${origin.issue}`;
    return { job: origin.jobUrl, pullRequest: current?.url, issue, compare };
  }

  /** One part's failure does not keep the others back. Gives the failures that are worth another try. */
  async reconcile(pass: Pass): Promise<unknown[]> {
    const failures: unknown[] = [];
    const checks: Part[] = [
      ['create checks', () => this.#postChecks(pass)],
      ['post a commit status', () => this.#postStatus(pass)],
    ];
    const parts = await this.#pullRequest.findOrOpen(pass).then(
      (): Part[] => [
        ['edit the pull request', () => this.#pullRequest.describe(pass)],
        ['comment on the pull request', () => this.#commentOnPullRequest(pass)],
        ['comment on the issue', () => this.#commentOnIssue(pass)],
        ...checks,
        ['label the pull request', () => this.#pullRequest.label(pass)],
        ['mark the pull request ready', () => this.#pullRequest.setReadiness(pass)],
        ['request reviews', () => this.#pullRequest.callReviewers(pass)],
      ],
      (error: unknown) => {
        // Where a comment belongs depends on whether there is a pull request.
        failures.push(error);
        return checks;
      },
    );

    for (const [act, work] of parts.filter(([act]) => !this.#memory.denied.has(act))) {
      await work().catch((error: unknown) => (isDenied(error) ? this.#giveUp(act, error) : failures.push(error)));
    }
    return failures;
  }

  #giveUp(act: keyof typeof NEEDS, error: unknown): void {
    this.#memory.denied.add(act);
    const needs = NEEDS[act];
    if (needs) this.#to.onWarning(`Gantry may not ${act}: its token needs ${needs}. GitHub said: ${messageOf(error)}`);
  }

  async #commentOnPullRequest(pass: Pass): Promise<void> {
    const { view } = pass;
    const thread = this.#memory.pull.current?.number;
    if (thread === undefined) return;

    const { throttles } = this.#memory;
    const ensure = (slot: string, markdown: string): Promise<boolean> =>
      this.#comments.ensure(thread, { run: view.started.run, slot }, markdown);

    await throttled('progress', pass, throttles, () => ensure('progress', progressComment(view, this.links(view))));
    await throttled('reviews', pass, throttles, async () => {
      const written: boolean[] = [];
      // A revision's one review is in its check and the description, and would only bury its answers.
      for (const [index, page] of (view.origin.trigger === 'revise' ? [] : reviewComments(view)).entries()) {
        written.push(await ensure(`reviews-${index + 1}`, page));
      }
      return written.includes(true);
    });
    await this.#postCard(thread, pass);
    await postAnswers(this.#to.github, this.#comments, thread, pass);
  }

  async #commentOnIssue(pass: Pass): Promise<void> {
    const { view } = pass;
    const { issue: thread, revises } = view.origin;
    if (thread === undefined || revises) return;

    const pointer = issueComment(view, this.links(view));
    if (pointer) await this.#comments.ensure(thread, { run: view.started.run, slot: 'link' }, pointer);
    if (!this.#memory.pull.current) await this.#postCard(thread, pass);
  }

  async #postCard(thread: number, { view, final }: Pass): Promise<void> {
    const card = final && dueCard(view);
    if (!card) return;
    const markdown = cardMarkdown(view, card.halt, this.links(view));
    await this.#comments.once(thread, { run: view.started.run, slot: card.slot }, markdown);
  }

  async #postStatus({ view, pushed, final }: Pass): Promise<void> {
    const [ending] = final ? endingChecks(view, pushed, this.links(view)) : [];
    if (ending) await postStatus(this.#to.github, ending, view.origin.jobUrl);
  }

  async #postChecks({ view, pushed, final, shouldYield }: Pass): Promise<void> {
    const tip = pushed.at(-1);
    if (tip === undefined) return;

    const links = this.links(view);
    const due = [...stepChecks(view, pushed, links), ...(final ? endingChecks(view, pushed, links) : [])];
    for (const check of await this.#checks.missing(due, tip)) {
      await this.#checks.post(check);
      if (shouldYield()) return;
    }
  }
}
