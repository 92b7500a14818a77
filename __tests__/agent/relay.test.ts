import { describe, expect, test } from '@jest/globals';
import { CLIS } from '../../src/agent/known.js';
import { loadPrices } from '../../src/agent/price.js';
import { Relay } from '../../src/agent/relay/relay.js';
import { UsageReader } from '../../src/agent/relay/routes.js';
import { OPEN_NETWORK } from '../../src/process/network.js';
import { isListed } from '../../src/process/restricted-network.js';
import { Project } from '../support/project.js';
import { runSession } from './session.js';
import { KEY, print, result, serveProvider, standIn } from './stand-in.js';

const project = new Project();

/** A relay before a gateway that lives below a path. Each paid request costs a dollar. */
async function relayTo(answer, limitUsd = Infinity) {
  const provider = await serveProvider(project, answer);
  const heard = { paid: new Set(), overBudget: false, answers: [] };
  const upstream = { provider: 'anthropic', baseUrl: `${provider.url}/team/`, keys: { key: KEY } };
  const relay = new Relay(await OPEN_NETWORK.listen(), [upstream], {
    leftUsd: () => limitUsd - heard.paid.size,
    onOverBudget: () => (heard.overBudget = true),
    onTraffic: () => {},
    onUsage: (id) => heard.paid.add(id),
    onAnswer: (failure) => heard.answers.push(failure),
  });
  project.onClose(() => relay.close());
  const [{ baseUrl, keys }] = relay.endpoints;
  const ask = (path = '/v1/messages', headers = { 'x-api-key': keys.key }) =>
    fetch(baseUrl + path, { method: 'POST', headers, body: '{}' });
  return { provider, relay, heard, ask, token: keys.key };
}

const billed = (response) =>
  response.end('{"model":"claude-sonnet-4-5","usage":{"input_tokens":0,"output_tokens":100000}}');

describe('the relay', () => {
  test("forwards model routes with the key in the token's place, and nothing else, until it is closed", async () => {
    const { provider, relay, ask, token } = await relayTo(billed);

    await ask('/v1/messages?beta=true');
    await ask('/responses', { authorization: `Bearer ${token}` });
    const refused = [ask('/v1/files'), ask('/v1/messages/batches'), ask('/v1/messages', { 'x-api-key': 'other' })];

    expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([404, 404, 401]);
    expect(provider.requests).toMatchObject([
      { url: '/team/v1/messages?beta=true', headers: { 'x-api-key': KEY } },
      { url: '/team/responses', headers: { authorization: `Bearer ${KEY}` } },
    ]);
    relay.close();
    await expect(ask()).rejects.toThrow();
  });

  test('passes a stream on before its end', async () => {
    let open;
    const { ask } = await relayTo((response) =>
      (open = response.setHeader('content-type', 'text/event-stream')).write('data: 1\n\n'),
    );

    const { value } = await (await ask()).body.getReader().read();

    expect([Buffer.from(value).toString(), open.writableEnded]).toEqual(['data: 1\n\n', false]);
    open.end();
  });

  test("takes the key out of an error, and notes a limit's time", async () => {
    const { ask, heard } = await relayTo((response) =>
      response.writeHead(429, { 'retry-after': '600' }).end(`Slow down, ${KEY}`),
    );

    expect(await (await ask()).text()).toBe('Slow down, ***');
    expect(heard.answers[0].resetsAt).toBeGreaterThan(Date.now() + 500_000);
  });

  test('lets only one of many requests at once overdraw the budget', async () => {
    const { provider, heard, ask } = await relayTo((response) => setTimeout(billed, 20, response), 3.5);

    await Promise.all(Array.from({ length: 10 }, () => ask()));

    expect([provider.requests.length, heard.overBudget]).toEqual([4, true]);
  });
});

test("a session holds no agent's key, takes its gateway from the base, and is priced by its requests", async () => {
  const own = new Project();
  const provider = await serveProvider(own, billed);
  Object.assign(own.env, {
    ANTHROPIC_BASE_URL: `${provider.url}/unused`,
    ANTHROPIC_API_KEY: KEY,
    COPY: KEY,
    OPENAI_API_KEY: `${KEY}-2`,
  });
  standIn(
    own,
    'claude',
    `env > "$LOG/env"; curl -fs "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" -d {} > /dev/null; ${print(result())}`,
  );
  const readBase = async () => `\uFEFF{ "env": { "ANTHROPIC_BASE_URL": "${provider.url}/base" } }`;

  const session = await runSession(own, { agent: 'claude', relay: true }, { readBase });

  expect(session).toMatchObject({ ending: { kind: 'finished' }, costUsd: 1.5 });
  expect(provider.requests).toMatchObject([{ url: '/base/v1/messages', headers: { 'x-api-key': KEY } }]);
  expect(own.lines('env').join()).not.toContain(KEY);
});

test("opencode's own providers are covered, with the keys that its configuration holds or names", () => {
  const options = { baseURL: 'http://127.0.0.1:1/v1', apiKey: '{env:TEAM_KEY}' };
  const env = {
    TEAM_KEY: 'team',
    OPENCODE_CONFIG_CONTENT: '{ provider: { groq: { options: { apiKey: "inline" } } } }',
  };

  const upstreams = CLIS.opencode.upstreams(env, [{ provider: { team: { options } } }, undefined]);
  const endpoints = upstreams.map((each) => ({ ...each, baseUrl: 'relay', keys: { apiKey: 'token' } }));

  expect(upstreams.map(({ provider, keys }) => [provider, keys.apiKey])).toEqual([
    ['groq', 'inline'],
    ['team', 'team'],
  ]);
  expect(CLIS.opencode.relayVariables(endpoints, env).OPENCODE_CONFIG_CONTENT).not.toContain('inline');
});

test.each([
  [
    'messages',
    [
      {
        message: {
          model: 'claude-sonnet-4-5',
          usage: { input_tokens: 1000, cache_read_input_tokens: 10_000, output_tokens: 1 },
        },
      },
      { usage: { input_tokens: null, output_tokens: 100 } },
    ],
    0.0075,
  ],
  [
    'responses',
    [
      { response: { usage: null } },
      {
        response: {
          model: 'gpt-5.5',
          usage: { input_tokens: 2000, input_tokens_details: { cached_tokens: 1000 }, output_tokens: 100 },
        },
      },
    ],
    0.0085,
  ],
  ['chat', [{ model: 'openai/gpt-5.5', usage: { prompt_tokens: 1000, completion_tokens: 100 } }], 0.008],
  [
    'gemini',
    [{ modelVersion: 'gemini-2.5-pro', usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100 } }],
    0.00225,
  ],
])('a stream of %s is priced, however it is split', async (format, events, costUsd) => {
  const prices = await loadPrices();
  const reader = new UsageReader(format, true);

  for (const character of events.map((event) => `event: x\r\ndata: ${JSON.stringify(event)}\r\n\r\n`).join(''))
    reader.write(character);

  const last = reader.end();
  expect(prices.costUsd(last.model, prices.usageOf(format, last.usage))).toBeCloseTo(costUsd, 6);
});

test.each([
  ['example.com', 443, true],
  ['www.example.com', 443, false],
  ['a.b.cdn.test', 80, true],
  ['badcdn.test', 80, false],
  ['db.test', 5432, true],
  ['db.test', 22, false],
])('allow-hosts and %s:%d', (name, port, isAllowed) => {
  expect(isListed(['example.com', '*.cdn.test', 'db.test:5432'], name, port)).toBe(isAllowed);
});
