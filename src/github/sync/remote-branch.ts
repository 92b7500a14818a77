import type { Remote } from '../../git/remote.js';
import type { Pause } from '../../ledger/run-events.js';

/** Follows the run's branch on the server, where people can push to it, rewrite it or delete it. */
export class RemoteBranch {
  /** Set for good once a person has taken commits off the branch. To push them again would undo that. */
  disturbance: Pause | undefined;

  constructor(
    private readonly remote: Remote,
    readonly name: string,
    /** Where the branch was last known to be. Without one, whatever is found there is accepted. */
    public tip: string | undefined,
    /** It is someone else's, so what they took off it never comes back. */
    private readonly foreign = false,
  ) {}

  get ref(): string {
    return `refs/heads/${this.name}`;
  }

  /** `expected` is what `tip` was when the server was asked, since a push of ours may have ended meanwhile. */
  async observe(found: string | undefined, expected: string | undefined): Promise<void> {
    if (found === expected || found === this.tip) return;
    if (found === undefined) return this.#disturb('was deleted', 'pushes it again');

    await (expected === undefined ? this.remote.fetch(found) : this.remote.connect(expected, found));
    if (expected !== undefined && !(await this.remote.repository.isAncestor(expected, found))) {
      return this.#disturb('was force-pushed', "merges it with the run's own commits, which brings those back");
    }
    if (this.tip === expected) this.tip = found;
  }

  /** The tip, if it has commits that `head` lacks. */
  async beyond(head: string): Promise<string | undefined> {
    const { tip } = this;
    if (tip === undefined || tip === head || (await this.remote.repository.isAncestor(tip, head))) return undefined;
    await this.remote.connect(tip, head);
    return (await this.remote.repository.isAncestor(tip, head)) ? undefined : tip;
  }

  #disturb(what: string, remedy: string): void {
    const next = this.foreign
      ? 'This run cannot continue. Ask again with `/gantry revise`, which starts from the branch as it is then.'
      : `Resuming ${remedy}. A restart begins again on a new branch.`;
    this.disturbance ??= {
      reason: 'delivery',
      note: `The branch ${this.name} ${what}, and Gantry has left it so. ${next}`,
    };
  }
}
