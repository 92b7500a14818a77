import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { checkAgent } from '../../src/agent/check.js';
import { usualAgent } from '../../src/agent/choose.js';
import { ensureAgents } from '../../src/agent/install.js';
import { CLIS } from '../../src/agent/known.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';
import { Project } from '../support/project.js';

const npm = realpathSync(execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim());
const { name, version: pinned } = CLIS.codex.npm;
const KEY = { OPENAI_API_KEY: 'sk-0123456789abcdef' };

/** A project whose npm knows one registry, on loopback, with a stand-in for Codex that needs its install script. */
async function runner() {
  const project = new Project();
  const scripts = { postinstall: `env > ${project.log}/install-env` };
  const manifest = { name, version: pinned, bin: { codex: 'codex' }, scripts };
  const codex = `#!/bin/sh\n[ -e ${project.log}/install-env ] && echo codex-cli ${pinned}\n`;
  project.write({ 'package/package.json': JSON.stringify(manifest), 'package/codex': codex });
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: project.dir });

  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const release = { ...manifest, hasInstallScript: true, dist: { tarball: `${url}/codex.tgz` } };
    response.end(request.url.endsWith('.tgz') ? tarball : JSON.stringify({ name, versions: { [pinned]: release } }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  project.onClose(() => server.close());

  rmSync(join(project.bin, 'npm'));
  symlinkSync(npm, join(project.bin, 'npm'));
  Object.assign(project.env, { npm_config_registry: url, npm_config_update_notifier: 'false' });
  const directory = join(project.root, 'agents');
  const ensure = (env, { settings, version } = {}) =>
    ensureAgents({ ...DEFAULT_SETTINGS, ...settings }, { ...project.env, ...env }, { directory, version });
  return { project, requests, directory, ensure };
}

test('the key picks the agent, which is installed once, with no secret in sight of its install script', async () => {
  const { project, requests, ensure } = await runner();
  const given = { OPENAI_API_KEY: 'sk-01234567\n89abcdef\n', 'INPUT_GITHUB-TOKEN': 'ghs_0123456789abcdef' };

  const env = await ensure(given);

  expect(usualAgent(DEFAULT_SETTINGS, env)).toBe('codex');
  expect(env).toMatchObject(KEY);
  expect(await checkAgent('codex', env)).toEqual({ version: pinned, credential: 'OPENAI_API_KEY' });
  expect(readFileSync(join(project.log, 'install-env'), 'utf8')).not.toContain('89abcdef');

  requests.length = 0;
  expect(await ensure(given)).toEqual(env);
  expect(requests).toEqual([]);
});

test('an agent that is there already is used, unless another version is asked for', async () => {
  const { project, ensure } = await runner();
  project.write({ codex: '#!/bin/sh\necho codex-cli 0.1.0\n' }, project.bin);

  expect(await checkAgent('codex', await ensure(KEY))).toMatchObject({ version: '0.1.0' });
  expect(await checkAgent('codex', await ensure(KEY, { version: pinned }))).toMatchObject({ version: pinned });
  await expect(ensure(KEY, { version: '9.9.9' })).rejects.toThrow(/@openai\/codex@9\.9\.9\. Check the agent-version/);
});

test.each([
  [{ ANTHROPIC_API_KEY: '' }, {}, /No agent has a key.*anthropic-api-key.*openai-api-key/],
  [KEY, { settings: { agent: 'claude' } }, /claude has no key.*anthropic-api-key/],
  [KEY, { settings: { stages: { review: { agent: 'claude' } } } }, /claude has no key/],
  [KEY, { version: 'file:../elsewhere' }, /agent-version input must be a version/],
])('%j with %j is refused before anything is installed', async (env, options, message) => {
  const { directory, ensure } = await runner();

  await expect(ensure(env, options)).rejects.toMatchObject({
    name: 'Refusal',
    message: expect.stringMatching(message),
  });
  expect(existsSync(directory)).toBe(false);
});

test('an agent command needs no key and no install', async () => {
  const { project, ensure } = await runner();

  expect(await ensure({}, { settings: { agentCommand: './agent' } })).toEqual(project.env);
});
