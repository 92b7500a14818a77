import { posix } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { ABOUT_CHECKS } from './file-kinds.js';

/** Takes the code from one version of a file and the checks from another. Gives `code` itself when that changes nothing. */
export type Mixer = (code: string, checks: string) => string;

type Table = Record<string, unknown>;

const PACKAGE_KEYS = ['jest', 'mocha', 'ava', 'vitest', 'c8', 'nyc', 'eslintConfig'];
const PYTHON_TOOLS = ['pytest', 'coverage', 'tox', 'mypy', 'ruff', 'pyright'];
/** By convention a Rust file ends with its tests. */
const RUST_TESTS = /^#\[cfg\(test\)\]\s*(pub )?mod \w+ \{[^]*/m;

/** For the files that hold both code and checks. */
export function mixerFor(path: string): Mixer | undefined {
  const name = posix.basename(path);
  if (name === 'package.json') return mixerOfTables(JSON.parse, (table) => JSON.stringify(table, null, 2), mixPackage);
  if (name === 'pyproject.toml') return mixerOfTables(parse, stringify, mixPyproject);
  if (/^([Mm]akefile|justfile)$/.test(name)) return mixRecipes;
  return name.endsWith('.rs') ? mixRust : undefined;
}

function mixerOfTables(
  read: (text: string) => unknown,
  write: (table: Table) => string,
  mix: (code: Table, checks: Table) => Table,
): Mixer {
  return (code, checks) => {
    try {
      const before = read(code) as Table;
      const after = mix(before, read(checks) as Table);
      return write(after) === write(before) ? code : write(after);
    } catch {
      // A file that does not parse fails the gate by itself.
      return code;
    }
  };
}

/** A script that only one side has stays, since the other side's code or checks may call it. */
function mixPackage(code: Table, checks: Table): Table {
  const scripts = Object.entries((checks.scripts ?? {}) as Table).filter(([name]) => ABOUT_CHECKS.test(name));
  const mixed = withKeys(code, checks, PACKAGE_KEYS);
  return scripts.length === 0
    ? mixed
    : { ...mixed, scripts: { ...(code.scripts as Table), ...Object.fromEntries(scripts) } };
}

function mixPyproject(code: Table, checks: Table): Table {
  const tool = withKeys((code.tool ?? {}) as Table, (checks.tool ?? {}) as Table, PYTHON_TOOLS);
  return code.tool === undefined && Object.keys(tool).length === 0 ? code : { ...code, tool };
}

function withKeys(table: Table, source: Table, keys: readonly string[]): Table {
  const entries = Object.entries({ ...table, ...Object.fromEntries(keys.map((key) => [key, source[key]])) });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The recipes of the targets that are named for a check. */
function mixRecipes(code: string, checks: string): string {
  const recipe = /^([\w.-]+) *:(?!=).*(\n[ \t].*)*/gm;
  const theirs = new Map([...checks.matchAll(recipe)].map(([text, target]) => [target, text]));
  return code.replace(recipe, (text, target: string) => (ABOUT_CHECKS.test(target) && theirs.get(target)) || text);
}

function mixRust(code: string, checks: string): string {
  const [ours, theirs] = [code, checks].map((text) => RUST_TESTS.exec(text)?.[0] ?? '');
  return ours === theirs ? code : `${code.replace(RUST_TESTS, '').trimEnd()}\n\n${theirs}`.trimEnd();
}
