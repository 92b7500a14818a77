import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { type CheckReport, isJudgement, runCheck, stepCheck } from '../../report/markdown/checks.js';
import type { Links } from '../../report/markdown/links.js';
import { byEnd } from '../../report/markdown/steps.js';
import { type GitHub, statusOf } from '../client.js';
import { messageOf } from './failures.js';
import type { Memory } from './memory.js';
import type { Destination } from './pass.js';

export interface DueCheck {
  /** Its `external_id`, by which any job knows it. */
  readonly id: string;
  readonly commit: string;
  readonly report: () => CheckReport;
}

/** The checks that the pushed commits should have, in the order of the commits. */
export function stepChecks(view: RunView, pushed: readonly string[], links: Links): DueCheck[] {
  const position = new Map(pushed.map((commit, index) => [commit, index]));
  return view.steps
    .filter((step) => isJudgement(step) && position.has(step.head) && step.head !== view.started.base)
    .sort((a, b) => (position.get(a.head) ?? 0) - (position.get(b.head) ?? 0) || byEnd(a, b))
    .map((step) => ({
      // A resumed run may judge the same commit under the same key, and find otherwise.
      id: [view.started.run, step.key, step.head, step.result?.verdict?.value ?? step.status].join(' '),
      commit: step.head,
      report: () => stepCheck(view, step, links),
    }));
}

/** The `gantry` check. A pause within one workflow run is no ending, and has none. */
export function endingChecks(view: RunView, pushed: readonly string[], links: Links): DueCheck[] {
  const halt = currentHalt(view);
  const passing = halt?.pause?.reason === 'gate' || halt?.pause?.reason === 'matrix';
  // A success belongs on the commit that earned it, whatever has been pushed since.
  const commit = halt && !passing ? pushed.at(-1) : pushed.find((each) => each === view.completed?.commit);
  if (commit === undefined) return [];

  const result = halt ? `halt-${halt.number}` : 'complete';
  return [{ id: [view.started.run, result, commit].join(' '), commit, report: () => runCheck(view, links) }];
}

/** Posts each check once. They go out in order, so the newest commit that has one vouches for all before it. */
export class Checks {
  readonly #github: GitHub;
  readonly #onWarning: (text: string) => void;
  readonly #known: Memory['checks'];

  constructor({ github, onWarning }: Destination, known: Memory['checks']) {
    this.#known = known;
    this.#github = github;
    this.#onWarning = onWarning;
  }

  /** Those of `due` that GitHub does not have. */
  async missing(due: readonly DueCheck[], tip: string): Promise<DueCheck[]> {
    if (!this.#known.caughtUp) await this.#catchUp(due, tip);
    if (this.#known.inDoubt !== undefined) await this.#learnFrom(this.#known.inDoubt);
    this.#known.inDoubt = undefined;
    return due.filter(({ id }) => !this.#known.posted.has(id));
  }

  async post({ id, commit, report }: DueCheck): Promise<void> {
    const { octokit, repo } = this.#github;
    const check = report();
    try {
      await octokit.rest.checks.create({ ...repo, ...check, head_sha: commit, external_id: id, status: 'completed' });
    } catch (error) {
      if (statusOf(error) !== 422) {
        this.#known.inDoubt = commit;
        throw error;
      }
      // GitHub will never take this one, and it must not hold up the rest.
      this.#onWarning(`GitHub refused the check "${check.name}": ${messageOf(error)}`);
    }
    this.#known.posted.add(id);
  }

  /** Finds how far earlier jobs came. The tip is always listed: a lost runner may have judged it, unknown to the ledger. */
  async #catchUp(due: readonly DueCheck[], tip: string): Promise<void> {
    for (const commit of new Set([tip, ...due.map((check) => check.commit).reverse()])) {
      await this.#learnFrom(commit);
      if (!due.some((check) => check.commit === commit && this.#known.posted.has(check.id))) continue;

      const first = due.findIndex((check) => check.commit === commit);
      for (const { id } of due.slice(0, first)) this.#known.posted.add(id);
      break;
    }
    this.#known.caughtUp = true;
  }

  async #learnFrom(commit: string): Promise<void> {
    const { octokit, repo } = this.#github;
    const parameters = { ...repo, ref: commit, filter: 'all', per_page: 100 } as const;
    for (const { external_id: id } of await octokit.paginate(octokit.rest.checks.listForRef, parameters)) {
      if (id) this.#known.posted.add(id);
    }
  }
}
