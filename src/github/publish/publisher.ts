import { setTimeout as sleep } from 'node:timers/promises';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import type { Links } from '../../report/markdown/links.js';
import { messageOf, requestedWaitMs } from './failures.js';
import { leaveMemory, type Memory, takeMemory } from './memory.js';
import type { Destination, Pass } from './pass.js';
import type { PullRequest } from './pull-request.js';
import { Reconciler } from './reconciler.js';

export interface PublisherOptions extends Destination {
  /** Where the uses of the action in one job pass on what they know, when gates are steps between them. */
  readonly memoryFile?: string;
  /** The least time between two passes in the background. */
  readonly intervalMs?: number;
  /** How long a flush keeps trying while GitHub fails. */
  readonly patienceMs?: number;
}

const INTERVAL_MS = 10_000;
const PATIENCE_MS = 15_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 120_000;
/** After this long, a pass leaves its backlog of checks, so that the comments do not go stale behind it. */
const PASS_MS = 20_000;

/** Publishes a run in the background. It never throws and never makes a step wait. */
export class Publisher {
  readonly #reconciler: Reconciler;
  readonly #memory: Memory;
  readonly #memoryFile?: string;
  readonly #onWarning: (text: string) => void;
  readonly #intervalMs: number;
  readonly #patienceMs: number;
  #latest?: Pick<Pass, 'view' | 'pushed'>;
  #stale = false;
  #failedPasses = 0;
  /** When GitHub has asked not to be called before. */
  #quietUntil = 0;
  #background?: Promise<void>;
  #flushing = new AbortController();

  constructor({ intervalMs = INTERVAL_MS, patienceMs = PATIENCE_MS, memoryFile, ...destination }: PublisherOptions) {
    this.#memory = takeMemory(memoryFile);
    this.#memoryFile = memoryFile;
    this.#reconciler = new Reconciler(destination, this.#memory);
    this.#onWarning = destination.onWarning;
    this.#intervalMs = intervalMs;
    this.#patienceMs = patienceMs;
  }

  /** As last seen, which may be a few steps ago. */
  get pullRequest(): PullRequest | undefined {
    return this.#memory.pull.current;
  }

  get links(): Links {
    return this.#latest ? this.#reconciler.links(this.#latest.view) : {};
  }

  /** Returns at once. Of the updates that come during a pass, or the interval after it, only the last is published. */
  update(view: RunView, pushed: readonly string[]): void {
    this.#latest = { view, pushed };
    this.#stale = true;
    if (!this.#flushing.signal.aborted) this.#background ??= this.#keepUp();
  }

  /** Publishes the last update with the run's ending, and stops the background work. What is missed, a later job posts. */
  async flush({ withinMs }: { withinMs?: number } = {}): Promise<void> {
    this.#flushing.abort();
    const outOfTime = new AbortController();
    const timer = withinMs === undefined ? undefined : setTimeout(() => outOfTime.abort(), withinMs);
    const gaveUp = new Promise<string>((resolve) => (outOfTime.signal.onabort = () => resolve('the job is ending')));

    const problem = await Promise.race([this.#finish(outOfTime.signal), gaveUp]);
    clearTimeout(timer);
    if (problem !== undefined) {
      this.#onWarning(`The reports on GitHub are behind (${problem}). The next job of this run catches them up.`);
    }
  }

  async #keepUp(): Promise<void> {
    const { signal } = this.#flushing;
    for (let waitMs = 0; ; waitMs = Math.max(this.#intervalMs, this.#retryMs())) {
      await sleep(waitMs, undefined, { signal, ref: false }).catch(() => {});
      if (signal.aborted || !this.#stale) break;

      const endsAt = Date.now() + PASS_MS;
      await this.#pass(false, () => {
        const yields = signal.aborted || Date.now() > endsAt;
        this.#stale ||= yields;
        return yields;
      });
    }
    this.#background = undefined;
  }

  /** Gives what went wrong, if the reports are still behind. */
  async #finish(outOfTime: AbortSignal): Promise<string | undefined> {
    await this.#background;
    if (this.#latest && currentHalt(this.#latest.view)?.pause?.reason === 'gate') {
      await this.#makeWayForGate(outOfTime);
      return undefined;
    }

    this.#failedPasses = 0;
    let problem = 'a rate limit';
    for (let giveUpAt = Date.now() + this.#patienceMs; Date.now() + this.#retryMs() <= giveUpAt;) {
      await sleep(this.#retryMs());
      if (outOfTime.aborted) break;

      const [failure] = await this.#pass(true, () => outOfTime.aborted);
      if (failure === undefined) return undefined;
      problem = messageOf(failure);
      // A long backlog is no sign of trouble, so patience counts from the first failure.
      if (this.#failedPasses === 1) giveUpAt = Date.now() + this.#patienceMs;
    }
    return problem;
  }

  /** The process ends but the job does not, so the gate is not kept waiting for a second try. */
  async #makeWayForGate(outOfTime: AbortSignal): Promise<void> {
    if (Date.now() >= this.#quietUntil) await this.#pass(false, () => outOfTime.aborted);
    if (this.#memoryFile) leaveMemory(this.#memoryFile, this.#memory);
  }

  async #pass(final: boolean, shouldYield: () => boolean): Promise<unknown[]> {
    if (!this.#latest) return [];
    this.#stale = false;
    const failures = await this.#reconciler.reconcile({ ...this.#latest, final, shouldYield });

    this.#stale ||= failures.length > 0;
    this.#failedPasses = failures.length > 0 ? this.#failedPasses + 1 : 0;
    this.#quietUntil = Date.now() + Math.max(0, ...failures.map(requestedWaitMs));
    return failures;
  }

  #retryMs(): number {
    const backoff = this.#failedPasses === 0 ? 0 : FIRST_RETRY_MS * 2 ** (this.#failedPasses - 1);
    return Math.max(Math.min(backoff, LONGEST_RETRY_MS), this.#quietUntil - Date.now());
  }
}
