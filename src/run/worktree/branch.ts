import pLimit from 'p-limit';
import { fastForward } from '../../git/fast-forward.js';
import { committersSince } from '../../git/history.js';
import { checkoutOf, deleteRefAt, mayBeCheckedOut, readRef, writeRef } from '../../git/refs.js';
import type { Repository } from '../../git/repository.js';
import type { RunView } from '../../ledger/run-view.js';

/** The first release's sessions shared the user's refs, and a crash could leave a commit of theirs on the branch. */
const SESSION_EMAIL = 'session@gantry.invalid';

/** The local run branch, which follows the ledger. People may check it out, and commit on it. */
export class RunBranch {
  readonly #ref: string;
  readonly #oneAtATime = pLimit(1);
  /** A tip that is known to hold no commit of a person's that the run lacks. */
  #ours?: string;

  constructor(
    private readonly repository: Repository,
    private readonly view: RunView,
  ) {
    this.#ref = `refs/heads/${view.started.branch}`;
  }

  /** The branch's tip, if people have put commits on it that the run does not have yet. */
  async unmergedTip(): Promise<string | undefined> {
    const tip = await readRef(this.repository, this.#ref);
    if (tip === undefined || tip === this.#ours || tip === this.view.head) return undefined;

    const committers = await committersSince(this.repository, this.view.head, tip);
    return committers.some((email) => email !== SESSION_EMAIL) ? tip : undefined;
  }

  /** Puts the branch where the ledger has it, unless that would drop a person's commits. Gives why it could not. */
  catchUp(): Promise<string | undefined> {
    return this.#oneAtATime(async () => {
      const { head, started } = this.view;
      if ((await readRef(this.repository, this.#ref)) === head) return undefined;
      if (await this.unmergedTip()) return 'it has new commits';

      const isInUse =
        mayBeCheckedOut(this.repository, started.branch) && (await checkoutOf(this.repository, started.branch));
      const obstacle = isInUse
        ? await fastForward(this.repository, started.branch, head)
        : await writeRef(this.repository, this.#ref, head);
      if (obstacle) return obstacle;
      this.#ours = head;
      return undefined;
    });
  }

  async removeIfUnused(): Promise<void> {
    const { run, branch, base } = this.view.started;
    if (branch === `gantry/${run}`) await deleteRefAt(this.repository, this.#ref, base);
  }
}
