import { commitMessage } from '../../git/commit-message.js';
import { mergeTrees } from '../../git/merge.js';
import { stateRef } from '../../git/state-ref.js';
import type { Driver } from '../execute/driver.js';
import type { Incoming } from '../execute/host.js';
import { Held } from '../execute/interruption.js';

/** Takes in what people have committed while the run was waiting, or is running. */
export class ExternalCommits {
  #hasLookedHere = false;

  constructor(private readonly driver: Driver) {}

  /** Only between two steps of the main thread. True if the run's tree has moved. */
  async mergeIn(): Promise<boolean> {
    const { run, host } = this.driver;
    const before = run.view.head;
    const incoming = [
      ...(await this.#onRunBranch()),
      ...(this.#hasLookedHere ? [] : await this.#sinceStop()),
      ...((await host.incoming?.()) ?? []),
    ];
    for (const each of incoming) await this.#integrate(each);
    this.#hasLookedHere = true;
    return run.view.head !== before;
  }

  async #onRunBranch(): Promise<Incoming[]> {
    const { branch, view } = this.driver.run;
    const commit = await branch.unmergedTip();
    return commit === undefined ? [] : [{ from: view.started.branch, commit, required: true }];
  }

  async #sinceStop(): Promise<Incoming[]> {
    const { run, host } = this.driver;
    const { halts, steps, started } = run.view;
    // A stop is often fixed on the home branch, as a red baseline is.
    const followsStop = halts.some(({ stop, afterSteps }) => stop && afterSteps === steps.length);
    const onHome = followsStop ? await host.homeTip() : undefined;
    return onHome === undefined ? [] : [{ from: started.home ?? 'the home branch', commit: onHome, required: false }];
  }

  async #integrate({ from, commit: theirs, required, replaces }: Incoming): Promise<void> {
    const { run, host } = this.driver;
    const { repository } = run.storage;
    const before = run.view.head;
    if (theirs === before || theirs === run.view.started.base) return;
    await host.deepen?.(before, theirs);
    if (await repository.isAncestor(theirs, before)) return;
    if (replaces || (await repository.isAncestor(before, theirs)))
      return run.append({ type: 'integrated', from, before, theirs, commit: theirs });

    const { tree, conflicts } = await mergeTrees(repository, before, theirs);
    if (conflicts.length === 0) {
      const commit = await repository.commit(
        tree,
        [before, theirs],
        commitMessage(`Merge ${from}`, { run: run.id, step: 'merge' }),
      );
      return run.append({ type: 'integrated', from, before, theirs, commit });
    }
    if (!required) return;

    const note =
      `Someone's commits on ${from} conflict with the run's work in: ${conflicts.join(', ')}. ` +
      `Merge the run's commit ${before} into ${from}, and continue. Where you lack it: git fetch origin ${stateRef(run.id)}`;
    throw new Held({ reason: 'delivery', note }, 'everything');
  }
}
