import type { Effect } from '../../engine/effects.js';
import { jobInterrupter } from '../../github/job/interrupter.js';
import type { HandedGate, StepResult } from '../../github/job/job-files.js';
import { isForWorker } from '../../github/matrix/branches.js';
import type { Absorbed } from '../../github/matrix/workers.js';
import { findPullRequest, type PullRequest } from '../../github/publish/pull-request.js';
import { Delivery } from '../../github/sync/delivery.js';
import { type SyncHooks, syncHooks } from '../../github/sync/sync.js';
import type { JobMetadata } from '../../ledger/origin.js';
import type { Pause } from '../../ledger/run-events.js';
import { currentHalt } from '../../ledger/view.js';
import type { Environment } from '../../process/child.js';
import type { Incoming } from '../../run/execute/host.js';
import type { Run } from '../../run/run.js';
import { CiGate } from './ci-gate.js';
import { closeJobRun, GATE_DUE } from './closing.js';
import { GateSteps } from './gate-steps.js';
import { driveOnRunner } from './host.js';
import type { Job } from './job.js';
import { Reports } from './reports.js';
import { skipped } from './result.js';
import type { JobSettings } from './settings.js';

export interface JobRunOptions extends JobSettings {
  readonly env: Environment;
  /** A run that only checks a goal again is claimed when it first needs a session, and else never reaches GitHub. */
  readonly claim: 'now' | 'when-needed';
  readonly byPerson?: boolean;
  readonly mergesHome?: boolean;
  readonly workers?: Absorbed;
  readonly held?: HandedGate['held'];
}

const GOAL_HOLDS: Pause = { reason: 'operator', note: 'The goal holds.' };

/** One step's work on a run: it claims the run, drives it while pushing and reporting, and lets it go. */
export class JobRun {
  readonly #delivery: Delivery;
  readonly #sync: SyncHooks;
  readonly #reports: Reports;
  readonly #gates: GateSteps;
  #claiming: Promise<boolean> | undefined;
  #mergesHome: boolean;
  #goalHolds = false;

