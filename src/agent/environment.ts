import type { SandboxMode } from '../options/settings.js';
import type { Environment } from '../process/child.js';
import { childEnvironment } from '../process/environment.js';
import { openSandbox, type Sandbox } from '../process/sandbox.js';
import { CLIS } from './known.js';

const clis = Object.values(CLIS);

export const MODEL_SECRETS = [...new Set(clis.flatMap(({ secrets }) => secrets))];
export const MODEL_INPUTS = [...new Set(clis.flatMap(({ inputs }) => inputs))];

export function variableOfInput(input: string): string {
  return input.toUpperCase().replaceAll('-', '_');
}

/** What gates, commands, services and `setup` may see: all that an agent may, but for the model keys. */
export function projectEnvironment(env: Environment, withheld: readonly string[]): Environment {
  return childEnvironment(env, withheld, MODEL_SECRETS);
}

/** A sandbox in which each agent CLI can keep its state, and no child can change the CLI's settings. */
export function openAgentSandbox(mode: SandboxMode, env: Environment): Promise<Sandbox | undefined> {
  return openSandbox(mode, env, {
    folders: clis.flatMap(({ homeVariables }) => homeVariables.flatMap((name) => env[name] ?? [])),
    settingsFiles: clis.flatMap(({ settingsFiles }) => settingsFiles),
  });
}
