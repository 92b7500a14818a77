import { type Effect, isStep } from '../../engine/effects.js';
import { pendingEffects } from '../../engine/engine.js';
import { MAIN_THREAD } from '../../engine/state.js';
import { isWithin } from '../../engine/stopping.js';
import type { Pause } from '../../ledger/run-events.js';
import { takeNotesHere } from '../lifecycle/notes.js';
import { takeHaltRequest } from '../lifecycle/operator.js';
import { ExternalCommits } from '../worktree/external-commits.js';
import { type Driver, headOf, report } from './driver.js';
import { perform } from './effects/perform.js';
import { Held, Interrupted } from './interruption.js';
import type { Loss } from './services.js';

const REQUEST_POLL_MS = 200;
const BY_SIGNAL: Pause = { reason: 'signal', note: 'The run was interrupted by a signal.' };
const BY_OPERATOR: Pause = { reason: 'operator', note: 'The run was paused on request.' };
const ELSEWHERE: Pause = { reason: 'matrix', note: 'Its branches run on other machines.' };

/** Performs the effects that the engine wants, one for each thread at a time, until none can be. */
export class Scheduler {
  readonly #busy = new Map<string, AbortController>();
  readonly #held = new Map<string, Pause>();
  readonly #losses: Loss[] = [];
  readonly #external: ExternalCommits;
  /** Once set, nothing more is started. */
  #halt: Pause | 'abort' | undefined;
  #error: { readonly thrown: unknown } | undefined;
  #wake = (): void => {};

  constructor(private readonly driver: Driver) {
    this.#external = new ExternalCommits(driver);
    driver.services.onLoss = (loss) => {
      this.#losses.push(loss);
      this.#busy.get(loss.effect.thread)?.abort();
      this.#wake();
    };
  }