  constructor(
    private readonly job: Job,
    private readonly run: Run,
    private readonly options: JobRunOptions,
  ) {
    const { byPerson, held } = options;
    const onPushed = (): Promise<void> => this.#reports.delivered(this.#delivery.branch.tip);
    this.#delivery = new Delivery(run, job.remote, {
      byPerson,
      held,
      onPushed,
      intervalMs: job.inputs.pushIntervalMs,
      mayChangeWorkflows: job.credentials.mayChangeWorkflows,
    });
    this.#sync = syncHooks(run, job.remote, this.#delivery);
    this.#reports = new Reports(job, run);
    this.#gates = new GateSteps(job);
    this.#mergesHome = options.mergesHome === true;
  }

  async work(): Promise<StepResult> {
    try {
      await this.#drive();
      return await this.#end();
    } finally {
      await this.run.close();
    }
  }

  #drive(): Promise<void> {
    const { job, run, options } = this;
    const inMatrix = job.inputs.matrix !== undefined;
    const { signal } = jobInterrupter(job.record.deadline, job.inputs.cancelled);
    return driveOnRunner(job, run, {
      ...this.#sync,
      env: options.env,
      settings: options.settings,
      config: options.config,
      signal,
      origin: { ...options.metadata, jobUrl: job.runner.jobUrl, keepsThrough: keepsThrough(job) },
      matrix: inMatrix,
      threads: (thread) => !inMatrix || !isForWorker(run, thread),
      hold: (effect) => this.#gates.hold(effect),
      onOpened: () => this.#onOpened(),
      atBoundary: (effect) => this.#atBoundary(effect, signal),
      incoming: () => this.#incoming(),
      pullRequest: run.view.origin.foreign ? undefined : () => this.#reports.background(),
    });
  }

  async #onOpened(): Promise<Pause | 'abort' | undefined> {
    const { job, options } = this;
    if (options.claim === 'when-needed') return undefined;

    await this.#claim();
    const halt = this.#delivery.halt();
    if (halt) return halt;

    const { refs = [], trouble } = options.workers ?? {};
    // A ref that stays does no harm: its events are known by then.
    if (refs.length > 0) await job.remote.push(refs.map((ref) => `:${ref}`)).catch(() => {});
    if (trouble && job.inputs.matrix === 'join') return trouble;
    return options.held ? undefined : this.#ifClosed();
  }

  /** Once, however often it is asked. */
  #claim(): Promise<boolean> {
    return (this.#claiming ??= this.#delivery.claim().then((won) => {
      if (!won) return false;
      this.run.onEntry(() => this.#delivery.lost || this.#reports.update());
      this.#gates.record({
        run: this.run.id,
        settings: this.options.settings,
        held: { tip: this.#delivery.branch.tip },
      });
      return true;
    }));
  }

  async #atBoundary(effect: Effect, signal: AbortSignal): Promise<Pause | 'abort' | undefined> {
    const { head, started } = this.run.view;
    if (!this.#claiming && effect.type !== 'agent' && head === started.base) {
      this.#goalHolds = effect.type === 'derive-merge' && !effect.incoming;
      return this.#goalHolds ? GOAL_HOLDS : undefined;
    }
    await this.#claim();
    this.#recordPullRequest();
    if (effect.type !== 'complete')
      return (await this.#sync.atBoundary(effect)) ?? closedPause(this.#reports.pullRequest);

    const halt = (await this.#ifClosed()) ?? (await this.#sync.atBoundary(effect));
    this.#recordPullRequest();
    if (halt || !effect.green || this.#delivery.outdated) return halt;
    return new CiGate(this.job, this.run, this.#delivery).wait(signal);
  }

  #recordPullRequest(): void {
    const pull = this.#reports.pullRequest;
    if (pull && !this.run.view.pull) this.run.append({ type: 'pull-request', number: pull.number, url: pull.url });
  }

  /** Between the first step and the last, what the reports have seen of the pull request is fresh enough. */
  async #ifClosed(): Promise<Pause | undefined> {
    const { head, started } = this.run.view;
    if (head === started.base) return undefined;
    return closedPause(await findPullRequest(this.job.github, started.branch).catch(() => undefined));
  }

  async #incoming(): Promise<Incoming[]> {
    const { view } = this.run;
    const home = this.#mergesHome ? await this.#sync.homeTip() : undefined;
    this.#mergesHome = false;
    const fromHome = home === undefined ? [] : [{ from: view.started.home ?? '', commit: home, required: false }];
    return [...(await this.#sync.incoming()), ...fromHome];
  }

  async #end(): Promise<StepResult> {
    const { job, run, options } = this;
    const pause = currentHalt(run.view)?.pause;
    if (this.#goalHolds) return this.#reports.goalHolds();

    const staysHere = !this.#claiming && pause?.reason === 'gate' && !job.inputs.lastStep;
    if (!staysHere && !(await this.#claim())) return skipped(`Another job was first to take run ${run.id}.`, run.view);

    const result = staysHere ? GATE_DUE : await closeJobRun(job, run, this.#delivery, this.#reports);
    if (result.gateFollows) {
      this.#gates.handOver({
        run: run.id,
        settings: options.settings,
        held: staysHere ? undefined : { tip: this.#delivery.branch.tip },
      });
    }
    return result;
  }
}

function keepsThrough({ inputs }: Job): JobMetadata['keepsThrough'] {
  if (inputs.matrix === 'start') return 'matrix';
  return inputs.gatesAsSteps && !inputs.lastStep ? 'gate' : null;
}

function closedPause(pull: PullRequest | undefined): Pause | undefined {
  if (!pull || pull.state === 'open') return undefined;
  const remedy =
    pull.state === 'closed' ? 'Reopen it before you resume, or restart the run.' : 'To do more, restart the run.';
  return { reason: 'operator', note: `The pull request was ${pull.state}. ${remedy}` };
}
