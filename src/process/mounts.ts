import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** Absolute paths. The more specific path wins, and one that does not exist when the child starts is passed over. */
export interface Access {
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  readonly hidden: readonly string[];
}

type Mode = keyof Access;

/** Bubblewrap's arguments for what a step may reach, laid over what any child on this machine may. */
export function mountArguments(machine: Access, step: Access): string[] {
  const own = existing(step.writable);
  // A `PATH` folder inside the worktree, such as `node_modules/.bin`, is the project's to write.
  const guarded = existing(machine.readOnly).filter((path) => !own.some((folder) => path.startsWith(`${folder}/`)));

  // For one and the same path, the later line wins.
  const modes = new Map<string, Mode>();
  const assign = (mode: Mode, paths: string[]): void => paths.forEach((path) => modes.set(path, mode));
  assign('readOnly', guarded);
  assign('writable', existing(machine.writable));
  assign('hidden', existing(machine.hidden));
  assign('writable', own);
  assign('readOnly', existing(step.readOnly));
  assign('hidden', existing(step.hidden));
  modes.delete('/');

  // A folder above a mount can be renamed, and another put in its place, unless it is a mount itself.
  const pinned = [...modes.keys()].flatMap(foldersAbove).filter((folder) => modeAt(folder, modes) === 'writable');
  assign('writable', pinned);

  const mounts = [...modes].sort(([a], [b]) => a.length - b.length);
  return mounts.flatMap(([path, mode]) => mount(path, mode));
}

/** Links are resolved, since a mount lands on a link's target. */
export function existing(paths: readonly string[]): string[] {
  return paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
}

function mount(path: string, mode: Mode): string[] {
  switch (mode) {
    case 'writable':
      return ['--bind', path, path];
    case 'readOnly':
      return ['--ro-bind', path, path];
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
