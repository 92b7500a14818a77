import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import { MAIN_THREAD } from '../../engine/state.js';
import { changedPaths } from '../../git/diff.js';
import { SessionRepository } from '../../git/session-repository.js';
import { removeTree } from '../../git/stale-files.js';
import { type Change, Workspace } from '../../git/workspace.js';
import type { Children } from '../execute/children.js';
import type { Host } from '../execute/host.js';
import type { Run } from '../run.js';
import { type Filters, filterSettings } from './filters.js';
import { keepInitialFiles, restoreInitialFiles } from './initial-files.js';
import { setupInputTest } from './setup-inputs.js';

/** What a later process must know about a worktree, since it cannot tell from the files. */
export interface WorktreeRecord {
  readonly spared: readonly string[];
  /** The options with which it was last set up. */
  readonly prepared?: string;
  /** A merge has since changed what `setup` installs from. */
  readonly isSetupStale?: boolean;
  readonly filters?: Filters;
  /** The boundary at which the last process left it. */
  readonly commit?: string;
  /** Its tree, for as long as no session or gate has run here. */
  readonly cleanTree?: string;
  /** Set by the first release, whose worktrees were linked to the user's repository. */
  readonly gitDirectory?: string;
}

export interface WorktreeContext {
  readonly run: Run;
  readonly host: Host;
  readonly children: Children;
}

/** Where one thread works: the files, and a repository of their own. */
export class ThreadWorktree {
  /** Something has run here since the files were last compared with their boundary. */
  mayBeDirty = true;
  /** Why `setup` failed when it last had to run again. */
  setupFailure?: SetupFailure;
  readonly workspace: Workspace;
  readonly repository: SessionRepository;
  readonly directory: string;
  #record!: WorktreeRecord;
  /** Where the last process left it, until the first `settle`. */
  #leftAt?: string;

