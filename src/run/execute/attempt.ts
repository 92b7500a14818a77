import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { signatureOf } from '../../git/file-stats.js';
import type { Change } from '../../git/workspace.js';
import type { LeftOut, StepEnded, StepInterrupted, StepStarted } from '../../ledger/thread-events.js';
import { Capture } from '../../process/capture.js';
import { Lookup } from '../files/lookup.js';
import type { ChildEffect, Watch } from '../integrity/guard.js';
import { FROZEN, LEDGER, stepFiles, UNSHARED } from '../store/layout.js';
import { StepLog } from '../store/step-log.js';
import { commitWork, keepAsPatch, type Work } from '../worktree/boundary.js';
import { keepStrayCommits } from '../worktree/left-out.js';
import type { ThreadWorktree } from '../worktree/thread-worktree.js';
import { type Driver, headOf, report } from './driver.js';
import { Interrupted } from './interruption.js';
import { clearOutputs } from './outputs.js';

type Details = Omit<StepStarted, 'type' | 'step' | 'task' | 'commit'>;
type StepEnd = Omit<StepEnded, 'type'>;

/** Work that took this long is worth waiting for the disk. */
const COSTLY_MS = 2000;
const MOST_NAMED = 10;

/** One go at a session, gate or command: what is recorded before its child starts, and checked after it ends. */
export class Attempt {
  readonly lookup: Lookup;
  readonly capture: Capture;
  readonly #watch: Watch;
  readonly #planDirectories: string[];
  readonly #spared: readonly (readonly [path: string, signature: string])[];
  readonly #startedAt = performance.now();

