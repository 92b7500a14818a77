import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from '../pattern/refusal.js';
import type { Environment } from '../process/child.js';
import { recoverCheckout } from './checkout-swap.js';
import { type GitResult, insist, NETWORK_TIMEOUT_MS, records, runGit } from './command.js';
import { configurationFiles, settingVariables } from './configuration.js';
import { isReadable, statsOf } from './file-stats.js';

export interface CheckoutOptions {
  readonly lfs: boolean;
  readonly submodules: 'none' | 'top' | 'recursive';
}

export interface Server {
  readonly url: string;
  /** The git settings that let a command in. */
  credentials(): Promise<readonly (readonly [key: string, value: string])[]>;
}

const CREDENTIAL_KEYS = String.raw`^(http\..*extraheader|includeif\..*\.path|remote\..*url)$`;

/** The job's workspace, while no run has it: sessions work there with a `.git` of their own. */
export class JobCheckout {
  constructor(
    private readonly directory: string,
    private readonly server: Server,
    private readonly options: CheckoutOptions,
    private readonly env: Environment,
  ) {}

  /** Makes the workspace a repository, if it is none, with no credentials in it. */
  async prepare(repositoryUrl: string): Promise<void> {
    recoverCheckout(this.directory);
    if (!existsSync(join(this.directory, '.git'))) {
      await this.#git(['init', '--quiet', '--template=']);
      await this.#git(['remote', 'add', 'origin', repositoryUrl]);
    }
    const gitDirectory = await this.#git(['rev-parse', '--path-format=absolute', '--git-common-dir']);
    for (const file of [gitDirectory, ...nestedRepositories(this.directory)].flatMap(configurationFiles))
      await this.#removeCredentials(file);

    // A self-hosted runner's workspace may hold what an earlier job knew of its runs.
    const stale = await this.#git(['for-each-ref', '--format=delete %(refname)', 'refs/gantry', 'refs/heads/gantry/']);
    if (stale) await this.#git(['update-ref', '--stdin'], `${stale}\n`);

    mkdirSync(join(gitDirectory, 'lfs'), { recursive: true });
    if (this.options.lfs && !(await this.#attempt(['lfs', 'install', '--local', '--skip-repo'])).ok) {
      throw new Refusal('The `lfs` input needs git-lfs, which this runner lacks. Install it in an earlier step.');
    }
  }

  /** Files that git does not track stay, for the workflow's earlier steps made them. */
  async switchTo(commit: string): Promise<void> {
    const head = await this.#attempt(['rev-parse', '--verify', '--quiet', 'HEAD']);
    if (head.stdout !== commit) await this.#git(['checkout', '--quiet', '--force', '--detach', commit]);
  }

  async removeUntracked(path: string): Promise<void> {
    await this.#git(['clean', '--quiet', '-ffdx', '--', path]);
  }

  /** Brings what the checked-out commit only points at. */
  async complete(): Promise<void> {
    const { lfs, submodules } = this.options;
    if (lfs) await this.#bring('Git LFS files', ['lfs', 'pull']);
    if (submodules === 'none') return;
    const nested = submodules === 'recursive' ? ['--recursive'] : [];
    await this.#bring('submodules', ['submodule', 'update', '--init', '--force', '--depth=1', ...nested]);
  }

  async #bring(input: string, args: string[]): Promise<void> {
    const { ok, stderr } = await this.#attempt(args);
    if (ok) return;
    throw new Refusal(
      `The ${input} could not be fetched. Gantry's token is for this server only, and \`GITHUB_TOKEN\` for this ` +
        `repository only: check out what needs other credentials in an earlier step.\n\n${stderr}`,
    );
  }

  /** `actions/checkout` leaves its token in a header, since v6 in a file that the configuration includes. */
  async #removeCredentials(file: string): Promise<void> {
    const config = (...args: string[]): Promise<GitResult> => this.#attempt(['config', '--file', file, ...args]);
    for (const record of records((await config('-z', '--get-regexp', CREDENTIAL_KEYS)).stdout)) {
      const [key = '', value = ''] = record.split('\n');
      if (key.startsWith('remote.')) {
        const bare = value.replace(/^(https?:\/\/)[^/]*@/, '$1');
        if (bare !== value) await config('--replace-all', key, bare);
      } else if (key.startsWith('http.')) {
        await config('--unset-all', key);
      } else if (/^git-credentials-.*\.config$/.test(basename(value))) {
        await config('--unset-all', '--fixed-value', key, value);
        rmSync(value, { force: true });
      }
    }
  }

  async #git(args: string[], input?: string): Promise<string> {
    return insist(args, await this.#attempt(args, input));
  }

  async #attempt(args: string[], input?: string): Promise<GitResult> {
    const settings = settingVariables([
      ['safe.directory', '*'],
      ['core.hooksPath', '/dev/null'],
      ['core.fsmonitor', 'false'],
      [`url.${this.server.url}/.insteadOf`, `git@${new URL(this.server.url).hostname}:`],
      ...(await this.server.credentials()),
    ]);
    return runGit(args, {
      cwd: this.directory,
      env: { ...this.env, ...settings },
      input,
      timeoutMs: NETWORK_TIMEOUT_MS,
    });
  }
}

/** The git directories of the checkouts that earlier steps made in the workspace, with `path:`. */
function nestedRepositories(folder: string, depth = 4): string[] {
  const children = depth > 0 ? readdirSync(folder, { withFileTypes: true }) : [];
  return children
    .filter((child) => child.isDirectory() && child.name !== '.git' && child.name !== 'node_modules')
    .map(({ name }) => join(folder, name))
    .filter(isReadable)
    .flatMap((child) => [
      ...(statsOf(join(child, '.git'))?.isDirectory() ? [join(child, '.git')] : []),
      ...nestedRepositories(child, depth - 1),
    ]);
}
