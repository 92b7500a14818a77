import type { Environment } from './child.js';
import { Redactor, secretsIn } from './redactor.js';

/** The files through which a step talks to the runner, and so to every later step. */
export const RUNNER_FILES = [
  'GITHUB_ENV',
  'GITHUB_PATH',
  'GITHUB_OUTPUT',
  'GITHUB_STATE',
  'GITHUB_STEP_SUMMARY',
  'GITHUB_ARTIFACTS',
  'GITHUB_ARTIFACTS_LIST',
  'GITHUB_EVENT_PATH',
];

const GITHUB_SECRET = /^(ACTIONS_\w+|(GITHUB|GH)_(ENTERPRISE_)?TOKEN)$/;
const ACTION_PRIVATE = /^(INPUT_.*|STATE_.*|GITHUB_ACTION_PATH|RUNNER_TEMP)$/;

/** Git sets these for hooks and aliases. They would point a child's git at the user's checkout instead of its worktree. */
const GIT_LOCATION =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH)$/;

/**
 * What a child may see of `env`. It never gets a GitHub secret, or one of `secretNames`. `withheld` are more secrets:
 * a variable that holds one, under any name and in any form, is dropped.
 */
export function childEnvironment(
  env: Environment,
  withheld: readonly string[],
  secretNames: readonly string[] = [],
): Environment {
  const isSecret = (name: string): boolean => GITHUB_SECRET.test(name) || secretNames.includes(name);
  const isPrivate = (name: string): boolean =>
    isSecret(name) || ACTION_PRIVATE.test(name) || GIT_LOCATION.test(name) || RUNNER_FILES.includes(name);

  const variables = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const secrets = [...withheld, ...secretsIn(Object.fromEntries(variables.filter(([name]) => isSecret(name))))];
  const redactor = new Redactor(secrets);
  const holdsSecret = (value: string): boolean => (value !== '' && secrets.includes(value)) || redactor.finds(value);

  const kept = Object.fromEntries(variables.filter(([name, value]) => !isPrivate(name) && !holdsSecret(value)));
  // Git dies when a setting that the count announces is missing.
  if (variables.some(([name]) => /^GIT_CONFIG_(KEY|VALUE)_/.test(name) && !(name in kept))) {
    delete kept.GIT_CONFIG_COUNT;
  }
  return kept;
}
