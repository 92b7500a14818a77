import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as core from '@actions/core';
import { commitsOnlyIn } from '../../git/history.js';
import { jobFile, type StepResult } from '../../github/job/job-files.js';
import { Publisher } from '../../github/publish/publisher.js';
import type { PullRequest } from '../../github/publish/pull-request.js';
import { runTitle } from '../../ledger/queries.js';
import { mermaidDiagram } from '../../pattern/diagram/mermaid.js';
import { blocks } from '../../report/markdown/blocks.js';
import { goalCheckBlock } from '../../report/markdown/description.js';
import { CHECK_BYTES, jobSummary } from '../../report/markdown/summary.js';
import { inline } from '../../report/markdown/text.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { GOAL_CHECK } from '../../run/store/layout.js';
import { warn } from '../log.js';
import { type Background, backgroundOf } from './background.js';
import type { Job } from './job.js';
import { resultOf } from './result.js';

type Subject = Pick<StoredRun, 'view' | 'directory' | 'programs'>;

/** What people see of a run: the pull request with its comments and checks, and the job's summary. */
export class Reports {
  readonly #publisher: Publisher;
  #pushed: readonly string[] = [];
  #background?: Background;

  constructor(
    private readonly job: Job,
    private readonly run: Subject,
  ) {
    this.#publisher = new Publisher({
      github: job.github,
      base: run.view.started.home ?? '',
      background: () => this.background(),
      labels: job.inputs.labels,
      reviewers: job.inputs.reviewers,
      goalCheck: () => this.#goalCheck(),
      startsCi: job.credentials.kind !== 'job',
      intervalMs: job.inputs.pushIntervalMs,
      memoryFile: `${jobFile(job.runner, 'published')}-${run.view.started.run}`,
      onWarning: warn,
    });
  }

  get pullRequest(): PullRequest | undefined {
    return this.#publisher.pullRequest;
  }

  async background(): Promise<Background> {
    return (this.#background ??= await backgroundOf(this.job, this.run.view, this.pullRequest?.number));
  }

  update(): void {
    this.#publisher.update(this.run.view, this.#pushed);
  }

  /** The run's branch is at `tip` on the server. */
  async delivered(tip: string | undefined): Promise<void> {
    const { started, merges, origin } = this.run.view;
    const ofHome = [started.base, origin.homeTip, merges.findLast(({ from }) => from === started.home)?.theirs];
    const others = ofHome.filter((commit) => commit !== undefined);
    const own = await commitsOnlyIn(this.job.storage.repository, tip ?? started.base, others);
    // A revision that changes nothing still has a new verdict on the head, where CI is asked.
    this.#pushed = own.length === 0 && tip && origin.revises && origin.ciWorkflow ? [tip] : own;
    this.update();
  }

  async flush(withinMs?: number): Promise<void> {
    this.update();
    await this.#publisher.flush({ withinMs });
  }

  async summarise(): Promise<StepResult> {
    const extras = { goalCheck: this.#goalCheck(), diagram: mermaidDiagram(this.run.programs.main) };
    const markdown = jobSummary(this.run.view, this.#publisher.links, extras);
    await core.summary.addRaw(this.job.redactor.redact(markdown)).write();
    return resultOf(this.run.view, this.pullRequest);
  }

  /** The run was only a check of the goal, so the outputs name the generation that GitHub has. */
  async goalHolds(): Promise<StepResult> {
    const { view } = this.run;
    const message = 'The goal holds, so there is nothing to build.';
    await core.summary
      .addRaw(blocks(`## ${inline(runTitle(view))}`, `✅ ${message}`, goalCheckBlock(this.#goalCheck(), CHECK_BYTES)))
      .write();
    return { status: 'complete', message, outputs: { run: view.origin.rechecks } };
  }

  /** Only one that an agent wrote. */
  #goalCheck(): string | undefined {
    const { view, directory } = this.run;
    const isGiven = view.started.supplied.includes(GOAL_CHECK) && !view.origin.rechecks;
    const file = join(directory, GOAL_CHECK);
    if (isGiven || view.started.settings.goalCheck || !existsSync(file)) return undefined;
    return this.job.redactor.redact(readFileSync(file, 'utf8'));
  }
}
