import { execa } from 'execa';
import type { SandboxMode } from '../options/settings.js';
import { Refusal } from '../pattern/refusal.js';
import type { ChildRequest, Environment } from './child.js';
import { locate } from './locate.js';
import { machineAccess, type ToolFiles } from './machine.js';
import { type Access, type Allowance, mountArguments } from './mounts.js';

/**
 * Confines children with bubblewrap. Each sees only its own processes, cannot gain privileges or reach a container
 * engine, and writes only to `Access.writable`, the home folder and the temporary folder.
 *
 * Every child has a sandbox of its own, but all share the machine's network and those folders. So a gate reaches a
 * `service` through a port on loopback, or through a socket file in the worktree or the temporary folder. It cannot
 * see or signal the service's process, so a pid file is of no use.
 */
export interface Sandbox {
  wrap(child: Pick<ChildRequest, 'command' | 'args' | 'cwd'>, access: Access): { command: string; args: string[] };
  allowing(allowance: Allowance): Sandbox;
}

/** `env` is Gantry's own whole environment, which says where the runner's files are. */
export async function openSandbox(
  mode: SandboxMode,
  env: Environment,
  tools?: ToolFiles,
): Promise<Sandbox | undefined> {
  if (mode === 'off') return undefined;

  const bubblewrap = await findBubblewrap(env);
  if ('problem' in bubblewrap) {
    if (mode === 'auto') return undefined;
    throw new Refusal(`The sandbox is required, but ${bubblewrap.problem}\nTo run without it, set sandbox to "auto".`);
  }

  const machine = machineAccess(env, tools);
  const allowing = (allowance: Allowance): Sandbox => ({
    allowing,
    wrap: ({ command, args, cwd }, access) => ({
      command: bubblewrap.path,
      args: [...isolation(), ...mountArguments(machine, access, allowance), '--chdir', cwd, '--', command, ...args],
    }),
  });
  return allowing({});
}

/** Why there can be no sandbox on this machine, if there cannot. */
export async function sandboxProblem(env: Environment): Promise<string | undefined> {
  const bubblewrap = await findBubblewrap(env);
  return 'problem' in bubblewrap ? bubblewrap.problem : undefined;
}

async function findBubblewrap(env: Environment): Promise<{ path: string } | { problem: string }> {
  if (process.platform !== 'linux') return { problem: 'it needs bubblewrap, which runs only on Linux.' };

  const path = locate('bwrap', env);
  if (!path) return { problem: 'bubblewrap is not installed. Install it: sudo apt-get install -y bubblewrap' };

  const probe = await execa(path, [...isolation(), 'true'], {
    env: { PATH: env.PATH },
    extendEnv: false,
    reject: false,
    timeout: 30_000,
  });
  if (!probe.failed) return { path };
  return {
    problem:
      `bubblewrap cannot start here: ${probe.stderr || probe.shortMessage}\n` +
      'On Ubuntu 24.04 and later, allow it: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n' +
      'A container must be allowed to create namespaces.',
  };
}

function isolation(): string[] {
  // Root keeps its way with other users' files, as a container job's workspace needs. No mount yields to that.
  const rootKeeps = process.getuid?.() === 0 ? ['CAP_DAC_OVERRIDE', 'CAP_FOWNER', 'CAP_CHOWN'] : [];
  return [
    ...['--unshare-pid', '--unshare-ipc', '--die-with-parent'],
    ...['--cap-drop', 'ALL', ...rootKeeps.flatMap((capability) => ['--cap-add', capability])],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys'],
  ];
}
