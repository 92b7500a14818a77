import { expect, test } from '@jest/globals';
import { projectEnvironment } from '../../src/agent/environment.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';
import { childEnvironment } from '../../src/process/environment.js';

const TOKEN = 'ghs_0123456789abcdef';
const ORDINARY = {
  PATH: '/usr/bin',
  CI: 'true',
  GITHUB_REPOSITORY: 'acme/app',
  RUNNER_TRACKING_ID: 'github_1234',
  NPM_TOKEN: 'npm_0123456789abcdef',
  GIT_AUTHOR_NAME: 'Tester',
  EMPTY: '',
};

const forProject = (env, withheld) => projectEnvironment(env, withheld, DEFAULT_SETTINGS);

test.each([
  ['agent', childEnvironment],
  ['project', forProject],
])('the %s gets nothing of GitHub or the runner, under any name', (_audience, environmentOf) => {
  const env = {
    ...ORDINARY,
    'INPUT_APP-PRIVATE-KEY': 'private',
    STATE_run: 'plan',
    GITHUB_TOKEN: 'ghp_fedcba9876543210',
    GH_TOKEN: 'short',
    ACTIONS_RUNTIME_TOKEN: 'runtime.0123456789',
    ACTIONS_ID_TOKEN_REQUEST_URL: 'http://127.0.0.1/oidc',
    GITHUB_ENV: '/runner/env',
    GITHUB_PATH: '/runner/path',
    GITHUB_OUTPUT: '/runner/output',
    GITHUB_STATE: '/runner/state',
    GITHUB_STEP_SUMMARY: '/runner/summary',
    GITHUB_EVENT_PATH: '/runner/event.json',
    RUNNER_TEMP: '/runner',
    GIT_DIR: '/checkout/.git',
    GIT_INDEX_FILE: '/checkout/.git/index',
    REMOTE: `https://x-access-token:${TOKEN}@example.invalid`,
    COPY_OF_RUNTIME: 'runtime.0123456789',
    COPY_OF_PAT: 'ghp_fedcba9876543210',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_VALUE_0: `basic ${Buffer.from(`x-access-token:${TOKEN}`).toString('base64')}`,
  };

  expect(environmentOf(env, [TOKEN, ''])).toEqual(ORDINARY);
});

test('model keys reach agents only', () => {
  const env = {
    ...ORDINARY,
    ANTHROPIC_API_KEY: 'sk-ant-0123456789',
    CLAUDE_CODE_OAUTH_TOKEN: 'oauth',
    OPENAI_API_KEY: 'sk-0123456789abc',
    COPY: 'Bearer sk-ant-0123456789',
  };

  expect(childEnvironment(env, [])).toEqual(env);
  expect(forProject(env, [])).toEqual(ORDINARY);
});
