import { execa } from 'execa';
import type { AgentName } from '../options/values.js';
import type { Environment } from '../process/child.js';
import { childEnvironment } from '../process/environment.js';
import { locate } from '../process/locate.js';
import { CLIS, installCommand } from './known.js';

export interface AgentCheck {
  /** Absent when it is not installed, or does not start. */
  readonly version?: string;
  /** The variable that holds its key, or `login`. Whether the provider accepts it is not tried. */
  readonly credential?: string;
  /** What keeps it from working, and the fix. */
  readonly problem?: string;
}

/** Looks at an agent CLI without spending a session. */
export async function checkAgent(name: AgentName, env: Environment): Promise<AgentCheck> {
  const program = locate(name, env);
  if (!program) return { problem: `${name} is not installed. Install it: ${installCommand(name)}` };

  const options = { env: childEnvironment(env, []), extendEnv: false, stdin: 'ignore' } as const;
  const ask = execa({ ...options, all: true, reject: false, timeout: 60_000 });

  const answer = await ask(program, ['--version']);
  const version = answer.failed ? undefined : /\d+\.\d+\.\S+/.exec(answer.stdout)?.[0];
  if (!version) {
    const said = answer.all.split('\n')[0] || (answer.shortMessage ?? 'it gave no version');
    return { problem: `${program} does not start: ${said}\nInstall it again, letting its install script run.` };
  }

  const key = keyOf(name, env);
  if (key) return { version, credential: key };

  const { login, keys } = CLIS[name];
  if (login.signedIn.test((await ask(program, login.status)).all)) return { version, credential: 'login' };
  return { version, problem: `${name} has no key and no login. Set ${keys[0]}, or run: ${login.command}` };
}

export function keyOf(name: AgentName, env: Environment): string | undefined {
  return CLIS[name].keys.find((key) => env[key]?.trim());
}
