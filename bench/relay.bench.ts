import { request } from 'node:http';
import { test } from '@jest/globals';
import { KEY, serveProvider } from '../__tests__/agent/stand-in.js';
import { Project } from '../__tests__/support/project.js';
import { Meter } from '../src/agent/meter.js';
import { loadPrices } from '../src/agent/price.js';
import { Relay } from '../src/agent/relay/relay.js';
import { OPEN_NETWORK } from '../src/process/network.js';
import { print, sideBySide } from './measure.js';

/** About what a session sends with each request, once it has read a few files. */
const BODY = JSON.stringify({ messages: 'x'.repeat(200_000) });
const FIRST_EVENT =
  'data: {"message":{"model":"claude-sonnet-4-5","usage":{"input_tokens":50000,"output_tokens":1}}}\n\n';

function firstByteMs(baseUrl, key) {
  const start = performance.now();
  return new Promise((resolve) => {
    request(`${baseUrl}/v1/messages`, { method: 'POST', headers: { 'x-api-key': key } }, (response) => {
      let ms;
      response.on('data', () => (ms ??= performance.now() - start)).on('end', () => resolve(ms));
    }).end(BODY);
  });
}

test('relay', async () => {
  const provider = await serveProvider(new Project(), (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(FIRST_EVENT);
    setTimeout(() => response.end(), 5);
  });
  const meter = new Meter(await loadPrices(), undefined);
  const relay = new Relay(
    await OPEN_NETWORK.listen(),
    [{ provider: 'anthropic', baseUrl: provider.url, keys: { key: KEY } }],
    {
      leftUsd: () => 1000 - (meter.total?.costUsd ?? 0),
      onUsage: (id, used) => meter.count(id, used),
      onOverBudget() {},
      onTraffic() {},
      onAnswer() {},
    },
  );
  const [{ baseUrl, keys }] = relay.endpoints;

  const [direct, relayed] = await sideBySide(201, [
    () => firstByteMs(provider.url, KEY),
    () => firstByteMs(baseUrl, keys.key),
  ]);
  relay.close();
  const [more, a, b] = [relayed - direct, relayed, direct].map((ms) => `${ms.toFixed(1)} ms`);
  print("A model's first byte through the relay, beside a direct request", `${more} more`, `${a} and ${b}`);
});
