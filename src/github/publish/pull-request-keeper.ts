import type { RunView } from '../../ledger/run-view.js';
import { description, type Extras, pullRequestTitle } from '../../report/markdown/description.js';
import { section, withSection } from '../../report/markdown/marker.js';
import { isDenied, says } from './failures.js';
import { addLabels, requestReviews } from './labels-and-reviewers.js';
import type { Memory } from './memory.js';
import type { Destination, Pass } from './pass.js';
import { editBody, findPullRequest, openPullRequest, type PullRequest, setDraft } from './pull-request.js';
import { throttled } from './throttle.js';

const ALLOW =
  'To let Gantry do it, switch on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.';
const GRANT = 'To let Gantry do it, give the job `pull-requests: write`.';

/** The run's one pull request: opened at the first commit, described, and a draft until the run is green. */
export class PullRequestKeeper {
  readonly #to: Destination;
  readonly #known: Memory['pull'];
  readonly #throttles: Memory['throttles'];
  #justSeen = false;

  constructor(destination: Destination, { pull, throttles }: Memory) {
    this.#to = destination;
    this.#known = pull;
    this.#throttles = throttles;
  }

  async findOrOpen(pass: Pass): Promise<void> {
    const { view, pushed, final } = pass;
    this.#justSeen = false;
    this.#known.reviewsDue ||= !view.completed;
    const mayOpen = !this.#known.current && !this.#known.compare && !view.origin.foreign;
    if (mayOpen && pushed.length > 0) return this.#open(view);

    await throttled('look', pass, this.#throttles, async () => {
      const mayHaveChanged = pushed.length > 0 && this.#known.lookedAt !== view.steps.length;
      const wanted = final || mayHaveChanged || this.#known.lookedAt === undefined;
      if (!wanted) return false;
      // A token that may not even look is dealt with when there is something to open.
      await this.#look(view).catch((error: unknown) => {
        if (!isDenied(error)) throw error;
      });
      return true;
    });
  }

  /** Only on the heels of a look, or what a person has written since would be lost. */
  async describe(pass: Pass): Promise<void> {
    const { view } = pass;
    const pull = this.#own(view);
    if (!pull || !this.#justSeen) return;

    await throttled('description', pass, this.#throttles, async () => {
      const extras = await this.#extras();
      // A revision that cannot find the first run knows too little to describe the whole.
      const first = extras.runs?.[0] ?? view;
      const body = withSection(pull.body, first.started.run, description(view, extras));
      if (body === pull.body) return false;
      this.#known.current = await editBody(this.#to.github, pull, body);
      return true;
    });
  }

  /** A person may mark the pull request ready early. Only a revision's commits make it a draft again. */
  async setReadiness({ view, pushed, final }: Pass): Promise<void> {
    const pull = this.#own(view);
    if (!pull || pushed.length === 0) return;

    const { green = false, commit } = view.completed ?? {};
    const changes = pull.draft ? final && green && commit === pushed.at(-1) : !green && 'revises' in view.origin;
    if (!changes) return;
    this.#known.current = await setDraft(this.#to.github, pull, !pull.draft);
    this.#known.reviewsDue = true;
  }

  async label({ view }: Pass): Promise<void> {
    const pull = this.#own(view);
    if (!pull || !this.#known.labelsDue) return;
    await addLabels(this.#to, pull.number);
    this.#known.labelsDue = false;
  }

  /** Nobody is called to a pull request before it is green. To merge the base in gives them nothing new to read. */
  async callReviewers({ view, pushed, final }: Pass): Promise<void> {
    const pull = this.#own(view);
    const isReady = final && view.completed?.green && view.completed.commit === pushed.at(-1);
    if (!pull || !isReady || !this.#known.reviewsDue || view.origin.revision === 'update') return;
    await requestReviews(this.#to, pull.number);
    this.#known.reviewsDue = false;
  }

  /** The pull request, while it is open and Gantry's to change. */
  #own({ origin }: RunView): PullRequest | undefined {
    const pull = this.#known.current;
    return pull?.state === 'open' && !origin.foreign ? pull : undefined;
  }

  async #look(view: RunView): Promise<void> {
    const steps = view.steps.length;
    this.#known.current = await findPullRequest(this.#to.github, view.started.branch);
    this.#known.lookedAt = steps;
    this.#justSeen = true;
  }

  /** It looks first, since an earlier job, or a request whose reply was lost, may have opened it. */
  async #open(view: RunView): Promise<void> {
    const { run, branch } = view.started;
    try {
      await this.#look(view);
      this.#known.labelsDue ||= !this.#known.current;
      this.#known.current ??= await openPullRequest(this.#to.github, {
        head: branch,
        base: this.#to.base,
        title: pullRequestTitle(view),
        body: section(run, description(view, await this.#extras())),
      });
    } catch (error) {
      if (isDenied(error)) this.#offerComparison(view, says(error, /not permitted to/) ? ALLOW : GRANT);
      else if (!says(error, /No commits between/)) throw error;
    }
  }

  #offerComparison({ started }: RunView, remedy: string): void {
    const { github, base, onWarning } = this.#to;
    const range = encodeURIComponent(`${base}...${started.branch}`).replaceAll('%2F', '/');
    this.#known.compare = { url: `${github.url}/compare/${range}?expand=1`, remedy };
    onWarning(`Gantry may not open the pull request. ${remedy} To open it yourself: ${this.#known.compare.url}`);
  }

  async #extras(): Promise<Extras> {
    const { background, goalCheck, startsCi } = this.#to;
    return { ...(await background?.()), goalCheck: goalCheck?.(), startsCi };
  }
}
