import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceEffect } from '../../engine/effects.js';
import { liveServices } from '../../engine/engine.js';
import { type ChildEnding, isSuccess } from '../../process/child.js';
import { describeEnding } from '../../process/launch.js';
import type { Run } from '../run.js';
import { StepLog } from '../store/step-log.js';
import type { Worktrees } from '../worktree/worktrees.js';
import type { Children } from './children.js';
import type { Host } from './host.js';
import { Interrupted } from './interruption.js';

interface Service {
  readonly effect: ServiceEffect;
  readonly stopper: AbortController;
  readonly ended: Promise<ChildEnding>;
  isReady: boolean;
}

export interface Loss {
  readonly effect: ServiceEffect;
  readonly reason: string;
}

const READY_WITHIN_MS = 60_000;
const POLL_MS = 100;
const LAST_LINES_CHARS = 2000;

/** Keeps the processes that are alive in step with the services that the engine's state holds. */
export class Services {
  /** Told when a service that was ready has exited by itself. */
  onLoss: (loss: Loss) => void = () => {};
  readonly #running = new Map<string, Service>();

  constructor(
    private readonly run: Run,
    private readonly host: Host,
    private readonly children: Children,
    private readonly worktrees: Worktrees,
  ) {}

  get areRunning(): boolean {
    return this.#running.size > 0;
  }

  /** Resolves when the service is ready, or with why it is not and what it printed. */
  async start(
    effect: ServiceEffect,
    worktree: string,
    signal: AbortSignal,
  ): Promise<{ reason: string; excerpt: string } | undefined> {
    const { key, step, context } = effect;
    const capture = new StepLog(this.run.directory, key);
    const stopper = new AbortController();
    const onLine = (line: string): void => {
      capture.line(line);
      this.host.onOutput?.(key, line);
    };
    const ended = this.children.shell({
      role: 'gate',
      text: effect.run,
      worktree,
      variables: context.variables,
      signal: stopper.signal,
      onLine,
    });
    const service: Service = { effect, stopper, ended, isReady: false };
    this.#running.set(key, service);

    const gone = new AbortController();
    let exit = '';
    void ended.then((ending) => {
      capture.close();
      this.#running.delete(key);
      exit = `The service ${step} ${describeEnding(ending)}`;
      gone.abort();
      if (service.isReady && !stopper.signal.aborted) {
        this.onLoss({
          effect,
          reason: `${exit} while it was still needed.\n${capture.excerpt(LAST_LINES_CHARS)}`.trim(),
        });
      }
    });

    service.isReady =
      (await this.#awaitReady(effect, worktree, AbortSignal.any([signal, gone.signal]))) && !gone.signal.aborted;
    if (service.isReady) return undefined;

    const reason = exit ? `${exit} before it was ready.` : `The service ${step} did not get ready in time.`;
    await stop(service);
    if (signal.aborted) throw new Interrupted();
    return { reason, excerpt: capture.excerpt(LAST_LINES_CHARS) };
  }

  /** Ends the services whose invocation is over, and starts again those that an earlier process had. */
  async reconcile(signal: AbortSignal): Promise<Loss | undefined> {
    const wanted = liveServices(this.run.state);
    const over = [...this.#running.values()].filter(
      ({ effect, isReady }) => isReady && !wanted.some(({ key }) => key === effect.key),
    );
    await Promise.all(over.map(stop));

    for (const effect of wanted) {
      const thread = this.run.state.threads[effect.thread]!;
      if (this.#running.has(effect.key) || thread.lostService || this.#isElsewhere(effect)) continue;
      const worktree = await this.worktrees.prepared(effect, signal);
      const failure = await this.start(effect, worktree.directory, signal);
      if (failure) return { effect, reason: `${failure.reason}\n${failure.excerpt}`.trim() };
    }
    return undefined;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#running.values()].map(stop));
  }

  /** A branch that another machine works on has its services there. Those of the main thread are on every machine. */
  #isElsewhere({ thread }: ServiceEffect): boolean {
    return this.run.state.threads[thread]!.parent !== undefined && this.host.threads?.(thread) === false;
  }

  async #awaitReady(
    { ready, context, timeoutMs = READY_WITHIN_MS }: ServiceEffect,
    worktree: string,
    signal: AbortSignal,
  ): Promise<boolean> {
    const deadline = Date.now() + timeoutMs;
    while (!signal.aborted && Date.now() < deadline) {
      if (ready === undefined) return true;
      const request = { text: ready, worktree, variables: context.variables, timeoutMs: deadline - Date.now(), signal };
      const ending = await this.children.shell({ ...request, role: 'gate', onLine: () => {} });
      if (isSuccess(ending)) return true;
      await sleep(POLL_MS);
    }
    return false;
  }
}

async function stop({ stopper, ended }: Service): Promise<void> {
  stopper.abort();
  await ended;
}
