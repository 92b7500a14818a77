import { expect, test } from '@jest/globals';
import {
  agentStep,
  branches,
  changedFiles,
  commented,
  continuation,
  EAGER,
  expectEnding,
  HELD,
  pattern,
  pushedLedger,
  release,
  said,
  stage,
  TRIO_RUN,
  until,
} from '../support/staging.js';

const ALL_FILES = ['one.txt', 'three.txt', 'two.txt'];

test.concurrent('at its deadline a job hands over, on the ref that the run started from', async () => {
  const { project, hub } = await stage({ two: HELD });
  const { run } = expectEnding(await hub.job({ ...TRIO_RUN, 'job-timeout': '4s' }), 'paused');
  expect(hub.dispatches).toEqual([{ workflow: 'gantry.yml', ref: 'main', inputs: { run } }]);
  expect(said(hub, /^card/)).toEqual([]);

  release(project);
  const { branch } = expectEnding(await continuation(hub), 'complete');
  const ledger = pushedLedger(hub, run);
  expect(ledger.filter(({ type }) => type === 'step-ended')).toHaveLength(4);
  expect(project.sessions().length).toBeLessThanOrEqual(4);
  expect([changedFiles(hub, branch), hub.pulls.length]).toEqual([ALL_FILES, 1]);
});

test.concurrent('jobs start one another only up to max-jobs, which a comment can raise', async () => {
  const { hub } = await stage({ two: HELD });
  const inputs = { ...TRIO_RUN, 'max-jobs': '2' };
  const brief = { ...inputs, 'job-timeout': '0.01s' };
  await hub.job({ ...inputs, 'max-sessions': '1' });
  expectEnding(await hub.job(brief, commented(hub, '/gantry resume max-sessions=9')), 'paused');
  expectEnding(await continuation(hub, brief), 'paused', 1);
  expect(hub.dispatches).toHaveLength(1);
  expect(said(hub, /^card/).at(-1)).toContain('max-jobs=4');

  expectEnding(await hub.job(brief, commented(hub, '/gantry resume max-jobs=4')), 'paused');
  expectEnding(await continuation(hub, brief), 'paused');
  expect(hub.dispatches).toHaveLength(3);
});

test.concurrent('a hand-over that cannot be dispatched fails, and names the permission', async () => {
  const { hub } = await stage();
  hub.settings.denied = ['actions'];
  const job = await hub.job({ ...TRIO_RUN, 'job-timeout': '0.01s' });
  expectEnding(job, 'paused', 1);
  expect(job.summary).toContain('actions: write');
});

test.concurrent.each(['SIGINT', 'SIGTERM'])('%s pauses and pushes the run, and starts no job', async (signal) => {
  const { project, hub } = await stage({ two: HELD });
  const job = hub.startJob(TRIO_RUN);
  await project.waitFor('begun');
  job.child.kill(signal);
  const { run, branch } = expectEnding(await job.done, 'paused');
  expect([changedFiles(hub, branch), hub.dispatches]).toEqual([['one.txt'], []]);

  release(project);
  expectEnding(await hub.job({ run }), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'two', 'three']);
});

test.concurrent("two jobs that start together spend one job's sessions", async () => {
  const { project, hub } = await stage();
  const claims = [];
  // Each has seen that there is no run, and has its claim on the wire, before either is answered.
  hub.onRequest(async ({ line, method }) => {
    if (line !== 'git push' || method !== 'POST' || claims.length >= 2) return;
    claims.push(line);
    await until(() => claims.length === 2);
  });
  const jobs = await Promise.all([hub.job(TRIO_RUN), hub.job(TRIO_RUN)]);

  expect(jobs.map(({ code, outputs }) => `${code} ${outputs.status}`).sort()).toEqual(['0 complete', '0 skipped']);
  expect([project.sessions(), hub.pulls.length]).toEqual([['one', 'two', 'three'], 1]);
});

test.concurrent('a run is taken from a lost runner, and never from a live one', async () => {
  const { project, hub } = await stage({ two: HELD });
  const first = hub.startJob(TRIO_RUN, { ...EAGER, runId: 77 });
  await project.waitFor('begun');
  await until(() => branches(hub).length > 0);
  expectEnding(await hub.job(TRIO_RUN), 'skipped');

  first.child.kill('SIGKILL');
  release(project);
  await first.done;
  hub.settings.denied = ['actions'];
  const blind = await hub.job(TRIO_RUN);
  expectEnding(blind, 'skipped');
  expect(blind.text).toContain('/actions/runs/77');

  expectEnding(await hub.job(TRIO_RUN, { runId: 77, attempt: 2 }), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'two', 'three']);
});

const SHIPPING = pattern(
  'shipping',
  `${agentStep('shipping', 'prepare')}
[[patterns.shipping.steps]]
name = "ship"
type = "call"
pattern = "human_gated_irreversible"
parameters = { action = 'echo ran >> "$HOME/../log/actions"; until [ -e "$HOME/../log/released" ]; do sleep 0.1; done' }
`,
).replace('[header]', '[header]\ninclude = ["human-gated-irreversible"]');

test.concurrent('an irreversible action is not done again by the job that follows a lost runner', async () => {
  const { project, hub } = await stage({}, { '.gantry/patterns/shipping.toml': SHIPPING });
  const inputs = { ...TRIO_RUN, pattern: 'shipping' };
  expectEnding(await hub.job(inputs), 'paused');
  const lost = hub.startJob({}, commented(hub, '/gantry approve yes'));
  await project.waitFor('actions');
  lost.child.kill('SIGKILL');
  release(project);
  await lost.done;

  const next = await hub.job(inputs);
  expectEnding(next, 'stopped', 1);
  expect(next.text).toContain('may have partly taken effect');
  expect(project.lines('actions')).toEqual(['ran']);
});

test.concurrent('a job that was taken for dead pushes nothing more', async () => {
  const { project, hub } = await stage({ two: `[ $nth != 1 ] || { ${HELD}; }; echo $nth > two.txt` });
  const first = hub.startJob(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  await until(() => branches(hub).length > 0);
  first.job.end();
  const { branch } = expectEnding(await hub.job(TRIO_RUN), 'complete');
  const refs = hub.git('for-each-ref');

  release(project);
  expectEnding(await first.done, 'skipped');
  expect([hub.git('for-each-ref'), hub.git('show', `${branch}:two.txt`)]).toEqual([refs, '2']);
  expect([project.count('three'), said(hub, /^card/)]).toEqual([1, []]);
});
