import { join, posix } from 'node:path';
import { statsOf } from '../../git/file-stats.js';
import { scriptsRunBy } from '../../pattern/scripts.js';
import { readEnds } from '../files/read-ends.js';

/** Manifests, lock files, and what pins a toolchain. */
const USUAL_INPUT =
  /(^|\/)(package\.json|[\w-]*(lock|shrinkwrap)\.(json|ya?ml)|pnpm-workspace\.yaml|[^/]+\.(lockb?|gemspec|[cf]sproj|cabal|gradle(\.kts)?)|(requirements|constraints)[^/]*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|Cargo\.toml|go\.(mod|sum|work)|Gemfile|composer\.json|pom\.xml|mix\.exs|pubspec\.yaml|Package\.(swift|resolved)|[Mm]akefile|justfile|\.(gitmodules|npmrc|nvmrc|tool-versions))$|(^|\/)(requirements|patches)\//;
const SCRIPT_BYTES = 64 * 1024;

/** Whether `setup` may install from a file: it is of a usual kind, or the command, or a script that it runs, names it. */
export function setupInputTest(setup: string, worktree: string): (path: string) => boolean {
  const scripts = [...scriptsRunBy(setup), 'Makefile'].map((path) => join(worktree, path));
  const texts = scripts.filter((file) => statsOf(file)?.isFile()).map((file) => readEnds(file, SCRIPT_BYTES));
  const named = new Set([setup, ...texts].flatMap((text) => text.match(/[^\s/'"`;&|<>()=:]+/g) ?? []));
  return (path) => USUAL_INPUT.test(path) || named.has(posix.basename(path));
}
