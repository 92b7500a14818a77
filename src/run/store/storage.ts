import { homedir } from 'node:os';
import { join } from 'node:path';
import { Repository } from '../../git/repository.js';
import type { Environment } from '../../process/child.js';
import { Redactor, secretsIn } from '../../process/redactor.js';

/** Where runs live on this machine. */
export interface RunStorage {
  readonly repository: Repository;
  /** The parent of a plan's orchestration directories. */
  runsDirectory(plan: string): string;
  /** Holds what no other machine needs: worktrees, locks, and what a crash is recovered from. */
  readonly machineRoot: string;
  readonly redactor: Redactor;
}

export async function openLocalStorage(cwd: string, env: Environment): Promise<RunStorage> {
  const state = env.XDG_STATE_HOME || join(env.HOME || homedir(), '.local', 'state');
  const repository = await Repository.open(cwd, env, { machineRoot: (name) => join(state, 'gantry', name) });
  return {
    repository,
    runsDirectory: (plan) => join(repository.root, '.gantry', plan, 'runs'),
    machineRoot: repository.machineRoot,
    redactor: new Redactor(secretsIn(env)),
  };
}
