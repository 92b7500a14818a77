import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { checkAgent } from '../../../src/agent/check.js';
import { CLIS } from '../../../src/agent/known.js';
import { openSandbox } from '../../../src/process/sandbox.js';
import { runSession } from '../../agent/session.js';
import { Project } from '../../support/project.js';
import { Model, MODEL_KEY, MODELS, running, USAGE } from '../support/model.js';
import { install } from '../support/tools.js';

const TWO_TURNS = { input: 2 * USAGE.input, output: 2 * USAGE.output };
const REQUEST_USD = { claude: 0.0045, codex: 0.008, opencode: 0.0045 };

async function prepare(agent, script, settings = {}) {
  const project = new Project({ 'README.md': 'A project\n' });
  install(project, agent, 'bwrap');
  const model = await Model.serve(project, script);
  Object.assign(project.env, model.env(agent));
  const run = (request) => runSession(project, { agent, model: MODELS[agent], ...settings }, request);
  return { project, model, run };
}

const failing = (status, type, message) => () => ({ fail: { status, type, message } });

describe.each(['claude', 'codex', 'opencode'])('%s', (agent) => {
  test('runs a tool, and reports its reply, usage and cost', async () => {
    const command = 'echo hello > greeting.txt; echo fine > "$GANTRY_OUTPUT_NOTE"';
    const { project, model, run } = await prepare(agent, running(command, 'Wrote it.\nAll is well.'));
    project.env.GANTRY_OUTPUT_NOTE = join(project.log, 'note');
    const prompt = `Write the greeting.\n${'A long plan with "quotes" and $(no shell). '.repeat(5000)}The end.`;

    const result = await run({ prompt });

    expect(result).toMatchObject({ ending: { kind: 'finished' }, reply: 'Wrote it.\nAll is well.', tokens: TWO_TURNS });
    expect(result.costUsd).toBeCloseTo(2 * REQUEST_USD[agent], 6);
    expect(result.activity.slice(-3)).toEqual([`$ ${command}`, 'Wrote it.', 'All is well.']);
    expect(model.turns[0].prompt.includes(prompt)).toBe(true);
    expect(project.lines('note')).toEqual(['fine']);
    expect(project.git('status', '--porcelain')).toBe('?? greeting.txt');
  });

  test('answers a one-shot on its cheap model, with no shell', async () => {
    const { model, run } = await prepare(agent, () => ({ say: 'Add the greeting' }));

    const result = await run({ stage: 'decoration' });

    expect(result).toMatchObject({ ending: { kind: 'finished' }, reply: 'Add the greeting', tokens: USAGE });
    expect(model.turns).toMatchObject([{ oneShot: true, model: expect.stringMatching(/haiku|luna/) }]);
  });

  test('gives up on a bad key at once, and does not repeat the key', async () => {
    const { model, run } = await prepare(agent, failing(401, 'authentication_error', `Bad key: ${MODEL_KEY}`));

    const result = await run();

    expect(result.ending).toEqual({
      kind: 'provider-fault',
      transient: false,
      reason: expect.stringContaining(`${agent} has no key or login that its provider accepts`),
    });
    expect(model.turns.length).toBeLessThan(6);
    expect(JSON.stringify(result)).not.toContain(MODEL_KEY);
  });

  test('names an empty account', async () => {
    const script =
      agent === 'codex'
        ? failing(429, 'insufficient_quota', 'You exceeded your current quota.')
        : failing(400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.');
    const { run } = await prepare(agent, script);

    expect((await run()).ending).toEqual({
      kind: 'provider-fault',
      transient: false,
      reason: expect.stringContaining('has no credit left'),
    });
  });

  test('takes a rate limit for a passing fault, and still counts what was spent before it', async () => {
    const limited = failing(429, 'rate_limit_error', 'Slow down.');
    const { project, run } = await prepare(agent, (turn) =>
      turn.toolResult === undefined ? { run: 'pwd' } : limited(),
    );
    project.env.CLAUDE_CODE_MAX_RETRIES = '1';

    const result = await run();

    expect(result.ending).toEqual({
      kind: 'provider-fault',
      transient: true,
      reason: expect.stringContaining('is rate limited'),
    });
    expect(result.costUsd).toBeCloseTo(REQUEST_USD[agent], 6);
    expect(result.conversation).toEqual(expect.any(String));
  });

  test('is a dead session when its result holds any other error, even with exit 0', async () => {
    const { project, run } = await prepare(agent, (turn) =>
      turn.toolResult === undefined
        ? { run: 'pwd' }
        : failing(400, 'invalid_request_error', 'The request is malformed.')(),
    );
    const wrapper = `#!/bin/sh\n${join(project.bin, agent)} "$@"\nexit 0\n`;
    project.write({ [`wrapped/${agent}`]: wrapper }, project.root);
    project.env.PATH = `${join(project.root, 'wrapped')}:${project.env.PATH}`;

    expect((await run()).ending).toEqual({
      kind: 'dead',
      reason: expect.stringContaining('The request is malformed.'),
    });
  });

  test('stops at its budget without the relay too', async () => {
    const { model, run } = await prepare(agent, () => ({ run: 'sleep 1' }));
    let spent = 0;

    const result = await run({ budget: { leftUsd: () => 0.0089 - spent, report: (usd) => (spent = usd) } });

    expect(result).toMatchObject({
      ending: { kind: 'over-budget' },
      costUsd: expect.closeTo(2 * REQUEST_USD[agent], 6),
    });
    expect(model.turns.length).toBeLessThanOrEqual(3);
  });

  test('forks and continues a conversation, counting each session once', async () => {
    const { model, run } = await prepare(agent, running('pwd'));
    const first = await run({ prompt: 'Remember the walrus.' });
    const goOn = (mode, prompt) => run({ prompt, conversation: { id: first.conversation, mode } });

    const fork = await goOn('fork', 'Think of a heron.');
    expect(model.turns.at(-1).history).toMatch(/walrus[^]*heron/);

    const continued = await goOn('continue', 'Think of an otter.');
    expect(model.turns.at(-1).history).toMatch(/walrus[^]*otter/);
    expect(model.turns.at(-1).history).not.toContain('heron');

    for (const result of [fork, continued]) {
      expect(result).toMatchObject({
        ending: { kind: 'finished' },
        tokens: TWO_TURNS,
        costUsd: expect.closeTo(first.costUsd, 6),
      });
    }
  });

  test.each([
    ['continue', '11111111-1111-4111-8111-111111111111'],
    ['fork', 'ses_d514f9580ffeMgMlcnBbmDeWh0'],
  ])('spends nothing when asked to %s the unknown conversation %s', async (mode, id) => {
    const { model, run } = await prepare(agent, running('pwd'));

    expect((await run({ conversation: { id, mode } })).ending).toEqual({ kind: 'no-conversation' });
    expect(model.turns).toEqual([]);
  });

  test('works on a runner inside the sandbox, where it cannot write to what is read-only', async () => {
    const script = running('touch "$LOG/planted"; echo hello > greeting.txt');
    const { project, run } = await prepare(agent, script, { sandbox: 'required' });
    Object.assign(project.env, { GITHUB_ACTIONS: 'true', LOG: project.log });
    const access = { writable: [project.dir], readOnly: [join(project.dir, '.git'), project.log], hidden: [] };

    const result = await run({ sandbox: await openSandbox('required', project.env), access });

    expect(result.ending).toEqual({ kind: 'finished' });
    expect(readFileSync(join(project.dir, 'greeting.txt'), 'utf8')).toBe('hello\n');
    expect(existsSync(join(project.log, 'planted'))).toBe(false);
  });

  test('takes its shell with it when interrupted', async () => {
    const { project, run } = await prepare(
      agent,
      running('flock "$LOG/lock" sh -c \'touch "$LOG/started"; sleep 600\''),
    );
    project.env.LOG = project.log;
    const controller = new AbortController();

    const session = run({ signal: controller.signal });
    await project.waitFor('started');
    controller.abort();

    expect((await session).ending).toEqual({ kind: 'interrupted' });
    if (agent === 'claude') expect((await session).costUsd).toBeCloseTo(0.0045, 6);
    expect((await project.spawn('flock', ['--nonblock', join(project.log, 'lock'), 'true']).done).code).toBe(0);
  });

  test('is checked for its version and key without a session', async () => {
    const { project, model } = await prepare(agent, running('pwd'));
    const { version } = CLIS[agent].npm;
    const { ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENCODE_CONFIG_CONTENT, ...keyless } = project.env;

    expect(await checkAgent(agent, project.env)).toEqual({ version, credential: expect.stringMatching(/_API_KEY$/) });
    expect(await checkAgent(agent, keyless)).toEqual({
      version,
      problem: expect.stringContaining('no key and no login'),
    });
    expect(model.turns).toEqual([]);
  });
});

test.each([
  ['claude', { name: 'Agent', kind: 'general-purpose' }],
  ['opencode', { name: 'task', kind: 'general' }],
])('a subagent of %s is stopped at the budget, and its requests count', async (agent, { name, kind }) => {
  const errand = { description: 'Wait', prompt: 'You are the subagent.', subagent_type: kind };
  const isSubagent = ({ history }) => history.includes(errand.prompt);
  const script = (turn) => (isSubagent(turn) ? { run: 'true' } : { call: { name, arguments: JSON.stringify(errand) } });
  const { model, run } = await prepare(agent, script, { relay: true });
  let spent = 0;

  const result = await run({ budget: { leftUsd: () => 0.013 - spent, report: (usd) => (spent = usd) } });

  expect(model.turns.map(isSubagent)).toEqual([false, true, true]);
  expect(result).toMatchObject({ ending: { kind: 'over-budget' }, costUsd: expect.closeTo(3 * REQUEST_USD[agent], 6) });
});

test('Claude Code takes a note in mid-turn, and a tool that it refuses is reported', async () => {
  let deliver;
  const { model, run } = await prepare('claude', () => {
    if (model.turns.length === 1) deliver('Use tabs.');
    return [{ run: 'sleep 1' }, { run: 'rm README.md' }][model.turns.length - 1] ?? { say: 'Done.' };
  });

  const result = await run({
    options: { args: ['--disallowedTools', 'Bash(rm *)'] },
    messages: (send) => ((deliver = send), () => {}),
  });

  expect(result).toMatchObject({ ending: { kind: 'finished' }, denied: ['$ rm README.md'] });
  expect(model.turns.at(-1).history).toContain('Use tabs.');
});
