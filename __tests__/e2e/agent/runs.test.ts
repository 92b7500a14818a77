import { expect, test } from '@jest/globals';
import { cliPath, Project } from '../../support/project.js';
import { BREAKABLE_GATE, willing } from '../../support/scripted-agent.js';
import { Model, MODELS, playing } from '../support/model.js';
import { install } from '../support/tools.js';

async function prepare(agent, files) {
  const project = new Project({ 'plan.md': '# Greet\n\nSay hello.\n', 'test.sh': BREAKABLE_GATE, ...files });
  install(project, agent, 'bwrap');
  const model = await Model.serve(project);

  async function gantry(...args) {
    const command = [cliPath, ...args, '--agent', agent, '--model', MODELS[agent], '--json'];
    const { code, stdout, stderr } = await project.spawn(process.execPath, command, { env: model.env(agent) }).done;
    return { code, stderr, ...(stdout && JSON.parse(stdout)) };
  }
  return { project, model, gantry };
}

test.each([
  ['claude', '--sandbox required'],
  ['codex', '--sandbox off'],
  // It takes seconds to start, so it gets the pattern with the fewest sessions.
  ['opencode', '--sandbox required --pattern task --no-decorate'],
])('%s builds a plan and repairs a red gate, with %s', async (agent, options) => {
  const { project, gantry } = await prepare(agent);
  project.agent(
    willing({
      'prompt:write-sprints': "brief sprints 01-hello.md 'Write hello'",
      'prompt:execute': 'echo hello > hello.txt; touch broken',
      'prompt:troubleshoot': 'rm broken',
    }),
  );

  const run = await gantry('plan.md', '--gate', './test.sh', ...options.split(' '));

  expect(run).toMatchObject({ code: 0, status: 'complete', sessions: project.sessions().length });
  expect(run.cost_usd).toBeGreaterThan(0);
  expect(run.stderr).toContain(agent);
  expect(project.files('main')).toEqual(['hello.txt', 'plan.md', 'test.sh']);
  const gates = project.ledger(run.run).filter(({ judged }) => judged);
  expect(gates.filter(({ outcome }) => outcome === 'failed')).toHaveLength(1);
  expect(project.git('log', '--format=%s', 'main').includes('Do the scripted work')).toBe(
    !options.includes('--no-decorate'),
  );
});

test('a dead key pauses the run with no repair session, and a good one continues', async () => {
  const { project, model, gantry } = await prepare('claude');
  project.agent(willing());
  model.script = () => ({ fail: { status: 401, type: 'authentication_error', message: 'invalid x-api-key' } });

  const paused = await gantry('--pattern', 'task', 'plan.md', '--gate', './test.sh');
  expect(paused).toMatchObject({ code: 3, pause: { reason: 'provider', note: expect.stringContaining('no key') } });

  model.script = playing(project);
  expect(await gantry('resume')).toMatchObject({ code: 0, status: 'complete' });
  expect(project.sessions()).toEqual(['execute task', 'review task']);
});

test('one agent builds and another reviews, once the doctor has seen both', async () => {
  const config = `agent = "claude"\n\n[stages.review]\nagent = "codex"\nmodel = "${MODELS.codex}"\n`;
  const { project, model, gantry } = await prepare('claude', { '.gantry/config.toml': config });
  install(project, 'codex');
  Object.assign(project.env, model.env('claude'), model.env('codex'));
  project.agent(willing());

  expect(await project.cli('doctor', '--gate', './test.sh')).toMatchObject({
    code: 0,
    text: expect.stringMatching(/claude[^]*codex/),
  });
  expect(model.turns).toEqual([]);

  expect(await gantry('--pattern', 'task', 'plan.md', '--gate', './test.sh')).toMatchObject({ code: 0 });
  const sessions = model.turns.filter(({ oneShot, toolResult }) => !oneShot && toolResult === undefined);
  expect(sessions.map((turn) => turn.model)).toEqual([MODELS.claude, MODELS.codex]);
});

const step = (name, more = '') => `
[[patterns.talk.steps]]
name = "${name}"
type = "agent"
prompt = "${name}"
${more}`;

test.each(['claude', 'codex', 'opencode'])('steps fork and continue a conversation of %s', async (agent) => {
  const { model, gantry } = await prepare(agent, {
    'talk.toml': `[header]
pattern_language_compatibility = "3"
entry = "talk"
${step('study')}${step('aside', 'fork = "study"')}${step('sequel', 'continue = "study"')}`,
    '.gantry/agent-prompts/study.md': 'Remember the walrus.',
    '.gantry/agent-prompts/aside.md': 'Think of a heron.',
    '.gantry/agent-prompts/sequel.md': 'Think of an otter.',
  });
  model.script = () => ({ say: 'Noted.' });

  expect(await gantry('--pattern', 'talk.toml', '--no-decorate')).toMatchObject({ code: 0, sessions: 3 });

  const remembered = model.turns.map(({ history }) => history.match(/walrus|heron|otter/g));
  expect(remembered).toEqual([['walrus'], ['walrus', 'heron'], ['walrus', 'otter']]);
});
