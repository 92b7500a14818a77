import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { pushLargeFiles } from '../../git/lfs.js';
import { persistently, RemoteError } from '../../git/remote-error.js';
import type { Remote } from '../../git/remote.js';
import type { Pause } from '../../ledger/events.js';
import type { Run } from '../../run/run.js';
import { deliveryPause } from './push-advice.js';
import { RemoteBranch } from './remote-branch.js';
import { requestIn, runRefs } from './run-refs.js';
import { ThrottledSender } from './throttled-sender.js';

export interface DeliveryOptions {
  /** A person continues the run, which withdraws any earlier request to halt it. */
  readonly byPerson?: boolean;
  /** Set when an earlier step of this job has claimed the run: where it left the branch. */
  readonly held?: { readonly tip?: string };
  readonly intervalMs?: number;
  readonly onPushed?: () => Promise<void>;
}

interface Push {
  readonly state: string;
  /** Absent while the run has nothing for a branch. */
  readonly head?: string;
}

/** GitHub advises at most six pushes a minute. */
export const PUSH_INTERVAL_MS = 10_000;
/** The longest that a step waits to hear from the server. */
const PATIENCE_MS = 4000;

const LOST: Pause = { reason: 'operator', note: 'Another job has taken the run over.' };

/** Takes a run's state and branch to the server, and brings back what people did there. Nothing is ever forced. */
export class Delivery {
  /** The state ref on the server is someone else's, so nothing more of ours may go out. */
  lost = false;
  /** The last state commit that reached the server. */
  saved: string | undefined;
  readonly branch: RemoteBranch;

  readonly #refs;
  readonly #pushes: ThrottledSender<Push>;
  #listed: ReadonlyMap<string, string> = new Map();
  #looking: Promise<void> | undefined;
  /** Set when waiting will not get a push through. */
  #refusal: Pause | undefined;
  #branchRefused = false;
  /** Someone else's branch gets this commit, and none before the run is green. */
  #green: string | undefined;
  /** The next push takes down the requests to halt. */
  #withdrawing = false;

