import { isAbsolute } from 'node:path';
import type { SandboxMode, Settings } from '../options/settings.js';
import type { Environment } from '../process/child.js';
import { childEnvironment } from '../process/environment.js';
import { openSandbox, type Sandbox } from '../process/sandbox.js';
import { cloudCredentials } from './cloud.js';
import { CLIS } from './known.js';

const clis = Object.values(CLIS);

export const MODEL_SECRETS = [...new Set(clis.flatMap(({ secrets }) => secrets))];
export const MODEL_INPUTS = [...new Set(clis.flatMap(({ inputs }) => inputs))];
export const INSTRUCTION_FILES = [...new Set(clis.flatMap(({ instructionFiles }) => instructionFiles))];
export const HOME_SETTINGS = clis.flatMap(({ settingsFiles }) => settingsFiles);

export function variableOfInput(input: string): string {
  return input.toUpperCase().replaceAll('-', '_');
}

/** What gates, commands, services and `setup` may see: all that an agent may, but for the model keys. */
export function projectEnvironment(env: Environment, withheld: readonly string[], settings: Settings): Environment {
  return childEnvironment(env, withheld, agentsOnly(env, settings));
}

/** The files that those keys point to. */
export function modelCredentialFiles(env: Environment, settings: Settings): string[] {
  const shared = settings.gateEnv.map((name) => env[name]);
  const paths = agentsOnly(env, settings).flatMap((name) => env[name] ?? []);
  return paths.filter((path) => isAbsolute(path) && !shared.includes(path));
}

function agentsOnly(env: Environment, settings: Settings): string[] {
  return [...MODEL_SECRETS, ...cloudCredentials(env, settings)].filter((name) => !settings.gateEnv.includes(name));
}

/** A sandbox in which each agent CLI can keep its state, and no child can change the CLI's settings. */
export function openAgentSandbox(mode: SandboxMode, env: Environment): Promise<Sandbox | undefined> {
  return openSandbox(mode, env, {
    folders: clis.flatMap(({ homeVariables }) => homeVariables.flatMap((name) => env[name] ?? [])),
    settingsFiles: HOME_SETTINGS,
  });
}
