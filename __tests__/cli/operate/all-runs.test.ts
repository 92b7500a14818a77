import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, projectWith, RUN } from '../../support/pattern.js';
import { packageRoot } from '../../support/project.js';
import { storeRuns } from '../../support/stored-runs.js';

const OLD = '2020-03-04T05:06:07.000Z';

function withOrigin() {
  const project = projectWith({ main: [agent('work')] }, { work: 'echo done > work.txt' });
  const origin = join(project.root, 'origin.git');
  project.git('clone', '--quiet', '--bare', '-c', 'uploadpack.allowFilter=true', '.', origin);
  project.git('remote', 'add', 'origin', origin);
  return { project, origin, there: (...args) => project.git('-C', origin, ...args) };
}

test.concurrent("runs lists this clone's and origin's, the last release's too, and fetches no log", async () => {
  const { project, origin, there } = withOrigin();
  const { run } = await project.run(0, ...RUN);
  storeRuns(project, origin, [{ id: 'a-0000000a', at: OLD, costUsd: 2.5, log: randomBytes(500_000).toString('hex') }]);
  there('update-ref', 'refs/pull/7/head', 'main');
  there('update-ref', 'refs/heads/gantry/a-0000000a', 'main');
  const log = there('rev-parse', 'refs/gantry/a-0000000a/state:_steps/1.log');
  project.write({ pack: '#!/bin/sh\n"$@" | tee -a "$HOME/sent"\n' }, project.bin);
  project.git('config', 'remote.origin.uploadpack', 'git -c uploadpack.packObjectsHook=pack upload-pack');
  there(
    'fetch',
    '--quiet',
    join(packageRoot, '__tests__/run/fixtures/format-1/action.bundle'),
    'refs/gantry/*:refs/gantry/*',
  );

  const listed = JSON.parse((await project.cli('runs', '--json')).stdout);
  expect(listed).toHaveLength(3);
  expect(listed.at(-1)).toMatchObject({ run: 'a-0000000a', status: 'complete', cost_usd: 2.5, pull_request: 7 });
  const status = JSON.parse((await project.cli('status', '--json')).stdout);
  const { pull_request, started_at, updated_at, ...shared } = listed.find((each) => each.run === run);
  expect(status).toMatchObject(shared);
  expect(statSync(join(project.home, 'sent')).size).toBeLessThan(100_000);
  expect(() => project.git('cat-file', '-e', log)).toThrow();
  expect(project.git('config', '--local', '--list')).not.toMatch(/promisor|partial/);
  expect((await project.cli('runs')).stdout).toMatch(/^2020-03 +1 run +1 session, \$2\.50$/m);

  project.git('remote', 'set-url', 'origin', join(project.root, 'gone'));
  expect(await project.cli('runs')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(run),
    stderr: expect.stringContaining('origin did not answer'),
  });
});

test.concurrent("the month's budget counts every run's spend of this month, and of no other", async () => {
  const { project, origin } = withOrigin();
  storeRuns(project, origin, [
    { id: 'a-0000000a', costUsd: 6 },
    { id: 'b-0000000b', costUsd: 90, at: OLD },
  ]);
  storeRuns(project, project.dir, [{ id: 'c-0000000c', costUsd: 4, complete: false }]);

  const paused = await project.run(3, ...RUN, '--max-monthly-cost-usd', '10');
  expect(paused).toMatchObject({
    sessions: 0,
    pause: { reason: 'budget', note: expect.stringContaining('$10.00 this month') },
  });
  expect(paused.stderr).toContain(`gantry resume ${paused.run} --max-monthly-cost-usd 20`);
  expect(await project.run(0, 'resume', paused.run, '--max-monthly-cost-usd', '20')).toMatchObject({ sessions: 1 });
});

test.concurrent('prune shows first, names the only copy of left-out work, and keeps all that is needed', async () => {
  const { project, origin, there } = withOrigin();
  const old = (id, more = {}) => ({ id, at: OLD, ...more });
  const goal = { origin: { trigger: 'schedule' } };
  const gone = [old('merged-0000000a'), old('goal-0000000b', goal)];
  const kept = [
    old('goal-0000000b-2', goal),
    old('open-0000000c'),
    old('paused-0000000d', { complete: false }),
    old('revised-0000000e'),
    old('revise-0000000f', { complete: false, branch: 'gantry/revised-0000000e' }),
    old('unmerged-00000001'),
    { id: 'now-00000002' },
  ];
  storeRuns(project, origin, [...gone, ...kept]);
  storeRuns(project, project.dir, gone.slice(0, 1));
  const unmerged = project.git('commit-tree', '-p', 'main', '-m', 'Work', 'main^{tree}');
  project.git(
    'push',
    '--quiet',
    'origin',
    `${unmerged}:refs/heads/gantry/open-0000000c`,
    'main:refs/heads/gantry/merged-0000000a',
  );
  project.git('branch', 'gantry/unmerged-00000001', unmerged);
  project.git('branch', 'gantry/merged-0000000a');
  const folder = project.orchestration('merged-0000000a');
  project.write({ '_local/left-out/1/big.bin': 'work' }, folder);
  const before = there('for-each-ref');

  const { stdout } = await project.cli('prune', '--older-than', '0');
  expect(stdout).toMatch(/only copy of work .*merged-0000000a\/_local\/left-out/);
  expect([there('for-each-ref'), existsSync(folder)]).toEqual([before, true]);

  expect((await project.cli('prune', '--older-than', '0', '--yes')).stdout).toContain('Removed 2 runs.');
  const refs = [
    'refs/heads/main',
    'refs/heads/gantry/open-0000000c',
    ...kept.map(({ id }) => `refs/gantry/${id}/state`),
  ];
  expect(there('for-each-ref', '--format=%(refname)').split('\n').sort()).toEqual(refs.sort());
  expect([project.git('for-each-ref', 'refs/gantry', 'refs/heads/gantry/merged-*'), existsSync(folder)]).toEqual([
    '',
    false,
  ]);
  expect((await project.cli('prune', '--older-than', 'soon')).code).toBe(2);
});
