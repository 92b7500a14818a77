import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { storeRuns } from '../support/stored-runs.js';
import {
  commented,
  EAGER,
  expectEnding,
  HELD,
  pushedLedger,
  release,
  said,
  stage,
  TRIO_RUN,
  until,
} from '../support/staging.js';

test.concurrent("a comment and a laptop steer a job's run, whose page is in the artifact", async () => {
  const { project, hub } = await stage({ two: HELD });
  const job = hub.job(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  await until(() => hub.pulls.length > 0);

  const comment = commented(hub, '/gantry note Keep the alias.');
  for (const event of [comment, comment]) expectEnding(await hub.job({}, event), 'skipped');
  project.git('remote', 'add', 'origin', hub.bare);
  const [{ run }] = JSON.parse((await project.cli('runs', '--json')).stdout);
  expect((await project.cli('note', run, 'Use port 5433.')).code).toBe(0);
  release(project);

  const ended = await job;
  expectEnding(ended, 'complete');
  expect(project.prompt('three')).toMatch(/Keep the alias\.\n- Use port 5433\./);
  expect(pushedLedger(hub, run).filter(({ type }) => type === 'noted')).toHaveLength(2);
  expect(readFileSync(join(ended.outputs['artifacts-dir'], 'report.html'), 'utf8')).toContain('three.txt');
  expect(hub.pulls[0].body).toContain('`report.html`');
  expect(JSON.parse((await project.cli('runs', '--json')).stdout)[0].pull_request).toBe(hub.pulls[0].number);
});

test.concurrent("a job pauses at the month's budget, and a comment raises it", async () => {
  const { project, hub } = await stage({ one: 'touch one.txt "$LOG/begun"; await_file released' });
  const inputs = { ...TRIO_RUN, 'max-monthly-cost-usd': '5' };
  const job = hub.job(inputs);
  await project.waitFor('begun');
  storeRuns(project, hub.bare, [{ id: 'other-0000000a', costUsd: 5 }]);
  release(project);

  expectEnding(await job, 'paused', 1);
  expect(said(hub, /^card/)[0]).toContain('/gantry resume max-monthly-cost-usd=10');
  expectEnding(await hub.job(inputs, commented(hub, '/gantry resume max-monthly-cost-usd=10')), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
});
