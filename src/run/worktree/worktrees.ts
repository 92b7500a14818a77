import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Address } from '../../engine/effects.js';
import { MAIN_THREAD } from '../../engine/state.js';
import { showInCheckout, swapInSessionRepository } from '../../git/checkout-swap.js';
import { currentHalt } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { unmatchedGlobWarnings } from '../files/globs.js';
import { keepIgnoredFiles } from './ignored-files.js';
import { setUp, setupOptions } from './setup.js';
import { directoryOf, ThreadWorktree, type WorktreeContext } from './thread-worktree.js';

/** The worktrees of a run's threads, each made when it is first needed. */
export class Worktrees {
  readonly #byId = new Map<string, ThreadWorktree>();
  #hasCheckedProtect = false;

  constructor(private readonly context: WorktreeContext) {
    const { run, host } = context;
    if (host.workspace)
      run.onClose(swapInSessionRepository(run.storage.repository, join(run.paths.worktrees, 'swapped.git')));
  }

  /** The effect's worktree, at its thread's boundary. */
  async settled(address: Address): Promise<ThreadWorktree> {
    const head = this.#headOf(address);
    const worktree = await this.#open(address.workspace, head);
    await worktree.settle(head);
    return worktree;
  }

  /** The same, and set up for running the project's code. */
  async prepared(address: Address, signal: AbortSignal): Promise<ThreadWorktree> {
    const worktree = await this.settled(address);
    const hasWorked = worktree.record.prepared === setupOptions(this.context.host);
    await this.#setUp(worktree, signal);

    // A merge may have broken what `setup` reads, and a session is about to repair that.
    const isInRepair = this.context.run.state.threads[address.thread]!.stack.slice(0, -1).some(
      ({ kind }) => kind === 'merge',
    );
    if (!hasWorked && !isInRepair) insistOnSetup(worktree);
    await this.#checkProtect(worktree);
    return worktree;
  }

  /** The effect's worktree as a fresh clone of this commit would be after `setup`, whose failure is left to the caller. */
  async fresh({ workspace: id }: Address, commit: string, signal: AbortSignal): Promise<ThreadWorktree> {
    const worktree = await this.#open(id, commit);
    if (worktree.record.cleanTree === undefined) await keepIgnoredFiles(this.context.run, worktree);
    await worktree.refresh(commit);
    await worktree.settle(commit);
    await this.#setUp(worktree, signal);
    return worktree;
  }

  /** A worktree that exists, with whatever the last step left in it. */
  asLeft(id: string, commit: string): ThreadWorktree | undefined {
    const worktree = this.#byId.get(id) ?? ThreadWorktree.find(this.context, id, commit);
    return worktree && this.#keep(worktree);
  }

  /** Removes the worktrees of branches that have ended. */
  async tidy(isBusy: (thread: string) => boolean): Promise<void> {
    const ended = [...this.#byId].filter(([id]) => !(id in this.context.run.state.threads) && !isBusy(id));
    for (const [id] of ended) this.#byId.delete(id);
    await Promise.all(
      ended.map(([, worktree]) => keepIgnoredFiles(this.context.run, worktree).then(() => worktree.remove())),
    );
  }

  /** Before a run completes. A proof has done the first of these, and made the second needed. */
  async finish(address: Address, signal: AbortSignal): Promise<void> {
    const { run, host } = this.context;
    const last = run.view.steps.at(-1);
    const main = last?.proof ? undefined : this.asLeft(MAIN_THREAD, run.view.head);
    if (main) await keepIgnoredFiles(run, main);
    // The workflow's later steps must not find what was built from the old code.
    if (host.workspace && last?.kind === 'comparison') await this.fresh(address, run.view.head, signal);
  }

  /** An unfinished run keeps its worktrees, so that continuing needs no second `setup`. */
  async close(): Promise<void> {
    const { run, host } = this.context;
    const { view, paths, isUntouched } = run;
    const isOver = view.status === 'complete' || isUntouched;
    const main = this.#byId.get(MAIN_THREAD);
    // What a step that never ended left there is still to be rescued, and a gate step needs the files as they are.
    const isAtRest = view.running.size === 0 && currentHalt(view)?.pause?.reason !== 'gate';
    if (main && isAtRest && !main.record.gitDirectory && (host.workspace || !isOver)) await main.settle(view.head);
    if (main && isAtRest && host.workspace && !isOver) await keepIgnoredFiles(run, main);
    if (main && host.workspace && existsSync(main.workspace.index)) await showInCheckout(main.workspace);
    for (const worktree of this.#byId.values()) worktree.remember({});
    if (!isOver) return;

    const names = existsSync(paths.worktrees) ? readdirSync(paths.worktrees) : [];
    for (const id of names.flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? [])) {
      if (directoryOf(this.context, id) !== host.workspace) this.asLeft(id, view.head)?.remove();
    }
  }

  async #open(id: string, commit: string): Promise<ThreadWorktree> {
    const found = this.asLeft(id, commit);
    if (found && !found.record.gitDirectory) return found;
    if (found) await keepIgnoredFiles(this.context.run, found).then(() => found.remove());
    return this.#keep(await ThreadWorktree.create(this.context, id, commit));
  }

  async #setUp(worktree: ThreadWorktree, signal: AbortSignal): Promise<void> {
    await setUp(this.context, worktree, signal);
    if (worktree.mayBeDirty) await worktree.settle(worktree.workspace.commit);
  }

  /** After `setup`, which may make the files that are meant. */
  async #checkProtect({ workspace }: ThreadWorktree): Promise<void> {
    const { run, host } = this.context;
    if (this.#hasCheckedProtect) return;
    this.#hasCheckedProtect = true;
    for (const warning of await unmatchedGlobWarnings(host.settings.protect, workspace)) {
      if (!run.view.warnings.includes(warning)) run.append({ type: 'warned', warning });
    }
  }

  #headOf({ thread }: Address): string {
    return this.context.run.state.threads[thread]!.head;
  }

  #keep(worktree: ThreadWorktree): ThreadWorktree {
    if (!this.#byId.has(worktree.id)) this.context.run.aliases.push([worktree.directory, '.']);
    this.#byId.set(worktree.id, worktree);
    return worktree;
  }
}

function insistOnSetup({ setupFailure }: ThreadWorktree): void {
  if (setupFailure) throw new Refusal(`${setupFailure.reason} Fix the setup option.\n${setupFailure.excerpt}`.trim());
}
