import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import { MAIN_THREAD } from '../../engine/state.js';
import type { Repository } from '../../git/repository.js';
import { untrackedMatching } from '../../git/user-checkout.js';
import { type Change, Workspace } from '../../git/workspace.js';
import { LinkedWorktree } from '../../git/worktree.js';
import { Refusal } from '../../pattern/refusal.js';
import { Capture } from '../../process/capture.js';
import { isSuccess } from '../../process/child.js';
import { describeEnding } from '../../process/launch.js';
import type { Children } from '../execute/children.js';
import type { Host } from '../execute/host.js';
import { Interrupted } from '../execute/interruption.js';
import type { Run } from '../run.js';
import { UNSHARED } from '../store/layout.js';

/** What a later process must know about a worktree, since it cannot tell from the files. */
interface WorktreeRecord {
  readonly gitDirectory: string;
  readonly spared: readonly string[];
  /** The options that it was last prepared with. */
  readonly prepared?: string;
}

export const SETUP_TIMEOUT_MS = 60 * 60_000;

/** Where one thread works: the files, and what git shows of them. */
export class ThreadWorktree {
  /** Something has run here since the files were last compared with their boundary. */
  mayBeDirty = true;

  private constructor(
    private readonly run: Run,
    readonly id: string,
    readonly workspace: Workspace,
    private readonly linked: LinkedWorktree,
    private record: WorktreeRecord,
  ) {
    workspace.spared = new Set(record.spared);
  }

  static directoryOf({ paths, storage }: Run, host: Host, id: string): string {
    // Some tools take a project's name from its folder.
    return (id === MAIN_THREAD && host.workspace) || join(paths.worktrees, id, basename(storage.repository.root));
  }

  /** The worktree as an earlier process left it, if one did. */
  static find(run: Run, host: Host, id: string, commit: string): ThreadWorktree | undefined {
    const { repository } = run.storage;
    const directory = ThreadWorktree.directoryOf(run, host, id);
    const record = existsSync(recordFile(run, id))
      ? (JSON.parse(readFileSync(recordFile(run, id), 'utf8')) as WorktreeRecord)
      : undefined;
    if (!record || !existsSync(directory) || !existsSync(join(record.gitDirectory, 'HEAD'))) return undefined;
    return new ThreadWorktree(
      run,
      id,
      new Workspace(repository, directory, commit),
      LinkedWorktree.at(repository, directory, record.gitDirectory),
      record,
    );
  }

  static async create(run: Run, host: Host, id: string, commit: string): Promise<ThreadWorktree> {
    const { repository } = run.storage;
    const directory = ThreadWorktree.directoryOf(run, host, id);
    const isInPlace = directory === host.workspace;
    const linked = isInPlace
      ? await LinkedWorktree.find(repository, directory)
      : await LinkedWorktree.add(repository, directory, commit);
    const workspace = new Workspace(repository, directory, (isInPlace && (await repository.checkout()).head) || commit);

    const worktree = new ThreadWorktree(run, id, workspace, linked, { gitDirectory: linked.gitDirectory, spared: [] });
    if (!isInPlace) await workspace.populate();
    worktree.#remember({ spared: isInPlace ? await workspace.untracked() : [] });
    if (isInPlace) await workspace.reset(commit);
    worktree.mayBeDirty = false;
    return worktree;
  }

  get directory(): string {
    return this.workspace.directory;
  }

  /** Makes the files equal to a boundary, and git show just that. */
  async settle(commit: string): Promise<void> {
    const { workspace, run } = this;
    if (workspace.commit !== commit || (this.mayBeDirty && (await workspace.changes()).length > 0))
      await workspace.reset(commit);
    this.mayBeDirty = false;

    const isOnBranch = this.id === MAIN_THREAD && commit === run.view.head && (await run.branch.force());
    await this.linked.show(workspace, isOnBranch ? run.view.started.branch : undefined);
  }

  /** What has been changed here. A commit that a session made by itself counts only by its files. */
  async changes(): Promise<Change[]> {
    const { workspace, linked } = this;
    await this.run.branch.force();
    const changes = await workspace.changes();
    return linked.isIndexTouched ? [...changes, ...(await workspace.forcedInto(linked.index))] : changes;
  }

  /** Copies the user's ignored files in and runs `setup`, once. Whatever they leave is never committed. */
  async prepare(host: Host, children: Children, signal: AbortSignal): Promise<void> {
    const { setup, copy } = host.settings;
    const prepared = JSON.stringify([setup, copy]);
    if (this.record.prepared === prepared || (!setup && copy.length === 0)) return;

    await copyFromCheckout(this.run.storage.repository, copy, this.directory);
    if (setup) {
      host.onNotice?.(`Setting up: ${setup}`);
      const capture = new Capture(join(this.run.directory, UNSHARED, `setup-${this.id}.log`));
      const onLine = (line: string): void => {
        capture.line(line);
        host.onOutput?.('setup', line);
      };
      const text = `set -eo pipefail\n${setup}`;
      const ending = await children.shell({
        text,
        worktree: this.directory,
        timeoutMs: SETUP_TIMEOUT_MS,
        signal,
        onLine,
      });
      capture.close();
      this.mayBeDirty = true;
      if (ending.kind === 'interrupted') throw new Interrupted();
      if (!isSuccess(ending)) {
        throw new Refusal(
          `The setup command ${describeEnding(ending)}. Fix the setup option.\n${capture.excerpt(2000)}`.trim(),
        );
      }
    }
    this.#remember({ prepared, spared: [...this.record.spared, ...(await this.workspace.untracked())] });
    await this.workspace.reset(this.workspace.commit);
  }

  /** Lets go of the run branch, so that a person can check it out. */
  async detach(): Promise<void> {
    await this.linked.point(this.workspace.commit);
  }

  remove(): void {
    rmSync(recordFile(this.run, this.id), { force: true });
    this.linked.remove();
    rmSync(join(this.run.paths.worktrees, this.id), { recursive: true, force: true });
  }

  #remember(news: Partial<WorktreeRecord>): void {
    this.record = { ...this.record, ...news };
    this.workspace.spared = new Set(this.record.spared);
    writeText(recordFile(this.run, this.id), JSON.stringify(this.record));
  }
}

/** Brings a worktree the files that git does not, such as an ignored `.env`. */
export async function copyFromCheckout(repository: Repository, globs: readonly string[], to: string): Promise<void> {
  if (globs.length === 0 || repository.root === to) return;

  for (const path of await untrackedMatching(repository, globs)) {
    cpSync(join(repository.root, path), join(to, path), { recursive: true, verbatimSymlinks: true });
  }
}

function recordFile({ paths }: Run, id: string): string {
  return join(paths.worktrees, `${id}.json`);
}
