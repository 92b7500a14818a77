import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { privateFolder } from './private-folder.js';

/** Absolute paths. The more specific path wins, and one that does not exist when the child starts is passed over. */
export interface Access {
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  readonly hidden: readonly string[];
}

type Mode = keyof Access;

/** What any child on this machine may reach. */
export interface MachineAccess extends Access {
  /** The sockets of container engines. */
  readonly containers: readonly string[];
  /** Folders that are writable, but in which a new name could be one that the user's own shell or tools obey. */
  readonly homeFolders: readonly string[];
  /** Folders that installers put programs in. */
  readonly installFolders: readonly string[];
}

/** What one child may do beyond the usual. */
export interface Allowance {
  /** Takes what children add to the home and install folders. They see it there, and nothing outside the sandbox does. */
  readonly privateFiles?: string;
  readonly installs?: boolean;
  readonly containers?: boolean;
}

/** Bubblewrap's arguments for what a step may reach, laid over what any child on this machine may. */
export function mountArguments(machine: MachineAccess, step: Access, allowance: Allowance): string[] {
  const own = existing(step.writable);
  // A `PATH` folder inside the worktree, such as `node_modules/.bin`, is the project's to write.
  const guarded = existing(machine.readOnly).filter((path) => !own.some((folder) => path.startsWith(`${folder}/`)));

  // For one and the same path, the later line wins.
  const modes = new Map<string, Mode>();
  const assign = (mode: Mode, paths: string[]): void => paths.forEach((path) => modes.set(path, mode));
  assign('readOnly', guarded);
  assign('writable', existing(machine.writable));
  assign('hidden', existing([...machine.hidden, ...(allowance.containers ? [] : machine.containers)]));
  assign('writable', own);
  assign('readOnly', existing(step.readOnly));
  assign('hidden', existing(step.hidden));
  modes.delete('/');

  const isOwn = (path: string): boolean => own.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const sources = new Map<string, string>();
  const cover = (folders: readonly string[], mode: Mode, modeOfEntries: Mode): void => {
    for (const folder of existing(folders).filter((each) => !isOwn(each))) {
      const { source, entries } = privateFolder(allowance.privateFiles!, folder);
      sources.set(folder, source);
      modes.set(folder, mode);
      assign(
        modeOfEntries,
        entries.filter((entry) => !modes.has(entry)),
      );
    }
  };
  if (allowance.privateFiles !== undefined) {
    cover(machine.installFolders, allowance.installs ? 'writable' : 'readOnly', 'readOnly');
    cover(machine.homeFolders, 'writable', 'writable');
  }

  // A folder above a mount can be renamed, and another put in its place, unless it is a mount itself.
  const pinned = [...modes.keys()].flatMap(foldersAbove).filter((folder) => modeAt(folder, modes) === 'writable');
  assign('writable', pinned);

  const mounts = [...modes].sort(([a], [b]) => a.length - b.length);
  return mounts.flatMap(([path, mode]) => mount(sources.get(path) ?? path, path, mode));
}

/** Links are resolved, since a mount lands on a link's target. */
export function existing(paths: readonly string[]): string[] {
  return paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
}

function mount(source: string, path: string, mode: Mode): string[] {
  switch (mode) {
    case 'writable':
      return ['--bind-try', source, path];
    case 'readOnly':
      return ['--ro-bind-try', source, path];
    case 'hidden':
      return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  }
}

function modeAt(path: string, modes: ReadonlyMap<string, Mode>): Mode {
  return modes.get(path) ?? (path === '/' ? 'readOnly' : modeAt(dirname(path), modes));
}

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === '/' ? [] : [parent, ...foldersAbove(parent)];
}