  private constructor(
    private readonly context: WorktreeContext,
    readonly id: string,
    commit: string,
    record: WorktreeRecord,
  ) {
    const { repository } = context.run.storage;
    this.directory = directoryOf(context, id);
    this.workspace = new Workspace(repository, this.directory, commit);
    this.repository = new SessionRepository(repository, this.directory, this.#ownFile('git'));
    this.#leftAt = record.commit;
    this.#use(record);
  }

  /** The worktree as an earlier process left it, if one did. */
  static find(context: WorktreeContext, id: string, commit: string): ThreadWorktree | undefined {
    const file = join(context.run.paths.worktrees, `${id}.json`);
    if (!existsSync(file) || !existsSync(directoryOf(context, id))) return undefined;
    return new ThreadWorktree(context, id, commit, JSON.parse(readFileSync(file, 'utf8')) as WorktreeRecord);
  }

  static async create(context: WorktreeContext, id: string, commit: string): Promise<ThreadWorktree> {
    const { repository } = context.run.storage;
    const isInPlace = directoryOf(context, id) === context.host.workspace;
    const found = isInPlace ? (await repository.checkout()).head : undefined;
    const worktree = new ThreadWorktree(context, id, found ?? commit, { spared: [] });
    const { workspace, directory } = worktree;

    if (!isInPlace) removeTree(directory);
    mkdirSync(directory, { recursive: true });
    await Promise.all([worktree.#createRepository(), isInPlace || workspace.populate()]);
    // A job's second run finds what the sessions of its first have left.
    const isUsed = isInPlace && existsSync(worktree.#initialFiles);
    if (isInPlace && !isUsed && context.host.settings.proof) await keepInitialFiles(workspace, worktree.#initialFiles);
    worktree.remember({
      spared: isInPlace ? await workspace.untracked() : [],
      cleanTree: isUsed ? undefined : await repository.treeOf(commit),
    });
    if (isInPlace) await workspace.reset(commit);
    worktree.mayBeDirty = false;
    return worktree;
  }

  get record(): WorktreeRecord {
    return this.#record;
  }

  /** A path of this worktree's that no child can write to. */
  #ownFile(suffix: string): string {
    return join(this.context.run.paths.worktrees, `${this.id}.${suffix}`);
  }

  /** Makes the files equal to a boundary, and git show just that. */
  async settle(commit: string): Promise<void> {
    const { workspace } = this;
    const { run } = this.context;
    await this.#noteMove(this.#leftAt ?? workspace.commit, commit);
    this.#leftAt = undefined;

    this.repository.restoreSettings();
    if (workspace.commit !== commit || (this.mayBeDirty && (await workspace.changes()).length > 0))
      await workspace.reset(commit);
    this.mayBeDirty = false;

    const isOnBranch = this.id === MAIN_THREAD && commit === run.view.head;
    if (isOnBranch) await run.branch.catchUp();
    this.repository.show(workspace, isOnBranch ? run.view.started.branch : undefined);
  }

  /** What has been changed here. A commit that a session made by itself counts only by its files. */
  async changes(): Promise<Change[]> {
    const { workspace, repository } = this;
    if (this.#record.gitDirectory) return workspace.changes();
    repository.restoreSettings();
    const changes = await workspace.changes();
    return repository.isIndexTouched ? [...changes, ...(await workspace.forcedInto(repository.index))] : changes;
  }

  /** A session or a gate is about to run here, and may leave anything. */
  markUsed(): void {
    this.mayBeDirty = true;
    if (this.#record.cleanTree !== undefined) this.remember({ cleanTree: undefined });
  }

  /** Makes it what a fresh clone of the commit would be, with what the workflow's earlier steps left, before `setup`. */
  async refresh(commit: string): Promise<void> {
    const { workspace } = this;
    const cleanTree = await workspace.repository.treeOf(commit);
    if (this.#record.cleanTree === cleanTree) return;

    const hadFilters = this.#record.filters !== undefined;
    await this.settle(commit);
    await restoreInitialFiles(workspace, this.#initialFiles);
    await this.#createRepository();
    const spared = await workspace.untracked();
    this.remember({ spared, cleanTree, commit, prepared: undefined, isSetupStale: undefined, filters: undefined });
    if (hadFilters) await workspace.rewriteFiles();
  }

  remember(news: Partial<WorktreeRecord>): void {
    this.#use({ ...this.#record, commit: this.workspace.commit, ...news });
    writeText(this.#ownFile('json'), JSON.stringify(this.#record));
  }

  remove(): void {
    const { gitDirectory } = this.#record;
    const own = ['json', 'git'].map((suffix) => this.#ownFile(suffix));
    for (const path of [...own, dirname(this.directory), ...(gitDirectory ? [gitDirectory] : [])]) removeTree(path);
  }

  /** Only a job's workspace has any. */
  get #initialFiles(): string {
    const { run, host } = this.context;
    return this.directory === host.workspace ? join(run.storage.machineRoot, 'initial-files') : this.#ownFile('none');
  }

  #use(record: WorktreeRecord): void {
    this.#record = record;
    this.workspace.spared = new Set(record.spared);
    this.workspace.settings = record.filters
      ? filterSettings(record.filters, this.context.children, this.directory)
      : [];
  }

  #createRepository(): Promise<void> {
    const { home, base } = this.context.run.view.started;
    return this.repository.create(home === undefined ? {} : { [`refs/heads/${home}`]: base });
  }

  /** A session installs what it adds. What comes from elsewhere, as by a merge, nobody has installed here. */
  async #noteMove(from: string, to: string): Promise<void> {
    const { setup } = this.context.host.settings;
    const { prepared, cleanTree } = this.#record;
    if (from === to || (cleanTree === undefined && (!setup || prepared === undefined))) return;

    const changed = (await changedPaths(this.workspace.repository, from, to)).map(({ path }) => path);
    const isStale = setup !== undefined && changed.some(setupInputTest(setup, this.directory));
    if (changed.length > 0) this.remember({ commit: to, cleanTree: undefined, ...(isStale && { isSetupStale: true }) });
  }
}

export function directoryOf({ run, host }: Pick<WorktreeContext, 'run' | 'host'>, id: string): string {
  // Some tools take a project's name from its folder.
  return (id === MAIN_THREAD && host.workspace) || join(run.paths.worktrees, id, basename(run.storage.repository.root));
}

export interface SetupFailure {
  readonly reason: string;
  readonly excerpt: string;
}
