import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { pushLargeFiles } from '../../git/lfs.js';
import { persistently, RemoteError } from '../../git/remote-error.js';
import type { Remote } from '../../git/remote.js';
import type { Pause } from '../../ledger/run-events.js';
import type { Incoming } from '../../run/execute/host.js';
import type { Run } from '../../run/run.js';
import { homeRef, homeTipNeededBy, outdatedPause } from './outdated-workflows.js';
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
  /** False where the token is known to lack the `workflows` permission. */
  readonly mayChangeWorkflows?: boolean;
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

/** Takes a run's state and branch to the server, and brings back what people did there. Neither is ever forced. */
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
  /** Why the branch did not get the last push, where a later one may well get through. */
  #heldUp: RemoteError | undefined;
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
      const wasDelivered = refs.get(this.#refs.state) === found && !refs.has(this.#refs.undelivered);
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

  /** Set while GitHub refuses the branch for lacking a workflow that the home branch has gained. */
  get outdated(): Pause | undefined {
    return this.#heldUp?.aboutWorkflows ? outdatedPause(this.run.view.started.home) : undefined;
  }

  /** What people have pushed to the run's branch, and the home branch if no push would pass without it. */
  async incoming(): Promise<Incoming[]> {
    const note = (error: unknown): undefined => this.#note(error);
    const { tip: head } = this.run.state;
    const atRisk = this.outdated || (this.branch.tip === undefined && this.options.mayChangeWorkflows === false);
    const onHome = atRisk ? await this.#homeTipNeededBy(head).catch(note) : undefined;
    const onBranch = await this.branch.beyond(head).catch(note);
    return [
      ...(onBranch ? [{ from: this.branch.name, commit: onBranch, required: true }] : []),
      ...(onHome ? [{ from: this.run.view.started.home!, commit: onHome, required: false }] : []),
    ];
  }

  /** The run's head has passed all that judges it. */
  markGreen(): void {
    this.#green = this.run.view.head;
  }

  /** Pushes the run as it stands, now. Gives the reason when the server does not have all of it. */
  async flush({ patient = true } = {}): Promise<Pause | undefined> {
    await this.#pushes.settle();
    const push = await this.#nextPush();
    const send = async (): Promise<void> => {
      await this.#push(push);
      if (this.#heldUp) throw this.#heldUp;
    };
    try {
      await (patient ? persistently(send) : send());
      return this.lost ? LOST : this.#refusal;
    } catch (error) {
      if (error instanceof RemoteError) return this.outdated ?? deliveryPause(error);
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
    return this.remote.list(this.#refs.all, this.branch.ref, homeRef(this.run.view));
  }

  #homeTipNeededBy(head: string): Promise<string | undefined> {
    return homeTipNeededBy(head, this.remote, this.run.view, this.#listed);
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
    if (error.lasting && !(error.aboutWorkflows && this.outdated)) this.#refusal ??= deliveryPause(error);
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
      if (!(error instanceof RemoteError)) throw error;
      if (await this.#mayPassLater(error, push)) return this.#pushStateAlone(push, error);
      if (!error.declined || !toBranch) throw error;

      // A rule for branches may still let the state through, and with it all the work.
      this.#note(error);
      this.#branchRefused = true;
      return this.#push(push);
    }

    if (toBranch) branch.tip = head;
    this.#heldUp = undefined;
    await this.#pushed(push.state);
  }

  async #mayPassLater({ workflowCheckTimedOut, aboutWorkflows }: RemoteError, { head }: Push): Promise<boolean> {
    return workflowCheckTimedOut || (aboutWorkflows && !!(await this.#homeTipNeededBy(head ?? this.run.view.head)));
  }

  /** The state holds all the work too, and has no workflow among its own files. */
  async #pushStateAlone({ state }: Push, cause: RemoteError): Promise<void> {
    this.#heldUp = cause;
    const refspecs = this.#refspecs(state, [this.#refs.undelivered, state]);
    if (refspecs.length > 0) await this.remote.push(refspecs);
    await this.#pushed(state);
  }

  async #pushed(state: string): Promise<void> {
    if (this.#withdrawing) this.#listed = new Map();
    this.#withdrawing = false;
    this.saved = state;
    await this.options.onPushed?.();
  }

  #refspecs(state: string, work?: [ref: string, commit: string]): string[] {
    const refs = this.#refs;
    const updates = new Map([[refs.state, state], ...(work ? [work] : [])]);
    const spent = [refs.undelivered, ...(this.#withdrawing ? [refs.pause, refs.abort] : [])];
    return [
      ...[...updates]
        .filter(([ref, to]) => this.#listed.get(ref) !== to)
        .map(([ref, to]) => `${ref === refs.undelivered ? '+' : ''}${to}:${ref}`),
      ...spent.filter((ref) => this.#listed.has(ref) && !updates.has(ref)).map((ref) => `:${ref}`),
    ];
  }
}