  constructor(
    private readonly run: Run,
    private readonly remote: Remote,
    private readonly options: DeliveryOptions = {},
  ) {
    this.#refs = runRefs(run.id);
    const { started, origin } = run.view;
    const tip = options.held?.tip ?? (origin.foreign ? started.base : undefined);
    this.branch = new RemoteBranch(remote, started.branch, tip, origin.foreign);
    this.#pushes = new ThrottledSender(options.intervalMs ?? PUSH_INTERVAL_MS, (push) =>
      this.#push(push).catch((error: unknown) => {
        this.#note(error);
        if (!this.#refusal) throw error;
      }),
    );
  }

  /** Pushes the ledger that names this job. False when another was faster. Throws a `RemoteError` if it cannot. */
  async claim(): Promise<boolean> {
    if (this.options.held) {
      this.#pushes.rest();
      await this.options.onPushed?.();
      return true;
    }

    const found = await this.remote.repository.resolve(this.#refs.state);
    const head = this.#head();
    await persistently(async () => {
      const refs = await this.#list();
      const wasDelivered = refs.get(this.#refs.state) === found && refs.get(this.#refs.undelivered) !== head;
      if (found && wasDelivered) this.branch.tip = head ?? this.branch.tip;
    });

    this.#withdrawing = this.options.byPerson === true;
    const push = await this.#nextPush();
    await persistently(() => this.#push(push));
    this.#pushes.rest();
    return !this.lost;
  }

  /** Queues a push, and says whether the run may take its next step. */
  async atBoundary(): Promise<Pause | 'abort' | undefined> {
    const push = await this.#nextPush();
    this.#looking ??= this.#look()
      .catch((error: unknown) => this.#note(error))
      .finally(() => (this.#looking = undefined));
    await Promise.race([this.#looking, sleep(PATIENCE_MS, undefined, { ref: false })]);
    this.#pushes.offer(push);
    return this.halt();
  }

  /** Why the run may not continue, by what was last heard from the server. */
  halt(): Pause | 'abort' | undefined {
    const request = requestIn(this.#listed, this.run.id);
    if (this.lost) return LOST;
    if (request === undefined) return this.branch.disturbance ?? this.#refusal;
    this.#withdrawing = true;
    return request === 'abort' ? request : { reason: 'operator', note: 'A person asked for a pause.' };
  }

  /** What people have pushed to the run's branch. */
  async incoming(): Promise<{ from: string; commit: string; required: boolean }[]> {
    const commit = await this.branch.beyond(this.run.state.tip).catch((error: unknown) => this.#note(error));
    return commit ? [{ from: this.branch.name, commit, required: true }] : [];
  }

  /** The run's head has passed all that judges it. */
  markGreen(): void {
    this.#green = this.run.view.head;
  }

  /** Pushes the run as it stands, now. Gives the reason when the server does not have all of it. */
  async flush({ patient = true } = {}): Promise<Pause | undefined> {
    await this.#pushes.settle();
    const push = await this.#nextPush();
    try {
      await (patient ? persistently(() => this.#push(push)) : this.#push(push));
      return this.lost ? LOST : this.#refusal;
    } catch (error) {
      if (error instanceof RemoteError) return deliveryPause(error);
      throw error;
    }
  }

  async #nextPush(): Promise<Push> {
    const head = this.#head();
    return { state: await this.run.save(), head };
  }

  /** To have taken in a base that moved is no reason for a new branch. */
  #head(): string | undefined {
    const { head, started, steps } = this.run.view;
    const hasWork = this.branch.tip !== undefined || steps.some(({ result }) => result?.commit);
    return hasWork && head !== started.base ? head : undefined;
  }

  #list(): Promise<Map<string, string>> {
    return this.remote.list(this.#refs.all, this.branch.ref);
  }

  async #look(): Promise<void> {
    const expected = this.branch.tip;
    const listed = await this.#list();
    const state = listed.get(this.#refs.state);
    this.lost ||= state !== undefined && !(await this.remote.repository.isAncestor(state, this.#refs.state));
    if (!this.lost) await this.branch.observe(listed.get(this.branch.ref), expected);
    this.#listed = listed;
  }

  /** An outage does not halt the run, since a later push makes up for it. */
  #note(error: unknown): undefined {
    if (!(error instanceof RemoteError)) throw error;
    if (error.lasting) this.#refusal ??= deliveryPause(error);
  }

  async #push(push: Push): Promise<void> {
    await this.#look();
    if (this.lost) return;

    const { branch, remote } = this;
    const { head } = push;
    const isDue = head !== undefined && (head !== branch.tip || branch.disturbance !== undefined);
    const isWelcome = !this.run.view.origin.foreign || head === this.#green;
    const toBranch = isDue && isWelcome && !this.#branchRefused && !branch.disturbance && !(await branch.beyond(head));
    const seen = this.#listed;
    const refspecs = this.#refspecs(
      push.state,
      isDue ? [toBranch ? branch.ref : this.#refs.undelivered, head] : undefined,
    );
    try {
      if (isDue) await pushLargeFiles(remote, branch.tip ?? this.run.view.started.base, head);
      if (refspecs.length > 0) await remote.push(refspecs);
    } catch (error) {
      // An atomic push reports every ref as rejected, and may even have arrived. Only the refs say what happened.
      if (!isDeepStrictEqual(await this.#list(), seen)) return this.#push(push);
      if (!(error instanceof RemoteError && error.declined && toBranch)) throw error;

      // A rule for branches may still let the state through, and with it all the work.
      this.#note(error);
      this.#branchRefused = true;
      return this.#push(push);
    }

    if (toBranch) branch.tip = head;
    if (this.#withdrawing) this.#listed = new Map();
    this.#withdrawing = false;
    this.saved = push.state;
    await this.options.onPushed?.();
  }

  #refspecs(state: string, work?: [ref: string, commit: string]): string[] {
    const refs = this.#refs;
    const updates = new Map([[refs.state, state], ...(work ? [work] : [])]);
    const spent = [refs.undelivered, ...(this.#withdrawing ? [refs.pause, refs.abort] : [])];
    return [
      ...[...updates].filter(([ref, to]) => this.#listed.get(ref) !== to).map(([ref, to]) => `${to}:${ref}`),
      ...spent.filter((ref) => this.#listed.has(ref) && !updates.has(ref)).map((ref) => `:${ref}`),
    ];
  }
}
