import { describe, expect, test } from '@jest/globals';
import { providerFault } from '../../src/agent/fault.js';
import { Project } from '../support/project.js';
import { runSession } from './session.js';
import { print, result, says, standIn } from './stand-in.js';

const project = new Project();

describe('an agent command', () => {
  const run = (agentCommand, request) => runSession(project, { agentCommand, model: 'big' }, request);

  test('reads the prompt, and replies on standard output', async () => {
    const result = await run('echo "$(cat) $GANTRY_MODEL"; echo thinking >&2');

    expect(result).toMatchObject({ ending: { kind: 'finished' }, reply: 'Write the greeting. big' });
    expect(result.activity.sort()).toEqual(['Write the greeting. big', 'thinking']);
  });

  test.each([
    ['echo crashed >&2; exit 2', {}, { kind: 'dead', reason: 'The agent command exited with code 2: crashed' }],
    ['sleep 600', { timeoutMs: 50 }, { kind: 'dead', reason: 'The agent command timed out', timedOut: true }],
    [
      'echo back at 9; exit 75',
      {},
      { kind: 'provider-fault', transient: false, reason: expect.stringMatching(/at 9$/) },
    ],
    ['exit 1', { conversation: { id: 'x', mode: 'fork' } }, { kind: 'no-conversation' }],
    ['exit 1', { signal: AbortSignal.abort() }, { kind: 'interrupted' }],
  ])('%s', async (command, request, ending) => {
    expect((await run(command, request)).ending).toEqual(ending);
  });
});