  constructor(
    private readonly driver: Driver,
    private readonly effect: ChildEffect,
    readonly worktree: ThreadWorktree,
    details: Details,
  ) {
    const { run, guard, plans } = driver;
    run.keepOutOfGit();
    const { context, step, key } = effect;
    this.lookup = new Lookup(run, context.directories, worktree.directory);
    if ('outputs' in effect) clearOutputs(run.directory, effect.outputs);
    this.#planDirectories = context.planDirectories.flatMap((directory) => this.lookup.find(directory) ?? []);
    plans.follow(this.#planDirectories);
    this.#watch = guard.watch(effect, this.lookup);
    this.#spared = worktree.workspace.sparedInSight.map((path) => [path, signatureOf(join(worktree.directory, path))]);

    const { log } = stepFiles(run.directory, key);
    if (run.view.stepsByKey.has(key)) rmSync(log, { force: true });
    this.capture = details.kind === 'agent' ? new Capture(log) : new StepLog(run.directory, key);
    // A pattern's own commands are no more suspect than `setup`.
    if (details.kind === 'command') worktree.mayBeDirty = true;
    else worktree.markUsed();
    report(run, effect, { type: 'step-started', step, task: context.taskId, commit: headOf(run, effect), ...details });
  }

  get sealed(): readonly string[] {
    return this.#watch.sealed;
  }

  readonly onLine = (line: string): void => {
    this.capture.line(line);
    this.driver.host.onOutput?.(this.effect.key, line);
  };

  /**
   * Checks what the child did, commits or discards its changes, and records the step's end.
   * `judge` is asked for the outcome only if the step kept to the rules.
   */
  async end(spent: Partial<StepEnd>, message: string | undefined, judge: () => StepEnd): Promise<StepEnded> {
    const { run } = this.driver;
    const { worktree, effect } = this;
    this.capture.close();
    const durably = performance.now() - this.#startedAt > COSTLY_MS;

    const changes = await worktree.changes();
    this.#restoreIfRemoved();
    const breaches = this.#watch.breaches(changes);
    const stray = effect.type === 'agent' ? await keepStrayCommits(run, worktree, effect.key) : [];
    let ending: StepEnd;
    if (breaches.length > 0) {
      const patch = await keepAsPatch(run, worktree, changes, `${effect.key}.undone`);
      this.#watch.restore();
      this.#undoPlanEdits();
      ending = { outcome: 'failed', violation: true, reason: breachOf(breaches), patch, leftOut: merged(stray) };
    } else {
      const work =
        message === undefined
          ? await this.#discard(changes)
          : await commitWork(this.driver, effect, worktree, changes, { message, durably });
      const planChange = this.#settlePlanEdits(message !== undefined);
      const leftOut = merged(work.leftOut, stray, message === undefined ? [] : this.#sparedEdits());
      ending = { ...work, ...judge(), planChange, leftOut, notes: merged(spent.notes, work.notes) };
    }

    worktree.mayBeDirty = this.driver.services.areRunning;
    const ended: StepEnded = {
      type: 'step-ended',
      ...spent,
      ...ending,
      draft: ending.commit && spent.draft ? true : undefined,
    };
    report(run, effect, ended, { durably });
    return ended;
  }

  /** Makes the worktree ready for a gate to be run again. False if the gate has broken the rules, which `end` must see. */
  async rewind(): Promise<boolean> {
    const changes = await this.worktree.changes();
    if (this.#watch.breaches(changes).length > 0) return false;
    await this.#discard(changes);
    return true;
  }

  /** Keeps what the child had written as a patch, and leaves the step to start again. */
  async giveUp(details: Omit<StepInterrupted, 'type' | 'patch'> = {}): Promise<void> {
    const { run } = this.driver;
    const { worktree, effect } = this;
    this.capture.close();
    this.#watch.restore();
    this.#undoPlanEdits();
    const changes = await worktree.changes();
    const patch = await keepAsPatch(
      run,
      worktree,
      effect.type === 'agent' ? changes : [],
      `${effect.key}.${run.view.steps.length}`,
    );
    report(run, effect, { type: 'step-interrupted', ...details, patch });
  }

  async interrupt(details?: Pick<StepInterrupted, 'costUsd'>): Promise<never> {
    await this.giveUp(details);
    throw new Interrupted();
  }

  async #discard(changes: readonly Change[]): Promise<Work> {
    const { effect, worktree } = this;
    if (changes.length === 0) return {};
    if (effect.type !== 'agent') return worktree.workspace.reset(worktree.workspace.commit).then(() => ({}));

    const patch = await keepAsPatch(this.driver.run, worktree, changes, `${effect.key}.read-only`);
    const paths = listed(changes.map(({ path }) => path));
    return { notes: [`It is read-only, so its changes were discarded: ${paths}. A copy is in the run's ${patch}`] };
  }

  /** The whole directory goes when its owner cleans their checkout by force, and a child gains nothing by that. */
  #restoreIfRemoved(): void {
    const { run } = this.driver;
    if ([FROZEN, LEDGER, UNSHARED].some((name) => existsSync(join(run.directory, name)))) return;
    this.#watch.forgive();
    this.#undoPlanEdits();
    const warning = `The run's folder was removed during ${this.effect.step}. Its ledger and frozen files were put back, but not the earlier steps' logs and outputs.`;
    run.append({ type: 'warned', warning });
  }

  #sparedEdits(): LeftOut[] {
    const edited = this.#spared.filter(
      ([path, signature]) => signatureOf(join(this.worktree.directory, path)) !== signature,
    );
    return edited.map(([path]) => ({
      path,
      why: 'it was untracked before the first step, so gates see it but no commit has it',
    }));
  }

  /** A session's edits to the plan are reported, a command's stand, and those of a gate's code are undone. */
  #settlePlanEdits(mayWrite: boolean): StepEnded['planChange'] {
    const { effect, driver } = this;
    if (effect.type === 'agent') return driver.plans.look(this.#planDirectories, this.lookup);
    if (!mayWrite) this.#undoPlanEdits();
    else if (this.#isOnlySuspect()) driver.plans.look(this.#planDirectories, this.lookup);
    return undefined;
  }

  #undoPlanEdits(): void {
    const { plans } = this.driver;
    const change = this.#isOnlySuspect() && plans.look(this.#planDirectories, this.lookup);
    if (change) plans.undo(change, this.lookup);
  }

  /** With another branch's session at work an edit may be its own, and is left for its end to report. */
  #isOnlySuspect(): boolean {
    return [...this.driver.run.view.running.values()].every(
      ({ key, kind }) => key === this.effect.key || kind !== 'agent',
    );
  }
}

function breachOf(paths: readonly string[]): string {
  return `It changed what no step may change: ${listed(paths)}. All of its work was undone.`;
}

function listed(paths: readonly string[]): string {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  return paths.slice(0, MOST_NAMED).join(', ') + more;
}

function merged<T>(...lists: (readonly T[] | undefined)[]): T[] | undefined {
  const all = lists.flatMap((list) => list ?? []);
  return all.length > 0 ? all : undefined;
}
