import { describe, expect, test } from '@jest/globals';
import { chooseAgents } from '../../src/agent/choose.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';
import { Project } from '../support/project.js';

function choices(installed, settings, env = {}) {
  const project = new Project();
  project.write(Object.fromEntries(installed.map((name) => [`agents/${name}`, '#!/bin/sh\n'])), project.root);
  const choose = chooseAgents({ ...DEFAULT_SETTINGS, ...settings }, { PATH: `${project.root}/agents`, ...env });
  return ['execute', 'review', 'decoration'].map(choose).map(({ agent, model }) => `${agent.name} ${model ?? '-'}`);
}

describe('the agents for execute, review and decoration', () => {
  const all = ['claude', 'codex', 'opencode'];

  test.each([
    [all, {}, {}, ['claude -', 'claude -', 'claude haiku']],
    [['opencode', 'codex'], {}, {}, ['codex -', 'codex -', 'codex gpt-6-luna']],
    [all, {}, { GANTRY_AGENT: 'codex', GANTRY_COMMIT_MODEL: 'tiny' }, ['codex -', 'codex -', 'codex tiny']],
    [all, { model: 'opus', stages: { review: { agent: 'codex' } } }, {}, ['claude opus', 'codex -', 'claude haiku']],
    [all, { stages: { review: { model: 'a' }, decoration: { model: 'b' } } }, {}, ['claude -', 'claude a', 'claude b']],
    [[], { agentCommand: 'cat', agent: 'claude', model: 'm' }, {}, ['command m', 'command m', 'command -']],
    [
      all,
      { agent: 'opencode', model: 'local/m' },
      { ANTHROPIC_API_KEY: 'key' },
      ['opencode local/m', 'opencode local/m', 'opencode local/m'],
    ],
  ])('with %j installed, %j and %j', (installed, settings, env, expected) => {
    expect(choices(installed, settings, env)).toEqual(expected);
  });
});

test('with no agent, the refusal says how to get one', () => {
  expect(() => choices([], {})).toThrow(/--agent-command[^]*npm install --global @anthropic-ai\/claude-code/);
});

test("a later stage's missing agent is refused at the start", () => {
  expect(() => choices(['claude'], { stages: { merge: { agent: 'codex' } } })).toThrow(
    expect.objectContaining({
      name: 'Refusal',
      message: expect.stringContaining('npm install --global @openai/codex'),
    }),
  );
});
