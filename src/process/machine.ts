import { existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { Environment } from './child.js';
import { RUNNER_FILES } from './environment.js';
import { searchPath } from './locate.js';
import { existing, type MachineAccess } from './mounts.js';

/** What git, npm, ssh and the like obey, in the home folder. */
const TOOL_FILES = ['.gitconfig', '.npmrc', '.cargo/config.toml', '.cargo/env'];
const TOOL_FOLDERS = ['.config/git', '.config/gh', '.config/gantry', '.config/systemd', '.docker', '.ssh'];
const SHELL_FILES = ['.profile', '.bash_profile', '.bash_login', '.bashrc', '.zshenv', '.zprofile', '.zshrc'];

/** Where `pip install --user`, `cargo install` and `go install` write. */
const INSTALL_FOLDERS = ['.local/bin', '.local/lib', '.cargo/bin', 'go/bin'];
/** On a runner these are made beforehand, so that a cache step finds what children put in them. */
const CACHE_FOLDERS = ['.cache', '.npm', '.m2', '.gradle', '.yarn', '.cargo', 'go', '.local/share'];

/** Daemons that would run a command, or sign, on a child's behalf. A read-only mount does not close a socket. */
const SYSTEM_SOCKETS = [
  '/run/dbus',
  '/run/systemd/private',
  '/run/snapd.socket',
  '/var/snap/lxd/common/lxd/unix.socket',
];
const USER_SOCKETS = ['bus', 'systemd', 'gnupg'];
const CONTAINER_SOCKETS = ['/run/docker.sock', '/var/run/docker.sock', '/run/docker', '/run/containerd', '/run/podman'];

/** What the programs in the sandbox need beyond the usual. */
export interface ToolFiles {
  /** Where they keep their state. */
  readonly folders: readonly string[];
  /** What they obey, relative to the home folder. */
  readonly settingsFiles: readonly string[];
}

/**
 * What every child may reach. The home and temporary folders are writable, for caches and the agent's own state,
 * except for whatever in them would run, or be obeyed, outside the sandbox later on.
 */
export function machineAccess(env: Environment, tools: ToolFiles = { folders: [], settingsFiles: [] }): MachineAccess {
  const inHome = (names: string[]): string[] => within(env.HOME, names);
  const caches = absolute(Object.keys(env).map((name) => (name.endsWith('_CACHE_DIR') ? env[name] : undefined)));
  const runnerFiles = absolute(RUNNER_FILES.map((name) => env[name]));

  // A child that makes the missing parent makes it among the private files.
  const isInRealFolder = (path: string): boolean => dirname(path) !== env.HOME && existsSync(dirname(path));
  const installFolders = [
    ...inHome(INSTALL_FOLDERS),
    ...searchPath(env).filter((folder) => folder.startsWith(`${env.HOME}/`)),
  ];
  const settingsFiles = inHome([...tools.settingsFiles]);
  if (env.GITHUB_ACTIONS) reserve([...inHome(CACHE_FOLDERS), ...caches, ...installFolders], []);
  reserve(installFolders.filter(isInRealFolder), settingsFiles.filter(isInRealFolder));

  return {
    writable: existing(absolute([env.HOME, '/tmp', env.TMPDIR, ...tools.folders, ...caches])),
    readOnly: existing([
      ...inHome([...TOOL_FILES, ...TOOL_FOLDERS, ...SHELL_FILES]),
      ...settingsFiles,
      ...searchPath(env),
      ...ownCode(),
      ...absolute([env.RUNNER_TEMP, env.RUNNER_TOOL_CACHE, env.RUNNER_WORKSPACE && dirname(env.RUNNER_WORKSPACE)]),
      ...runnerFiles.map((file) => dirname(file)),
    ]),
    hidden: existing([
      ...SYSTEM_SOCKETS,
      ...within(env.XDG_RUNTIME_DIR, USER_SOCKETS),
      ...absolute([env.SSH_AUTH_SOCK, env.TMUX?.split(',')[0]]),
      ...runnerFiles,
      ...checkoutCredentials(env.RUNNER_TEMP),
      ...within(runnerRoot(), ['.credentials', '.credentials_rsaparams']),
    ]),
    containers: [
      ...CONTAINER_SOCKETS,
      ...within(env.XDG_RUNTIME_DIR, ['docker.sock', 'podman']),
      ...inHome(['.docker/run', '.docker/desktop']),
      ...absolute([env.DOCKER_HOST?.replace(/^unix:\/\//, '')]),
    ],
    homeFolders: inHome(['.', '.config']).filter((folder) => folder !== '/'),
    installFolders: [...new Set([...installFolders, ...userSitePackages(env.HOME)])],
  };
}

/** Only what exists can be guarded, so what is missing is made, empty. */
function reserve(folders: string[], files: string[]): void {
  try {
    for (const folder of folders) mkdirSync(folder, { recursive: true });
    for (const file of files.filter((each) => !existsSync(each)))
      writeFileSync(file, file.endsWith('.json') ? '{}\n' : '');
  } catch {
    // What Gantry may not create, its children may not either.
  }
}

function userSitePackages(home: string | undefined): string[] {
  const lib = existing(within(home, ['.local/lib']));
  return lib.flatMap((folder) => readdirSync(folder).map((python) => join(folder, python, 'site-packages')));
}

/** Gantry's package, whose entry is `dist/NAME/index.js`, the Node that runs it, and the runner that started it. */
function ownCode(): string[] {
  const entry = process.argv[1] && existsSync(process.argv[1]) ? realpathSync(process.argv[1]) : '';
  const gantry = /^(.+)\/dist\/[^/]+\/index\.js$/.exec(entry)?.[1];
  return absolute([gantry, dirname(process.execPath), runnerRoot()]);
}

/** A runner starts actions with the Node in its own `externals` folder. */
function runnerRoot(): string | undefined {
  return /^(.+)\/externals\/node[^/]*\/bin\/node$/.exec(process.execPath)?.[1];
}

function checkoutCredentials(runnerTemp: string | undefined): string[] {
  if (!runnerTemp || !existsSync(runnerTemp)) return [];
  const names = readdirSync(runnerTemp).filter((name) => name.startsWith('git-credentials-'));
  return within(runnerTemp, names);
}

function within(folder: string | undefined, names: string[]): string[] {
  return folder ? names.map((name) => join(folder, name)) : [];
}

function absolute(paths: (string | undefined)[]): string[] {
  return paths.filter((path): path is string => path !== undefined && isAbsolute(path));
}
