import { createHash } from 'node:crypto';
import type { Environment } from '../../process/child.js';

/** What the runner, the shell or Gantry set anew for each step. */
const AMBIENT = /^((GITHUB|RUNNER|GANTRY|INPUT|ACTIONS)_.*|PATH|PWD|OLDPWD|SHLVL|_)$/;

/** Enough to tell later whether a variable has changed, and not what it held. */
export function variableDigests(env: Environment): string[] {
  return ownVariables(env).map(digestOf);
}

/** The values that this step has and the earlier one had not. A name does not say which of them are secrets. */
export function valuesAddedSince(earlier: readonly string[], env: Environment): string[] {
  return ownVariables(env)
    .filter((variable) => !earlier.includes(digestOf(variable)))
    .map(([, value = '']) => value);
}

function ownVariables(env: Environment): [string, string | undefined][] {
  return Object.entries(env).filter(([name]) => !AMBIENT.test(name));
}

function digestOf([name, value]: [string, string | undefined]): string {
  return createHash('sha256').update(`${name}=${value}`).digest('hex');
}
