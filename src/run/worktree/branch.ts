import pLimit from 'p-limit';
import { committersSince } from '../../git/history.js';
import { deleteRefAt, readRef, writeRef } from '../../git/refs.js';
import type { Repository } from '../../git/repository.js';
import type { RunView } from '../../ledger/run-view.js';

/** Children commit under this address, which is how a commit left by a crashed session is told from a person's. */
export const SESSION_EMAIL = 'session@gantry.invalid';

/** The local run branch, which follows the ledger. */
export class RunBranch {
  readonly #ref: string;
  readonly #oneAtATime = pLimit(1);
  #found?: string;

  constructor(
    private readonly repository: Repository,
    private readonly view: RunView,
  ) {
    this.#ref = `refs/heads/${view.started.branch}`;
  }

  /** Notes what people have put on the branch since the last process, so that nothing is forced over it. */
  async survey(): Promise<void> {
    this.#found = await this.#externalTip();
  }

  /** The tip that `survey` found, until the run has taken it in. */
  async unmergedTip(): Promise<string | undefined> {
    if (this.#found !== undefined && (await this.repository.isAncestor(this.#found, this.view.head)))
      this.#found = undefined;
    return this.#found;
  }

  /** Puts the branch where the ledger has it, over anything that a session has done to it. False if it must wait. */
  async force(): Promise<boolean> {
    const isFree = (await this.unmergedTip()) === undefined;
    await this.#moveIf(() => Promise.resolve(isFree));
    return isFree;
  }

  /** Puts the branch there unless that would drop a person's commits, however new. */
  catchUp(): Promise<void> {
    return this.#moveIf(async () => (await this.#externalTip()) === undefined);
  }

  /** The branch's tip, if people have put commits on it that the run does not have yet. */
  async #externalTip(): Promise<string | undefined> {
    const tip = await readRef(this.repository, this.#ref);
    if (tip === undefined || tip === this.view.head) return undefined;

    const committers = await committersSince(this.repository, this.view.head, tip);
    return committers.some((email) => email !== SESSION_EMAIL) ? tip : undefined;
  }

  async removeIfUnused(): Promise<void> {
    const { run, branch, base } = this.view.started;
    if (branch === `gantry/${run}`) await deleteRefAt(this.repository, this.#ref, base);
  }

  #moveIf(isSafe: () => Promise<boolean>): Promise<void> {
    return this.#oneAtATime(async () => {
      if ((await readRef(this.repository, this.#ref)) === this.view.head || !(await isSafe())) return;
      await writeRef(this.repository, this.#ref, this.view.head);
    });
  }
}