describe('an agent CLI', () => {
  /** A stand-in prints these events, for the endings that a scripted model cannot draw from the real CLI. */
  async function endingAfter(events, last = 'exit 0', { agent = 'claude', ...settings } = {}) {
    standIn(project, agent, `${print(...events) || ':'}; ${last}`);
    return (await runSession(project, { agent, ...settings })).ending;
  }

  test('is dead when it exits 0 without a result', async () => {
    expect(await endingAfter([says('Half way')])).toEqual({ kind: 'dead', reason: 'claude exited without a result' });
  });

  test('is dead when it exits 0 with an error in its result', async () => {
    const ending = await endingAfter([says('Half way'), result({ is_error: true, result: 'Prompt is too long' })]);
    expect(ending).toEqual({ kind: 'dead', reason: 'claude reported an error: Prompt is too long' });
  });

  test("is not taken for a provider's fault because of what the model says", async () => {
    const ending = await endingAfter([says('I fixed the rate limit and the API key')], 'exit 1');
    expect(ending.kind).toBe('dead');
  });

  test('finishes after a retry that worked, among events that are new to us', async () => {
    const retry = { type: 'system', subtype: 'api_retry', error: 'rate_limit', error_status: 429 };
    expect(await endingAfter([retry, { type: 'novel' }, null, says('Done'), result({})])).toEqual({ kind: 'finished' });
  });

  const broke = (more) => result({ subtype: 'error_during_execution', is_error: true, ...more });
  const typed = (error, text) => [says('Half way'), says(text, { error }), result({ is_error: true, result: text })];
  const fault = (words) => ({ kind: 'provider-fault', reason: expect.stringContaining(words) });
  const codexFails = (message) => [
    { type: 'item.completed', item: { type: 'agent_message', text: 'Half way' } },
    { type: 'turn.failed', error: { message } },
  ];
  const step = (reason) => ({
    type: 'step_finish',
    sessionID: 's',
    part: { reason, tokens: { input: 9, output: 9, cache: {} } },
  });

  test.each([
    ['hangs after its success', [result()], 'exec sleep 600', {}, { kind: 'finished' }],
    ['takes its success back', [result(), broke({ errors: ['Late'] })], 'exit 1', {}, { kind: 'finished' }],
    [
      'calls a finished turn an error',
      [says('Done'), broke({ errors: ['[ede_diagnostic] x'] })],
      'exit 1',
      {},
      { kind: 'finished' },
    ],
    ['breaks in mid-turn', [says('Half way'), broke({ errors: ['Crashed'] })], 'exit 1', {}, { kind: 'dead' }],
    [
      'overdraws with its last reply',
      [broke({ subtype: 'error_max_budget_usd', stop_reason: 'end_turn' })],
      'exit 1',
      {},
      { kind: 'finished' },
    ],
    [
      'overdraws before that',
      [broke({ subtype: 'error_max_budget_usd', stop_reason: 'tool_use' })],
      'exit 1',
      {},
      { kind: 'over-budget' },
    ],
    ['fails before any reply', [], 'echo Bad flag >&2; exit 2', {}, fault('Before any reply')],
    [
      'falls silent',
      [says('Half way')],
      'exec sleep 600',
      { silenceTimeoutMs: 1500 },
      { reason: expect.stringContaining('silent') },
    ],
    ['has a type for new words', typed('billing_error', 'Something new'), 'exit 1', {}, fault('no credit')],
    ['has a type that belies its words', typed('invalid_request', 'Bad network tool'), 'exit 1', {}, { kind: 'dead' }],
    [
      'has a seat without usage',
      typed('rate_limit', "Your seat type doesn't include usage"),
      'exit 1',
      {},
      fault('usage limit'),
    ],
    [
      'is out of credits',
      codexFails('Your workspace is out of credits.'),
      'exit 1',
      { agent: 'codex' },
      fault('no credit'),
    ],
    [
      'needs another plan',
      codexFails('To use Codex with your ChatGPT plan, upgrade.'),
      'exit 1',
      { agent: 'codex' },
      fault('no credit'),
    ],
    [
      'hits a spend cap',
      codexFails('You hit your spend cap set in your workspace.'),
      'exit 1',
      { agent: 'codex' },
      fault('usage limit'),
    ],
    [
      'names a reset',
      codexFails('You’ve hit your usage limit. Try again at Mar 2nd, 2031 4:12 PM.'),
      'exit 1',
      { agent: 'codex' },
      { resetsAt: new Date(2031, 2, 2, 16, 13).getTime() },
    ],
    [
      'loses its stream',
      [step('unknown')],
      'exit 0',
      { agent: 'opencode' },
      { ...fault('broke off'), transient: true },
    ],
    ['is cut off at its length', [step('length')], 'exit 0', { agent: 'opencode' }, { kind: 'dead' }],
  ])('%s', async (_, events, last, settings, ending) => {
    expect(await endingAfter(events, last, settings)).toMatchObject(ending);
  });

  test('opencode is not asked to continue a conversation in another folder', async () => {
    standIn(project, 'opencode', print(step('stop')));
    const { conversation: id } = await runSession(project, { agent: 'opencode' });
    const endingIn = async (cwd) =>
      (await runSession(project, { agent: 'opencode' }, { cwd, conversation: { id, mode: 'continue' } })).ending.kind;

    expect([await endingIn(project.dir), await endingIn(project.home)]).toEqual(['finished', 'no-conversation']);
  });

  test("names a subscription's limit with the time of its reset", async () => {
    const limit = result({ is_error: true, api_error_status: 429, result: 'Weekly limit reached · resets 3am (UTC)' });

    expect(await endingAfter([limit], 'exit 1')).toEqual({
      kind: 'provider-fault',
      transient: false,
      reason: 'claude has reached a usage limit: Weekly limit reached · resets 3am (UTC)',
    });
  });
});

test.each([
  ["You've hit your usage limit. Try again at 4:12 PM.", undefined, 'usage limit', false],
  ['Not logged in · Please run /login', undefined, 'no key or login', false],
  ['No such model', 404, 'chosen model', false],
  ['Rate limit reached for this API key. Add a payment method on the billing page.', 429, 'rate limited', true],
  ['Overloaded', 529, 'cannot get an answer', true],
  ['stream disconnected before completion', undefined, 'cannot get an answer', true],
])('"%s" is a fault of the provider', (message, status, cause, transient) => {
  expect(providerFault('codex', { message, status })).toMatchObject({
    reason: expect.stringContaining(cause),
    transient,
  });
});
