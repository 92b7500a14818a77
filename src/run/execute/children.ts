import { join } from 'node:path';
import { modelCredentialFiles, openAgentSandbox, projectEnvironment } from '../../agent/environment.js';
import type { StepContext } from '../../engine/effects.js';
import { writeGlobalStandIn } from '../../git/global-settings.js';
import type { Settings } from '../../options/settings.js';
import { quoteWord } from '../../pattern/shell.js';
import type { ChildEnding, Environment, Launch } from '../../process/child.js';
import { childEnvironment } from '../../process/environment.js';
import { launcher } from '../../process/launch.js';
import type { Access, Allowance } from '../../process/mounts.js';
import { type Network, OPEN_NETWORK } from '../../process/network.js';
import type { RestrictedNetwork } from '../../process/restricted-network.js';
import { sandboxAdvice } from '../../process/sandbox-advice.js';
import type { Sandbox } from '../../process/sandbox.js';
import type { Run } from '../run.js';
import { FROZEN, PATCHES, STEPS, UNSHARED } from '../store/layout.js';
import { restrictNetwork } from './allow-hosts.js';
import { checkoutRedirect, type Redirect } from './checkout-redirect.js';
import type { Host } from './host.js';

export interface ShellRequest {
  /** In the sandbox only `setup` may install programs, and only a gate or a service may be given containers. */
  readonly role?: 'setup' | 'gate';
  readonly text: string;
  readonly worktree: string;
  readonly variables?: StepContext['variables'];
  readonly sealed?: readonly string[];
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
  readonly onLine: (line: string) => void;
}

/** Starts a run's children, each with its share of the environment and its place in the sandbox. */
export class Children {
  readonly #agentEnv: Environment;
  readonly #projectEnv: Environment;

  private constructor(
    private readonly run: Run,
    private readonly host: Host,
    readonly sandbox: Sandbox | undefined,
    private readonly redirect: Redirect,
    private readonly restricted: RestrictedNetwork | undefined,
  ) {
    const shared = { orchestration: run.directory, ...restricted?.variables };
    const GIT_CONFIG_GLOBAL = run.storage.repository.scratch('global-config');
    this.#agentEnv = { ...childEnvironment(host.env, host.withheld), ...shared, GIT_CONFIG_GLOBAL };
    this.#projectEnv = { ...projectEnvironment(host.env, host.withheld, host.settings), ...shared };
  }

  static async open(run: Run, host: Host): Promise<Children> {
    const [sandbox, redirect] = await Promise.all([
      openAgentSandbox(host.settings.sandbox, host.env),
      checkoutRedirect(
        run.storage.repository,
        run.view.started.base,
        projectEnvironment(host.env, host.withheld, host.settings),
      ),
    ]);
    const restricted = await restrictNetwork(run, host, sandbox);
    return new Children(run, host, sandbox && (restricted?.confine(sandbox) ?? sandbox), redirect, restricted);
  }

  get network(): Network {
    return this.restricted ?? OPEN_NETWORK;
  }

  close(): void {
    this.restricted?.close();
  }

  agentEnv(worktree: string): Environment {
    writeGlobalStandIn(this.#agentEnv.GIT_CONFIG_GLOBAL!, this.host.env);
    return { ...this.#agentEnv, ...this.redirect(worktree) };
  }

  /** `sealed` are more paths that the child may only read. */
  launcher(worktree: string, sealed: readonly string[] = []): Launch {
    return this.#launcher(this.#access(worktree, sealed));
  }

  /** Runs a gate, a command, a service or `setup`. */
  shell({ role, text, worktree, variables, sealed, timeoutMs, signal, onLine }: ShellRequest): Promise<ChildEnding> {
    const env = { ...this.#projectEnv, ...this.redirect(worktree), ...variables };
    const launch = this.#launcher(this.#projectAccess(worktree, sealed ?? []), role);
    return launch({ command: 'bash', args: ['-c', text], cwd: worktree, env, timeoutMs, signal, onLine });
  }

  /** Shell text with which Gantry's own git runs `text` as a child. It names the variables, and holds no secret. */
  commandLine(text: string, worktree: string): string {
    const child = { command: 'sh', args: ['-c', text], cwd: worktree };
    const { command, args } = this.#sandboxFor()?.wrap(child, this.#projectAccess(worktree, [])) ?? child;
    const variables = Object.entries(this.#projectEnv)
      .filter(([name]) => /^[a-z_]\w*$/i.test(name))
      .map(([name, value = '']) => `${name}=${name.startsWith('GIT_') ? quoteWord(value) : `"$${name}"`}`);
    return ['env', '-i', ...variables, ...[command, ...args].map(quoteWord)].join(' ');
  }

  sandboxAdvice(output: string): string {
    return this.sandbox ? sandboxAdvice(output) : '';
  }

  #launcher(access: Access, role?: ShellRequest['role']): Launch {
    const { storage, paths } = this.run;
    return launcher({ redactor: storage.redactor, sandbox: this.#sandboxFor(role), access, registry: paths.children });
  }

  #projectAccess(worktree: string, sealed: readonly string[]): Access {
    const access = this.#access(worktree, sealed);
    return { ...access, hidden: [...access.hidden, ...modelCredentialFiles(this.host.env, this.host.settings)] };
  }

  #sandboxFor(role?: ShellRequest['role']): Sandbox | undefined {
    return this.sandbox?.allowing(allowanceFor(role, this.host.settings, join(this.run.paths.machine, 'home')));
  }

  #access(worktree: string, sealed: readonly string[]): Access {
    const { storage, directory, paths } = this.run;
    const { root, commonDirectory } = storage.repository;
    const own = [paths.ledger, ...[FROZEN, STEPS, PATCHES, UNSHARED].map((name) => join(directory, name))];
    const readOnly = [commonDirectory, storage.machineRoot, ...(root === worktree ? [] : [root]), ...own, ...sealed];
    return {
      writable: [worktree, directory],
      readOnly: [...readOnly, ...(this.host.readOnly ?? [])],
      hidden: this.host.hidden ?? [],
    };
  }
}

export function allowanceFor(
  role: ShellRequest['role'],
  { gateContainers }: Settings,
  privateFiles: string,
): Allowance {
  return { privateFiles, installs: role === 'setup', containers: role === 'gate' && gateContainers };
}
