import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Bundle, Programs } from '../catalog/bundle.js';
import { advance } from '../engine/engine.js';
import { replay } from '../engine/replay.js';
import type { Context, State } from '../engine/state.js';
import { markAsRepository } from '../git/create.js';
import type { Entry, Event } from '../ledger/events.js';
import { parseLedger } from '../ledger/format.js';
import type { Pause } from '../ledger/run-events.js';
import type { RunView } from '../ledger/run-view.js';
import { extendView, viewOf } from '../ledger/view.js';
import { within } from './files/lookup.js';
import { LedgerFile } from './store/ledger-file.js';
import type { RunPaths } from './store/paths.js';
import { type Alias, portable } from './store/portable.js';
import { makeRunsFolder, removeRunsFolderIfEmpty } from './store/runs-folder.js';
import { saveState } from './store/save.js';
import type { RunStorage } from './store/storage.js';
import { RunBranch } from './worktree/branch.js';

interface RunParts {
  readonly ledger: string;
  /** That text, where it has been parsed already. */
  readonly entries?: Entry[];
  readonly bundle: Bundle;
  readonly programs: Programs;
  /** How many events the state ref has. */
  readonly saved: number;
  readonly release: () => void;
}

/** A run that this process has taken: its ledger, and the engine's state and the view that follow from it. */
export class Run {
  readonly id: string;
  readonly directory: string;
  readonly bundle: Bundle;
  readonly programs: Programs;
  readonly entries: Entry[];
  readonly view: RunView;
  readonly ledger: LedgerFile;
  readonly branch: RunBranch;
  /** The paths that events must not hold. The first that fits a text wins. */
  readonly aliases: Alias[];

  readonly #context: Context;
  readonly #listeners: ((entry: Entry) => void)[] = [];
  readonly #closers: (() => void)[] = [];
  readonly #oneSaveAtATime = pLimit(1);
  #state: State;
  #saved: number;
  #release: (() => void) | undefined;

  constructor(
    readonly storage: RunStorage,
    readonly paths: RunPaths,
    { ledger, entries = parseLedger(ledger, paths.ledger), bundle, programs, saved, release }: RunParts,
  ) {
    this.directory = paths.directory;
    this.bundle = bundle;
    this.programs = programs;
    this.entries = entries;
    this.view = viewOf(entries);
    this.id = this.view.started.run;
    this.aliases = [[paths.directory, '$orchestration']];
    this.branch = new RunBranch(storage.repository, this.view);
    this.#context = { ...programs, orchestration: paths.directory };
    this.#state = replay(this.#context, entries, this.id);
    this.#saved = saved;
    this.#release = release;
    this.ledger = new LedgerFile(paths.ledger, paths.spareLedger, ledger);
    this.#followTip();
  }

  get state(): State {
    return this.#state;
  }

  onEntry(listener: (entry: Entry) => void): void {
    this.#listeners.push(listener);
  }

  /** For when nothing more is pushed or saved. */
  onClose(closer: () => void): void {
    this.#closers.push(closer);
  }

  /** The engine is given the event as the ledger has it, so that continuing later gives the very same run. */
  append(event: Event | Entry, { durably = false } = {}): void {
    this.#record(event, (line) => this.ledger.append(line, { durably }));
  }

  /** A full disk is one of the reasons to pause, so it must not keep the pause off the record. */
  pause(pause: Pause): void {
    this.#record({ type: 'paused', pause }, (line) => this.ledger.appendOrDefer(line));
  }

  #record(event: Event | Entry, write: (line: string) => void): void {
    const line = portable(
      { at: new Date().toISOString(), ...event },
      this.storage.redactor,
      event.type === 'opened' ? [] : this.aliases,
    );
    const entry = JSON.parse(line) as Entry;
    const next = advance(this.#context, this.#state, entry);
    write(line);

    this.#state = next;
    this.entries.push(entry);
    extendView(this.view, entry);
    for (const listener of this.#listeners) listener(entry);
    this.#followTip();
  }

  /** Commits the orchestration directory to the state ref, brings the branch up to date, and gives the state commit. */
  save(): Promise<string> {
    return this.#oneSaveAtATime(async () => {
      const count = this.entries.length;
      const commit = await saveState(this, this.entries.slice(this.#saved));
      this.#saved = count;
      await this.branch.catchUp();
      return commit;
    });
  }

  /**
   * Git ignores the directory, and `git clean -fdx` passes over a repository. So while a process has the run, the
   * directory is made to look like one.
   */
  keepOutOfGit(): void {
    makeRunsFolder(dirname(this.directory));
    const isInCheckout = within(this.storage.repository.root, this.directory) !== undefined;
    if (isInCheckout && !existsSync(join(this.directory, '.git'))) markAsRepository(this.directory);
  }

  async close(): Promise<void> {
    for (const closer of this.#closers.splice(0)) closer();
    if (!this.#release) return;
    try {
      this.keepOutOfGit();
      rmSync(join(this.directory, '.git'), { recursive: true, force: true });
      if (this.#saved < this.entries.length) await this.save();
      this.ledger.close();
      if (this.view.status === 'complete') rmSync(this.paths.machine, { recursive: true, force: true });
      else if (this.view.running.size === 0) rmSync(this.paths.recovery, { recursive: true, force: true });
      else rmSync(this.paths.spareLedger);
    } catch (error) {
      // The pause has named the fault, and the next process finds all that it needs in the directory.
      if (this.view.halts.at(-1)?.pause?.reason !== 'fault') throw error;
    } finally {
      this.#release();
      this.#release = undefined;
    }
  }

  /** True until the run has done or saved anything that it would be a loss to drop. */
  get isUntouched(): boolean {
    return this.#saved === 0 && this.view.steps.length === 0;
  }

  /** Removes every trace of a run that was refused before it did anything. */
  async discard(): Promise<void> {
    for (const closer of this.#closers.splice(0)) closer();
    await this.branch.removeIfUnused();
    const runs = dirname(this.directory);
    for (const path of [this.directory, this.paths.machine]) rmSync(path, { recursive: true, force: true });
    this.#release = undefined;
    removeRunsFolderIfEmpty(runs);
  }

  #followTip(): void {
    if (this.#state.tip !== this.view.head) this.append({ type: 'branch-moved', commit: this.#state.tip });
  }
}
