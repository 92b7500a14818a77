import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { TOKEN } from '../support/hub/hub.js';
import { willing } from '../support/scripted-agent.js';
import { changedFiles, expectEnding, labelled, said, stage, TRIO_RUN, WRITE } from '../support/staging.js';

const TASK = { plan: 'plan.md', pattern: 'task', gate: 'true', decorate: 'false' };

test.concurrent('an agent that prints its environment has no token to print, and its key is on no record', async () => {
  const [head, tail] = ['sk-ant-api03-pasted-with-a', 'line-break-0123456789'];
  const leak = `env | tee "$LOG/agent"; echo $ANTHROPIC_API_KEY > key.txt; ln -s "$LOG/agent" "$GANTRY_ORCHESTRATION/link"; ${WRITE}`;
  const { project, hub } = await stage(
    willing({ execute: leak, review: 'say review_verdict complete; say review_note "$(env)"' }),
  );
  const inputs = { ...TASK, gate: `env > ${project.log}/gate`, 'anthropic-api-key': `${head}\n${tail}` };
  const job = await hub.job(inputs, { env: { GH_TOKEN: TOKEN, DEPLOY_URL: `https://x:${TOKEN}@example.invalid` } });
  const outputs = expectEnding(job, 'complete');

  const [agent, gate] = ['agent', 'gate'].map((name) => project.lines(name).join('\n'));
  expect(agent).toContain(`ANTHROPIC_API_KEY=${head}${tail}`);
  expect(gate).not.toContain(head);
  expect(agent + gate).not.toMatch(new RegExp(`${TOKEN}|^(INPUT_|ACTIONS_|GITHUB_(ENV|OUTPUT|PATH))`, 'm'));

  const artifacts = execFileSync('grep', ['-R', '', outputs['artifacts-dir']], { encoding: 'utf8', maxBuffer: 1e8 });
  const records = JSON.stringify([
    job,
    hub.requests.map(({ body }) => body),
    hub.git('log', '--all', '--patch'),
    artifacts,
  ]);
  for (const secret of [head, tail, TOKEN]) expect(records).not.toContain(secret);
  expect(changedFiles(hub, outputs.branch)).toEqual(['execute.txt']);
});

test.concurrent('what GitHub would refuse is left out of one clean boundary, and named', async () => {
  const mess = `git checkout -q -b side; touch side.txt; git add -A; git commit -qm Side; git checkout -q -; git merge -q --no-ff --no-edit side
    dd if=/dev/null of=huge.bin bs=1 seek=157286400; mkdir -p .github/workflows; echo 'on: fork' > .github/workflows/ci.yml; git add .github; git commit -qm Mine`;
  const { hub } = await stage({ one: mess, two: '', three: '' });
  const { branch } = expectEnding(await hub.job(TRIO_RUN), 'complete');

  expect([changedFiles(hub, branch), hub.git('rev-list', '--count', `main..${branch}`)]).toEqual([['side.txt'], '1']);
  const shown = [hub.pulls[0].body, ...said(hub)].join('\n');
  expect(shown).toContain('huge.bin');
  expect(shown).toContain('+on: fork');
});

test.concurrent('unusual names, a plan of 200 KB and a gate that prints 100 MB all fit', async () => {
  const [plan, file] = ["docs/Ünï 'plan' (v2) [x].MD", '-a "b" ü*\n$(c).txt'];
  const write = `printf x > $'./-a "b" ü*\\n$(c).txt'`;
  const { hub } = await stage(willing({ execute: write }), { [plan]: `\ufeff# Big\r\n${'Do this. '.repeat(23_000)}` });
  const gate = '[ -z "$(ls ./-a* 2>/dev/null)" ] || head -c 100000000 /dev/zero | tr "\\0" x | fold -w 4000';
  const job = hub.startJob({ ...TASK, plan, gate });
  job.child.stdout.removeAllListeners('data').resume();
  const { branch } = expectEnding(await job.done, 'complete');
  expect(changedFiles(hub, branch)).toEqual([file]);
  expect(hub.requests.filter(({ status }) => status >= 400)).toEqual([]);
});

