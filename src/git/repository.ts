import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../pattern/refusal.js';
import type { Environment } from '../process/child.js';
import { type GitOptions, type GitResult, insist, runGit } from './command.js';
import { signedOff } from './commit-message.js';
import {
  type Configuration,
  configurationEnvironment,
  type Entry,
  parseEntries,
  pinned,
  readConfiguration,
} from './configuration.js';
import { PrivateDirectory } from './private-directory.js';
import { ShellPool } from './shell-pool.js';

/** `git merge-tree --write-tree` came with this version. */
const OLDEST_GIT = [2, 38] as const;

/** The local commands of which a run makes thousands. */
const QUICK =
  /^(ls-files|update-index|write-tree|commit-tree|update-ref|read-tree|diff-tree|rev-parse|merge-base|merge-tree|log)$/;
const LONGEST_QUICK_INPUT = 64 * 1024;

const LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)$/;

/**
 * The one gateway to git. It works on the user's objects and refs through a git directory of its own, with the
 * configuration that it found at the start. So no hook runs, and nothing that a session configures has any effect.
 */
export class Repository {
  /** Whether a boundary's commit gets a `Signed-off-by` line. */
  signsOff = false;
  readonly #overrides = new Map<string, readonly string[]>();
  readonly #trees = new Map<string, string>();
  #environment?: Environment;
  #shells?: ShellPool;
  #checkoutShells?: ShellPool;
  /** Where the checkout's `.git` is while sessions have theirs in its place. */
  #movedTo?: string;

  private constructor(
    readonly root: string,
    public commonDirectory: string,
    /** The settings in the repository's own file. */
    readonly localEntries: readonly Entry[],
    private readonly env: Environment,
    private configuration: Configuration,
    private readonly own: PrivateDirectory,
  ) {}

  /** `machineRoot` is where its own files go. Given as a function, it is told a name for this repository. */
  static async open(
    cwd: string,
    givenEnv: Environment,
    { machineRoot }: { machineRoot: string | ((name: string) => string) },
  ): Promise<Repository> {
    const inherited = Object.entries(givenEnv).filter(([name]) => !LOCATION.test(name));
    const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
    const inCheckout = (args: string[]): Promise<GitResult> => runGit([...UNTRUSTING, ...args], { cwd, env });

    const [version, places, listing] = await Promise.all([
      inCheckout(['version']),
      inCheckout(['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir']),
      inCheckout(['config', '--list', '-z', '--show-scope']),
    ]);
    insistOnVersion(version);
    if (!places.ok) {
      throw new Refusal(`${cwd} is not in a git repository. Go to your project, or start one with: git init`);
    }

    const [root, common] = places.stdout.split('\n') as [string, string];
    const configuration = readConfiguration(listing.stdout, common, env);
    const digest = createHash('sha256').update(root).digest('hex').slice(0, 8);
    const parent =
      typeof machineRoot === 'string' ? machineRoot : machineRoot(`${root.slice(dirname(root).length + 1)}-${digest}`);
    const own = new PrivateDirectory(parent, common, configuration);
    return new Repository(root, common, parseEntries(listing.stdout, 'local'), env, configuration, own);
  }

  /** Follows the checkout's `.git` to where it has been moved. */
  follow(from: string, to: string): void {
    this.#movedTo = to === join(this.root, '.git') ? undefined : to;
    if (this.commonDirectory !== from) return;
    this.commonDirectory = to;
    this.own.link(to);
  }

  /** The directory of this machine in which the repository's runs keep what no other machine needs. */
  get machineRoot(): string {
    return this.own.parent;
  }

  /** Gives standard output without its last line end. */
  async git(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return insist(args, await this.attempt(args, options));
  }

  attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    this.own.seal();
    this.#environment ??= {
      ...this.env,
      ...configurationEnvironment(this.configuration, this.#overrides, this.own.path),
      GIT_DIR: this.own.path,
      GIT_COMMON_DIR: this.own.path,
      GIT_NO_REPLACE_OBJECTS: '1',
    };
    const cwd = options.cwd ?? this.root;
    const isQuick =
      QUICK.test(args.find((arg) => /^[a-z-]+$/.test(arg) && arg !== '-c') ?? '') &&
      (options.input?.length ?? 0) < LONGEST_QUICK_INPUT;
    if (isQuick) return (this.#shells ??= new ShellPool(this.#environment)).git(args, { ...options, cwd });
    return runGit(args, { ...options, cwd, env: { ...this.#environment, ...options.env } });
  }

  /** For the few commands that are about a checkout's own `HEAD` or worktrees. They must not touch files. */
  inCheckout(args: readonly string[], cwd: string = this.root): Promise<GitResult> {
    const env = cwd === this.root && this.#movedTo ? { GIT_DIR: this.#movedTo, GIT_WORK_TREE: cwd } : {};
    return (this.#checkoutShells ??= new ShellPool(this.env)).git([...UNTRUSTING, ...args], { cwd, env });
  }

  /** Sets a key for this gateway's commands alone. It reaches neither the disk nor any argument list. */
  configure(key: string, ...values: string[]): void {
    if (isDeepStrictEqual(this.#overrides.get(key), values)) return;
    this.#overrides.set(key, values);
    this.#forgetEnvironment();
  }

  setting(key: string): string | undefined {
    return this.#overrides.get(key)?.at(-1) ?? this.configuration.entries.findLast(([name]) => name === key)?.[1];
  }

  /**
   * Keeps the configuration in a file, or takes it from there, so that a later process does not pick up what a
   * session has added meanwhile. `content` leaves remotes and credentials for the user to fix between processes.
   */
  pin(file: string, scope: 'all' | 'content'): void {
    this.configuration = pinned(this.configuration, file, scope);
    this.own.use(this.configuration);
    this.#forgetEnvironment();
  }

  /** A path for a scratch file that goes away with this process. */
  scratch(name: string): string {
    return this.own.scratch(name);
  }

  async resolve(revision: string): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${revision}^{commit}`,
    ]);
    return ok ? stdout : undefined;
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return ancestor === descendant || (await this.attempt(['merge-base', '--is-ancestor', ancestor, descendant])).ok;
  }

  async treeOf(commit: string): Promise<string> {
    return this.#trees.get(commit) ?? this.#remember(commit, await this.git(['rev-parse', `${commit}^{tree}`]));
  }

  async commit(tree: string, parents: readonly string[], message: string, env?: Environment): Promise<string> {
    // Plumbing does not read this setting by itself.
    const signing = this.#overrides.get('commit.gpgsign')?.at(-1) === 'true' ? ['-S'] : [];
    const args = ['commit-tree', ...signing, ...parents.flatMap((parent) => ['-p', parent]), tree];
    const input = this.signsOff ? signedOff(message, await this.git(['var', 'GIT_AUTHOR_IDENT'], { env })) : message;
    const commit = await this.git(args, { input, env });
    this.#remember(commit, tree);
    return commit;
  }

  /** Where the user's checkout is. `head` is absent before the first commit, and `branch` on a detached `HEAD`. */
  async checkout(): Promise<{ head?: string; branch?: string }> {
    const [head, branch] = await Promise.all([
      this.inCheckout(['rev-parse', '--verify', '--quiet', 'HEAD']),
      this.inCheckout(['branch', '--show-current']),
    ]);
    return { head: head.stdout || undefined, branch: branch.stdout || undefined };
  }

  #forgetEnvironment(): void {
    this.#shells?.close();
    this.#shells = undefined;
    this.#environment = undefined;
  }

  #remember(commit: string, tree: string): string {
    this.#trees.set(commit, tree);
    return tree;
  }
}

// In a container job the workspace belongs to another user, which git would otherwise refuse.
const UNTRUSTING = ['-c', 'safe.directory=*', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

function insistOnVersion({ ok, stdout }: GitResult): void {
  const [major = 0, minor = 0] = stdout.match(/\d+/g)?.map(Number) ?? [];
  if (ok && (major > OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor >= OLDEST_GIT[1]))) return;
  throw new Refusal(
    `Gantry needs git ${OLDEST_GIT.join('.')} or later, but found ${stdout || 'none'}. Install a newer git.`,
  );
}
