import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { changedPaths } from '../../git/diff.js';
import { mergeBase } from '../../git/history.js';
import { ciProblems, type CiRun, latestCiRun } from '../../github/ci-workflow.js';
import { isDenied, messageOf } from '../../github/publish/failures.js';
import type { Delivery } from '../../github/sync/delivery.js';
import { isRed } from '../../github/trigger/failed-checks.js';
import { dispatch } from '../../github/workflow.js';
import { ciOwed } from '../../ledger/queries.js';
import type { CiReport, Pause } from '../../ledger/run-events.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Run } from '../../run/run.js';
import { say } from '../log.js';
import type { Job } from './job.js';

const FIRST_POLL_MS = 500;
const LONGEST_POLL_MS = 15_000;
/** How long after a dispatch its run may take to appear, and to end. */
const PATIENCE_MS = { appear: 10 * 60_000, end: 6 * 3_600_000 };

/** While the base is checked out, and nothing is spent. */
export function insistOnCiWorkflow({ inputs: { ciWorkflow }, runner }: Job): void {
  if (ciWorkflow === undefined) return;
  const read = (name: string): string | undefined => {
    const file = join(runner.workspace, '.github', 'workflows', name);
    return /\.ya?ml$/.test(name) && existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  };
  const problems =
    ciWorkflow === runner.workflow
      ? [`${ciWorkflow} is Gantry's own workflow. Name your CI.`]
      : ciProblems(ciWorkflow, read);
  if (problems.length > 0) throw new Refusal(['The `ci-workflow` input cannot be used.', ...problems].join('\n'));
  say(`${ciWorkflow} is the last gate. It will run agents' code with that workflow's secrets.`);
}

/** With `ci-workflow`: dispatches it on the finished branch, and keeps the run from completing until it has a verdict. */
export class CiGate {
  constructor(
    private readonly job: Job,
    private readonly run: Run,
    private readonly delivery: Delivery,
  ) {}

  /** Gives no halt once the verdict is on record, or when a person has pushed, whose commits must be taken in first. */
  async wait(signal: AbortSignal): Promise<Pause | 'abort' | undefined> {
    const { run, delivery } = this;
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(pollMs * 1.5, LONGEST_POLL_MS)) {
      const workflow = ciOwed(run.view);
      if (workflow === undefined || (await delivery.incoming()).length > 0) return undefined;
      if (signal.aborted) return signal.reason as Pause;

      const problem = await this.#look(workflow);
      if (problem !== undefined) return { reason: 'ci', note: problem };
      if (ciOwed(run.view)) await sleep(pollMs, undefined, { signal }).catch(() => {});
      const halt = await delivery.atBoundary();
      if (halt) return halt;
    }
  }

  /** Takes one step towards a verdict. Gives the reason when none will come. */
  async #look(workflow: string): Promise<string | undefined> {
    const { ci, head } = this.run.view;
    let latest: CiRun | undefined;
    try {
      latest = await latestCiRun(this.job.workflows, workflow, head);
    } catch (error) {
      if (isDenied(error)) return `Gantry may not read the runs of ${workflow}. Give its job \`actions: write\`.`;
      say(`Gantry could not ask about ${workflow}: ${messageOf(error)}`);
    }
    if (ci?.state !== 'waiting' || ci.workflow !== workflow) return this.#begin(workflow, latest);

    const ours = latest && latest.id > ci.after ? latest : undefined;
    const state = ours && verdictOf(ours);
    if (!state && !ours?.conclusion && Date.now() - Date.parse(ci.at) < PATIENCE_MS[ours ? 'end' : 'appear'])
      return undefined;

    this.#record({ workflow, state: state ?? 'void', url: ours?.url, after: ci.after });
    if (state) return void say(`${workflow} is ${state}: ${ours.url}`);
    if (!ours) return `${workflow} was dispatched, but no run of it has appeared. See that it is enabled.`;
    return `${workflow} gave no verdict: it ${ours.conclusion ? `ended as ${ours.conclusion}` : 'has not ended'}. See ${ours.url}`;
  }

  /** A commit is judged once, so a run that has a verdict for it, or may yet give one, is not started again. */
  async #begin(workflow: string, latest: CiRun | undefined): Promise<string | undefined> {
    const changed = await this.#changesToGitHub();
    if (changed.length > 0) {
      return (
        `Gantry will not start ${workflow}, because the branch changes .github/, and a dispatch would run those changes ` +
        `with that workflow's secrets: ${changed.slice(0, 10).join(', ')}.\n` +
        'Take them off the branch. Or read them, run CI yourself, and mark the pull request ready by hand.'
      );
    }

    const isUsable = latest !== undefined && (!latest.conclusion || verdictOf(latest) !== undefined);
    const problem = isUsable
      ? undefined
      : await dispatch(this.job.workflows, { workflow, ref: this.run.view.started.branch });
    if (problem !== undefined) return problem;
    this.#record({ workflow, state: 'waiting', after: isUsable ? 0 : (latest?.id ?? 0) });
    say(`Waiting for ${workflow} on ${this.run.view.started.branch}.`);
    return undefined;
  }

  async #changesToGitHub(): Promise<string[]> {
    const { remote } = this.job;
    const { head, started } = this.run.view;
    const home = (await remote.tip(started.home ?? '')) ?? started.base;
    await remote.connect(head, home);
    const changes = await changedPaths(
      remote.repository,
      (await mergeBase(remote.repository, head, home)) ?? home,
      head,
    );
    return changes.map(({ path }) => path).filter((path) => path.startsWith('.github/'));
  }

  #record(report: Omit<CiReport, 'type'>): void {
    this.run.append({ type: 'ci', ...report });
  }
}

function verdictOf({ conclusion }: CiRun): 'green' | 'red' | undefined {
  return conclusion === 'success' ? 'green' : isRed(conclusion) ? 'red' : undefined;
}
