import { existsSync, readdirSync } from 'node:fs';
import type { Address } from '../../engine/effects.js';
import { MAIN_THREAD } from '../../engine/state.js';
import type { Children } from '../execute/children.js';
import type { Host } from '../execute/host.js';
import type { Run } from '../run.js';
import { ThreadWorktree } from './thread-worktree.js';

/** The worktrees of a run's threads, each made when it is first needed. */
export class Worktrees {
  readonly #byId = new Map<string, ThreadWorktree>();

  constructor(
    private readonly run: Run,
    private readonly host: Host,
    private readonly children: Children,
  ) {}

  directoryOf(id: string): string {
    return ThreadWorktree.directoryOf(this.run, this.host, id);
  }

  /** The effect's worktree, at its thread's boundary. */
  async settled({ thread, workspace: id }: Address): Promise<ThreadWorktree> {
    const { head } = this.run.state.threads[thread]!;
    const worktree = this.asLeft(id, head) ?? this.#keep(await ThreadWorktree.create(this.run, this.host, id, head));
    await worktree.settle(head);
    return worktree;
  }

  /** The same, and set up for running the project's code. */
  async prepared(address: Address, signal: AbortSignal): Promise<ThreadWorktree> {
    const worktree = await this.settled(address);
    await worktree.prepare(this.host, this.children, signal);
    return worktree.mayBeDirty ? this.settled(address) : worktree;
  }

  /** A worktree that exists, with whatever the last step left in it. */
  asLeft(id: string, commit: string): ThreadWorktree | undefined {
    const worktree = this.#byId.get(id) ?? ThreadWorktree.find(this.run, this.host, id, commit);
    return worktree && this.#keep(worktree);
  }

  /** Removes the worktrees of branches that have ended. */
  tidy(isBusy: (thread: string) => boolean): void {
    for (const [id, worktree] of this.#byId) {
      if (id in this.run.state.threads || isBusy(id)) continue;
      worktree.remove();
      this.#byId.delete(id);
    }
  }

  /** An unfinished run keeps its worktrees, so that continuing needs no second `setup`. */
  async close(): Promise<void> {
    const { view, paths, isUntouched } = this.run;
    const main = this.#byId.get(MAIN_THREAD);
    // What a step that never ended left there is still to be rescued.
    const isAtRest = view.running.size === 0;
    if (main && isAtRest && (this.host.workspace || view.status !== 'complete')) await main.settle(view.head);
    if (main && !this.host.workspace) await main.detach();
    if (view.status !== 'complete' && !isUntouched) return;

    const records = existsSync(paths.worktrees)
      ? readdirSync(paths.worktrees).filter((name) => name.endsWith('.json'))
      : [];
    for (const id of records.map((name) => name.slice(0, -'.json'.length))) {
      if (this.directoryOf(id) !== this.host.workspace) this.asLeft(id, view.head)?.remove();
    }
  }

  #keep(worktree: ThreadWorktree): ThreadWorktree {
    if (!this.#byId.has(worktree.id)) this.run.aliases.push([worktree.directory, '.']);
    this.#byId.set(worktree.id, worktree);
    return worktree;
  }
}
