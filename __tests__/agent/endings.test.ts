import { describe, expect, test } from '@jest/globals';
import { providerFault } from '../../src/agent/fault.js';
import { Project } from '../support/project.js';
import { runSession } from './session.js';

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
  const says = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
  const result = (fields) => ({ type: 'result', subtype: 'success', is_error: false, ...fields });

  /** A stand-in prints these events, for the endings that a scripted model cannot draw from the real CLI. */
  async function endingAfter(events, last = 'exit 0') {
    const lines = events.map((event) => JSON.stringify(event)).join('\n');
    project.write({ claude: `#!/bin/sh\ncat <<'END'\n${lines}\nEND\n${last}\n` }, project.bin);
    return (await runSession(project, { agent: 'claude' })).ending;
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