test.concurrent("an issue's and an agent's words are no workflow commands, and reach no shell", async () => {
  const { project, hub } = await stage({ one: 'echo "::error::forged"; echo "x ##[error]forged"; exit 1' });
  const title = `$(touch ${project.log}/ran) ##[error]forged`;
  const job = await hub.job({ pattern: 'trio' }, labelled({ title, body: '::add-mask::forged' }));
  expectEnding(job, 'stopped', 1);
  const lines = job.text
    .split('\n')
    .filter((line) => line.includes('forged') && !line.startsWith('::error title=Gantry::'));
  expect(lines).not.toEqual([]);
  expect(lines.filter((line) => /^\s*::|##\[/.test(line))).toEqual([]);
  expect(existsSync(join(project.log, 'ran'))).toBe(false);
});

test.concurrent('a limit at the provider is one pause that names it, with no repair session', async () => {
  const { project, hub } = await stage(willing({ execute: 'echo "Limit reached, resets at 5pm" >&2; exit 75' }));
  expectEnding(await hub.job(TASK, labelled()), 'paused', 1);
  expect([project.sessions(), said(hub, /^card/)]).toEqual([
    ['execute task'],
    [expect.stringContaining('resets at 5pm')],
  ]);
});

test.concurrent('an agent CLI that exits 0 with an error in its result earns no green check', async () => {
  const { project, hub } = await stage();
  const reply = JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text: 'Half way' }] } });
  const result = JSON.stringify({ type: 'result', subtype: 'success', is_error: true, result: 'Something broke' });
  project.write(
    {
      claude: `#!/bin/sh\n[ $1 != --version ] || exec echo 2.1.0\nhead -n 1 > /dev/null; touch half.txt; echo '${reply}'; echo '${result}'\n`,
    },
    project.bin,
  );
  expectEnding(
    await hub.job(
      { ...TRIO_RUN, 'agent-command': '', 'anthropic-api-key': 'dummy-key-for-tests' },
      { env: { ANTHROPIC_BASE_URL: hub.url } },
    ),
    'stopped',
    1,
  );
  expect(hub.checks.map(({ conclusion }) => conclusion)).toEqual(['failure']);
});

test.concurrent('the pull request calls out a deleted test, and says why CI has not started', async () => {
  const { project, hub } = await stage(willing({ execute: 'rm test/add.test.js' }), {
    'test/add.test.js': "test('adds', add);\n",
  });
  expectEnding(await hub.job(TASK), 'complete');
  expect(project.prompt('review')).toMatch(/test\/add\.test\.js.*delet/);
  expect(hub.pulls[0].body).toMatch(/test\/add\.test\.js[^]*GITHUB_TOKEN/);
});

const hasKeygen = existsSync('/usr/bin/ssh-keygen');

(hasKeygen ? test.concurrent : test.skip)('commits are signed with a key that was pasted with CRLF', async () => {
  const { project, hub } = await stage();
  const key = join(project.root, 'key');
  execFileSync('/usr/bin/ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  project.write({ signers: `* ${readFileSync(`${key}.pub`, 'utf8')}` }, project.root);

  const { job, done } = hub.startJob({
    ...TRIO_RUN,
    'ssh-signing-key': readFileSync(key, 'utf8').replaceAll('\n', '\r\n'),
  });
  const { branch } = expectEnding(await done, 'complete');
  const signers = `gpg.ssh.allowedSignersFile=${join(project.root, 'signers')}`;
  expect(hub.git('-c', signers, 'log', '--format=%G?', `main..${branch}`)).toBe('G\nG\nG');
  expect(existsSync(join(job.temp, 'gantry/signing-key'))).toBe(false);
});
