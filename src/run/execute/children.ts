import { join } from 'node:path';
import { projectEnvironment } from '../../agent/environment.js';
import type { StepContext } from '../../engine/effects.js';
import type { ChildEnding, Environment, Launch } from '../../process/child.js';
import { childEnvironment } from '../../process/environment.js';
import { launcher } from '../../process/launch.js';
import type { Sandbox } from '../../process/sandbox.js';
import type { Run } from '../run.js';
import { FROZEN, PATCHES, STEPS, UNSHARED } from '../store/layout.js';
import { SESSION_EMAIL } from '../worktree/branch.js';
import type { Host } from './host.js';

export interface ShellRequest {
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
  readonly agentEnv: Environment;
  readonly #projectEnv: Environment;

  constructor(
    private readonly run: Run,
    private readonly host: Host,
    readonly sandbox: Sandbox | undefined,
  ) {
    const shared = {
      orchestration: run.directory,
      GIT_COMMITTER_NAME: 'Gantry session',
      GIT_COMMITTER_EMAIL: SESSION_EMAIL,
    };
    this.agentEnv = { ...childEnvironment(host.env, host.withheld), ...shared };
    this.#projectEnv = { ...projectEnvironment(host.env, host.withheld), ...shared };
  }

  /** `sealed` are more paths that the child may only read. */
  launcher(worktree: string, sealed: readonly string[] = []): Launch {
    const { storage, directory, paths } = this.run;
    const { root, commonDirectory } = storage.repository;
    const own = [paths.ledger, ...[FROZEN, STEPS, PATCHES, UNSHARED].map((name) => join(directory, name))];
    const readOnly = [
      commonDirectory,
      join(worktree, '.git'),
      storage.machineRoot,
      ...(root === worktree ? [] : [root]),
      ...own,
      ...sealed,
    ];
    const access = {
      writable: [worktree, directory],
      readOnly: [...readOnly, ...(this.host.readOnly ?? [])],
      hidden: this.host.hidden ?? [],
    };
    return launcher({ redactor: storage.redactor, sandbox: this.sandbox, access, registry: paths.children });
  }

  /** Runs a gate, a command, a service or `setup`. */
  shell({ text, worktree, variables, sealed, timeoutMs, signal, onLine }: ShellRequest): Promise<ChildEnding> {
    const env = { ...this.#projectEnv, ...variables };
    return this.launcher(
      worktree,
      sealed,
    )({ command: 'bash', args: ['-c', text], cwd: worktree, env, timeoutMs, signal, onLine });
  }
}
