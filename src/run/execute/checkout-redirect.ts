import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import type { Repository } from '../../git/repository.js';
import { hasFileLike, hasPath } from '../../git/trees.js';
import type { Settings } from '../../options/settings.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Environment } from '../../process/child.js';
import { within } from '../files/lookup.js';

/**
 * Python loads this at its start, after the `.pth` files and finders of editable installs, which name the checkout.
 * It then hands over to any module of the same name that it has hidden.
 */
const SITE_CUSTOMIZE = `import os, sys

_checkout, _worktree = os.environ.get("GANTRY_CHECKOUT", "?"), os.environ.get("GANTRY_WORKTREE")
_here = os.path.dirname(os.path.abspath(__file__))
_kept = os.environ.get("PYTHONPATH", "").split(os.pathsep)

def _moved(path):
    real = os.path.realpath(path) + "/"
    installed = "-packages/" in real or real.startswith((os.path.realpath(sys.prefix) + "/", os.path.realpath(sys.base_prefix) + "/"))
    if not os.path.isabs(path) or path in _kept or installed or not real.startswith(_checkout + "/"):
        return path
    return os.path.normpath(_worktree + real[len(_checkout):])

sys.path[:] = [_moved(path) for path in sys.path if os.path.abspath(path) != _here]
for _name, _module in list(sys.modules.items()):
    if _name.startswith("__editable__"):
        _mapping = getattr(_module, "MAPPING", {})
        _mapping.update({name: _moved(path) for name, path in _mapping.items()})

_ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = _ours
`;

/** They say where the user stood, and nothing is loaded from there. */
const PLACES = ['PWD', 'OLDPWD', 'INIT_CWD', 'HOME', 'GITHUB_WORKSPACE', '_'];

export type Redirect = (worktree: string) => Environment;

/**
 * The variables that make a child in a worktree load the project's code from there, where the user's environment
 * would have it load the checkout's. What is not committed, such as a virtual environment, is still the checkout's.
 */
export async function checkoutRedirect(repository: Repository, base: string, env: Environment): Promise<Redirect> {
  const { root } = repository;
  const inCheckout = (entry: string): string | undefined =>
    isAbsolute(entry) && existsSync(entry) ? within(root, realpathSync(entry)) : undefined;
  const lists = Object.entries(env)
    .filter(([name]) => !PLACES.includes(name))
    .map(([name, value = '']) => [name, value.split(delimiter)] as const);

  const committed = new Map<string, string>();
  for (const entry of new Set(lists.flatMap(([, entries]) => entries))) {
    const path = inCheckout(entry);
    if (path !== undefined && (await hasPath(repository, base, path))) committed.set(entry, path);
  }

  const python = (await hasFileLike(repository, base, /\.py$|^pyproject\.toml$/))
    ? repository.scratch('python')
    : undefined;
  if (python) writeText(join(python, 'sitecustomize.py'), SITE_CUSTOMIZE);

  return (worktree) => {
    if (worktree === root) return {};
    const moved = (entry: string): string => (committed.has(entry) ? join(worktree, committed.get(entry)!) : entry);
    const changed = lists.filter(([, entries]) => entries.some((entry) => committed.has(entry)));
    const variables = Object.fromEntries(changed.map(([name, entries]) => [name, entries.map(moved).join(delimiter)]));
    if (!python) return variables;

    const PYTHONPATH = [python, variables.PYTHONPATH ?? env.PYTHONPATH].filter(Boolean).join(delimiter);
    return { ...variables, PYTHONPATH, GANTRY_CHECKOUT: root, GANTRY_WORKTREE: worktree };
  };
}

/** No variable can help a gate that goes to the checkout by its full path. */
export function insistOnWorktreeGate({ gate, goalCheck }: Settings, root: string): void {
  const goesThere = (command: string): boolean =>
    [...command.matchAll(/(?:\bcd|\bpushd|\s-C|--prefix|--cwd|--dir)[\s=]+["']?(\/[^\s"';&|]*)/g)].some(
      ([, path]) => within(root, path!) !== undefined,
    );
  const culprit = [gate, goalCheck].find((command) => command !== undefined && goesThere(command));
  if (culprit === undefined) return;
  throw new Refusal(
    `The gate "${culprit}" would test your checkout, and the work is in a worktree. It starts at the project's root, so give it relative paths.`,
  );
}
