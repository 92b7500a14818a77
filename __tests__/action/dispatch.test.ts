import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { willing } from '../support/scripted-agent.js';
import { branches, changedFiles, expectEnding, said, stage, TRIO_RUN, WRITE } from '../support/staging.js';

test.concurrent('a plan becomes a ready pull request, and the same plan again changes nothing', async () => {
  const { project, hub } = await stage(willing());
  const inputs = { plan: 'plan.md', gate: 'true', setup: 'echo ran >> $HOME/setup; touch installed.txt' };
  const began = Date.now();
  const first = await hub.job(inputs);
  const outputs = expectEnding(first, 'complete');

  expect(outputs).toMatchObject({
    run: expect.stringMatching(/^plan-[0-9a-f]{8}$/),
    branch: `gantry/${outputs.run}`,
    head: hub.resolve(outputs.branch),
    'pr-number': '100',
    'pr-url': hub.pulls[0].html_url,
  });
  expect(hub.pulls[0].draft).toBe(false);
  expect(changedFiles(hub, outputs.branch)).toEqual(['01-alpha.txt', '02-beta.txt']);
  expect(hub.git('log', '-1', '--format=%an', outputs.branch)).toBe('Tester');
  expect(readdirSync(outputs['artifacts-dir'])).toEqual(expect.arrayContaining(['ledger.jsonl', '_steps']));
  expect(first.summary).toContain('Complete');
  // The claim, the finished branch and the record of that, and between them one in ten seconds.
  const pushes = hub.gitRequests.filter(({ line, method }) => line === 'git push' && method === 'POST');
  expect(pushes.length).toBeLessThanOrEqual(3 + (Date.now() - began) / 10_000);

  const world = () => [project.sessions(), hub.comments, hub.checks, hub.git('for-each-ref')];
  const before = structuredClone(world());
  expect(expectEnding(await hub.job(inputs), 'complete')['pr-number']).toBe('100');
  expect(world()).toEqual(before);
  // Once for the work, and once in the proof's fresh clone.
  expect(readFileSync(join(project.home, 'setup'), 'utf8')).toBe('ran\nran\n');
});

test.concurrent('a stopped run shows its card again, and continues only when it is named', async () => {
  const { project, hub } = await stage({ two: `[ $nth != 1 ] || exit 1; ${WRITE}` });
  const { run } = expectEnding(await hub.job(TRIO_RUN), 'stopped', 1);

  const again = await hub.job(TRIO_RUN);
  expectEnding(again, 'stopped', 1);
  expect(again.summary).toContain('Step two failed');
  expectEnding(await hub.job({ run }, { actor: 'github-actions[bot]' }), 'skipped');
  expect(project.sessions()).toEqual(['one', 'two']);
  expect(said(hub, /^card/)).toHaveLength(1);

  expectEnding(await hub.job({ run, plan: 'elsewhere.md' }), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'two', 'three']);
});

test.concurrent('restart begins one new generation, however often its job is run again', async () => {
  const { project, hub } = await stage();
  const { run } = expectEnding(await hub.job(TRIO_RUN), 'complete');
  for (const attempt of [1, 2]) {
    const restarted = await hub.job({ ...TRIO_RUN, restart: 'true' }, { runId: 77, attempt });
    expect(expectEnding(restarted, 'complete').run).toBe(`${run}-2`);
  }
  expect([project.count('one'), hub.pulls.length]).toEqual([2, 2]);
});

test.concurrent('`map`, `params` and `base` reach the run, and the configuration file is read', async () => {
  const roster = `brief roster a.md $'+++\\ngate = "test -e build_task.txt"\\n+++\\nDo a.'`;
  const { project, hub } = await stage({ write_roster: roster }, { '.gantry/config.toml': 'max-sessions = 1\n' });
  hub.git('branch', 'release/ü#1');
  const inputs = { map: 'plan.md', params: '\r\njobs = 2\r\n', base: 'release/ü#1' };

  expectEnding(await hub.job(inputs), 'paused', 1);
  const changed = await hub.job({ ...inputs, params: 'jobs=3' });
  expect([changed.code, changed.text]).toEqual([2, expect.stringMatching(/restart/)]);

  expectEnding(await hub.job({ ...inputs, 'max-sessions': '5' }), 'complete');
  expect(hub.pulls[0].base.ref).toBe('release/ü#1');
  expect(project.sessions()).toEqual(['write_roster', 'build_task a']);
});

test.concurrent.each([
  [{}, /Give one of the inputs `plan`/],
  [{ plan: 'missing.md' }, /missing\.md/],
  [{ plan: 'plan.md', until: 'plan.md' }, /only one of the inputs `plan` and `until`/],
  [{ plan: 'plan.md', pattern: 'tiro' }, /no pattern "tiro".*trio/],
  [{ ...TRIO_RUN, 'max-sessions': 'many' }, /`max-sessions` input must be a whole number/],
  [{ ...TRIO_RUN, 'job-timeout': '5' }, /`job-timeout` input must be/],
  [{ ...TRIO_RUN, gates: 'step' }, /`gates` input must be inline or steps/],
  [{ ...TRIO_RUN, params: 'jobs' }, /must read name=value/],
  [{ ...TRIO_RUN, base: 'nowhere' }, /no branch nowhere.*`base` input/],
  [{ ...TRIO_RUN, 'agent-command': '' }, /No agent has a key.*anthropic-api-key/],
  [{ ...TRIO_RUN, 'app-id': '1' }, /`app-private-key` input is empty/],
  [{ ...TRIO_RUN, 'github-token': 'ghp_wrong0123456789' }, /does not accept `github-token`/],
  [{ ...TRIO_RUN, 'ssh-signing-key': 'not a key at all' }, /`ssh-signing-key` input cannot sign/],
  [{ run: 'plan-00000000' }, /no run "plan-00000000"/],
  [{ run: '*' }, /no run "\*"/],
])('%j is refused with its fix, and nothing is spent or changed', async (inputs, message) => {
  const { project, hub } = await stage();
  const { code, text } = await hub.job(inputs);
  expect([code, text]).toEqual([2, expect.stringMatching(message)]);
  expect([project.sessions(), hub.git('for-each-ref', 'refs/gantry'), hub.comments]).toEqual([[], '', []]);
});

test.concurrent('a token that cannot push is refused before setup', async () => {
  const { project, hub } = await stage();
  hub.settings.denied = ['contents'];
  const { code, text } = await hub.job({ ...TRIO_RUN, setup: 'touch $HOME/setup' });
  expect([code, text]).toEqual([2, expect.stringContaining('Add `contents: write`')]);
  expect([project.sessions(), branches(hub), existsSync(join(project.home, 'setup'))]).toEqual([[], [], false]);
});

test.concurrent('a workflow that could not dispatch itself is warned at the start', async () => {
  const workflow =
    'on: { workflow_dispatch: { inputs: { plan: { required: true } } } }\npermissions: { contents: write }\njobs: { gantry: {} }\n';
  const { hub } = await stage({}, { '.github/workflows/gantry.yml': workflow });
  const { text } = await hub.job(TRIO_RUN);
  expect(text).toMatch(/::warning.*optional `run` input.*`plan` input optional.*`actions: write`[^]*::group::one/);
});
