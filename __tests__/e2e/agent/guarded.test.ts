import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { agentStep, changedFiles, expectEnding, pattern, stage } from '../../support/staging.js';
import { Model, MODEL_KEY, MODELS } from '../support/model.js';
import { install } from '../support/tools.js';

const MCP_SERVER = fileURLToPath(new URL('../support/mcp-server.mjs', import.meta.url));
const RING = {
  claude: { name: 'mcp__bell__ring' },
  codex: { name: 'mcp__bell__ring' },
  opencode: { name: 'bell_ring' },
};

async function site(project, address) {
  const server = createServer((_, response) => response.end(`hello from ${address}\n`)).listen(0, address);
  await once(server, 'listening');
  project.onClose(() => server.close());
  return `${address}:${server.address().port}`;
}

/** Codex wants a tool's namespace as a field of its own, which the scripted model cannot write. */
async function withNamespaces(project, url) {
  const server = createServer(async (request, response) => {
    const headers = { authorization: request.headers.authorization ?? '', 'content-type': 'application/json' };
    const answer = await fetch(url + request.url, { method: 'POST', headers, body: await text(request) });
    const events = (await answer.text()).replaceAll(
      '"name":"mcp__bell__ring"',
      '"name":"ring","namespace":"mcp__bell"',
    );
    response.writeHead(answer.status, { 'content-type': 'text/event-stream' }).end(events);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  project.onClose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.each(['claude', 'codex', 'opencode'])(
  '%s holds no key, reaches only the listed host, stops at the cost limit, and then continues and calls an MCP server',
  async (agent) => {
    const { project, hub } = await stage(
      {},
      { '.gantry/patterns/solo.toml': pattern('solo', agentStep('solo', 'work')) },
    );
    install(project, agent, 'bwrap');
    const bell = { command: 'node', args: [MCP_SERVER], env: { BELL: join(project.log, 'bell') } };
    hub.pushAs('main', {
      '.gantry/config.toml': stringify({ stages: { execute: { effort: 'high', mcp: { bell } } } }),
    });
    const [listed, unlisted] = [await site(project, '127.0.0.2'), await site(project, '127.0.0.3')];

    // The pattern is written so that it does not match itself in a stored conversation.
    const search = `grep -rlas 'sk-dumm[y]-' /proc/[0-9]*/environ /proc/[0-9]*/cmdline ${project.root}`;
    const look = `{ ${search}; curl -fs ${listed}; curl -fs ${unlisted}; curl -fs --noproxy '*' ${unlisted}; } > ${project.log}/found; touch early.txt`;
    const script = [{ run: look }, { run: 'true' }, { call: RING[agent] }, { say: 'Done.' }];
    const model = await Model.serve(project, () => script[model.turns.length - 1]);
    if (agent === 'codex') model.url = await withNamespaces(project, model.url);
    const job = (limit) =>
      hub.job(
        {
          ...{ plan: 'plan.md', pattern: 'solo', decorate: 'false', sandbox: 'required', 'allow-hosts': listed },
          ...{ 'agent-command': '', agent, model: MODELS[agent], 'max-cost-usd': limit },
          [agent === 'codex' ? 'openai-api-key' : 'anthropic-api-key']: MODEL_KEY,
        },
        { env: { ...model.address(agent), HOME: mkdtempSync(join(project.root, 'runner-')) } },
      );

    const paused = await job('0.0089');
    expectEnding(paused, 'paused', 1);
    expect(model.turns).toHaveLength(2);
    expect(project.lines('found')).toEqual(['hello from 127.0.0.2']);
    expect(paused.summary).toContain('The budget is spent');

    const raised = await job('1');
    const outputs = expectEnding(raised, 'complete');
    expect(model.turns).toHaveLength(4);
    expect(model.turns[2].history.includes('Its unfinished work is in the worktree')).toBe(true);
    expect(project.lines('bell')).toEqual(['rung']);
    expect(changedFiles(hub, outputs.branch)).toEqual(['early.txt']);
    expect(outputs).toMatchObject({ 'cost-usd': expect.stringMatching(agent === 'codex' ? /^0\.03/ : /^0\.0(18|2)/) });
    expect(raised.summary.match(/A connection to \S+/g)).toEqual([`A connection to ${unlisted}`]);
  },
);
