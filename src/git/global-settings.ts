import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../process/child.js';
import { formatEntries } from './configuration.js';
import { removeTree } from './stale-files.js';

/** Writes a file for `GIT_CONFIG_GLOBAL` that stands for the user's own, so that `git config --global` changes only it. */
export function writeGlobalStandIn(
  file: string,
  { HOME = '/', XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }: Environment,
): void {
  const usual = [join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', 'config'), join(HOME, '.gitconfig')];
  removeTree(file);
  writeFileSync(
    file,
    formatEntries((GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual).map((path) => ['include.path', path])),
  );
}