  /** Gives why the run cannot continue, unless it has stopped or is complete. */
  async run(): Promise<Pause | 'abort' | undefined> {
    const { host, run } = this.driver;
    const onSignal = (): void => this.#interruptAll(reasonOf(host.signal));
    host.signal.addEventListener('abort', onSignal);
    if (host.signal.aborted) onSignal();
    takeHaltRequest(run.paths);
    const poll = setInterval(() => {
      this.#hearOperator();
      this.#hearNotes();
    }, REQUEST_POLL_MS);

    try {
      while (await this.#round());
    } finally {
      clearInterval(poll);
      host.signal.removeEventListener('abort', onSignal);
    }
    if (this.#error) throw this.#error.thrown;
    if (run.state.status !== 'running') return undefined;
    const held = [...this.#held.values()];
    return this.#halt ?? held.find(({ reason }) => reason === 'gate') ?? held[0] ?? ELSEWHERE;
  }

  /** False when nothing is running and nothing can be started. */
  async #round(): Promise<boolean> {
    const woken = new Promise<void>((resolve) => (this.#wake = resolve));
    await this.#reconcile().catch((error: unknown) => this.#caught(MAIN_THREAD, error));

    const { stopping } = this.driver.run.state;
    const outsiders = stopping === undefined ? [] : [...this.#busy].filter(([thread]) => !isWithin(thread, stopping));
    for (const [thread, interrupter] of outsiders) {
      // The thread that raised the stop has no step left to interrupt, only a decoration to finish.
      if (this.driver.run.view.running.has(thread) || this.driver.run.state.threads[thread]?.effect)
        interrupter.abort();
    }
    if (outsiders.length === 0) for (const effect of this.#startable()) this.#start(effect);

    if (this.#busy.size === 0) return this.#losses.length > 0;
    await woken;
    return true;
  }

  /** Records the services that were lost, and starts and ends others as the state has it. */
  async #reconcile(): Promise<void> {
    const { run, services, worktrees, host } = this.driver;
    for (let isSettled = false; !isSettled;) {
      for (const loss of this.#losses.filter(({ effect }) => !this.#busy.has(effect.thread))) {
        this.#losses.splice(this.#losses.indexOf(loss), 1);
        this.#held.delete(loss.effect.thread);
        report(run, loss.effect, { type: 'service-exited', service: loss.effect.key, reason: loss.reason });
      }
      const loss =
        this.#halt || this.#error || this.#losses.length > 0 ? undefined : await services.reconcile(host.signal);
      if (loss) this.#losses.push(loss);
      isSettled = !loss;
    }
    await worktrees.tidy((thread) => this.#busy.has(thread));
  }

  #startable(): Effect[] {
    const { run, host } = this.driver;
    const ours = pendingEffects(run.state).filter(({ thread }) => host.threads?.(thread) !== false);
    return this.#withinLimits(ours).filter(({ thread, type }) => {
      if (this.#error || this.#busy.has(thread) || this.#held.has(thread)) return false;
      // These only put on record what has been paid for or decided, and take no time once decorations are off.
      return !this.#halt || type === 'reword' || type === 'end-task' || type === 'stop';
    });
  }

  /** A run that began on a matrix can have far more branches open than one machine should run. */
  #withinLimits(effects: readonly Effect[]): Effect[] {
    const { threads } = this.driver.run.state;
    const taken = new Map<string, number>();
    return effects.filter(({ thread }) => {
      const { parent } = threads[thread]!;
      const fork = parent === undefined ? undefined : threads[parent]?.stack.at(-1);
      if (parent === undefined || fork?.kind !== 'fork') return true;
      taken.set(parent, (taken.get(parent) ?? 0) + 1);
      return taken.get(parent)! <= fork.limit;
    });
  }

  #start(effect: Effect): void {
    const interrupter = new AbortController();
    if (this.#halt) interrupter.abort();
    this.#busy.set(effect.thread, interrupter);
    void this.#perform(effect, interrupter.signal)
      .catch((error: unknown) => this.#caught(effect.thread, error))
      .finally(() => {
        this.#busy.delete(effect.thread);
        this.#wake();
      });
  }

  async #perform(effect: Effect, signal: AbortSignal): Promise<void> {
    const { run, host } = this.driver;
    const isBoundary = isStep(effect) || effect.type === 'derive-merge' || effect.type === 'complete';
    if (isBoundary) {
      this.#hearOperator();
      const halt = this.#halt ?? (await host.atBoundary?.(effect));
      if (halt) throw new Held(halt, 'everything');
    }

    const isOnBranch = effect.thread === MAIN_THREAD && headOf(run, effect) === run.view.head;
    const mayMove = isOnBranch && !this.#halt && effect.type !== 'reword' && effect.type !== 'end-task';
    // The engine may want something else of the new tree, so the effect is looked up afresh.
    if (mayMove && (await this.#external.mergeIn())) return;
    if (isBoundary && signal.aborted) return;
    await perform(this.driver, effect, signal);
  }

  #caught(thread: string, error: unknown): void {
    if (error instanceof Interrupted) return;
    if (!(error instanceof Held)) this.#error ??= { thrown: error };
    else if (error.pause === 'abort') this.#interruptAll('abort');
    else if (error.reach === 'everything') this.#halt ??= error.pause;
    else this.#held.set(thread, error.pause);
  }

  #hearOperator(): void {
    const request = takeHaltRequest(this.driver.run.paths);
    if (request === 'abort') this.#interruptAll('abort');
    else if (request === 'pause') this.#halt ??= BY_OPERATOR;
  }

  #hearNotes(): void {
    try {
      takeNotesHere(this.driver.run);
    } catch (error) {
      this.#caught(MAIN_THREAD, error);
    }
  }

  #interruptAll(reason: Pause | 'abort'): void {
    this.#halt = reason === 'abort' ? reason : (this.#halt ?? reason);
    for (const interrupter of this.#busy.values()) interrupter.abort();
    this.#wake();
  }
}

function reasonOf({ reason }: { reason: unknown }): Pause | 'abort' {
  const isPause = typeof reason === 'object' && reason !== null && 'note' in reason;
  return isPause || reason === 'abort' ? (reason as Pause | 'abort') : BY_SIGNAL;
}
