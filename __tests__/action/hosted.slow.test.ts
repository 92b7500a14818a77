import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  branches,
  changedFiles,
  EAGER,
  expectEnding,
  HELD,
  release,
  said,
  stage,
  TRIO_RUN,
  until,
} from '../support/staging.js';

const WORKFLOW = '.github/workflows/ci.yml';
const ALL_FILES = ['one.txt', 'three.txt', 'two.txt'];

test.concurrent('a workflow that is edited before the first push is merged in, and no session runs twice', async () => {
  const { project, hub } = await stage({ one: HELD }, { [WORKFLOW]: 'name: First\n' });
  const { done } = hub.startJob(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  hub.pushAs('main', { [WORKFLOW]: 'name: Second\n' });
  release(project);

  const { branch } = expectEnding(await done, 'complete');
  expect([changedFiles(hub, branch), project.sessions().length, hub.pulls.length]).toEqual([ALL_FILES, 3, 1]);
});

test.concurrent('where that merge conflicts, the state is pushed alone, and the next job continues', async () => {
  const repair = 'echo both > one.txt';
  const { project, hub } = await stage({ one: HELD, 'prompt:resolve-merge': repair }, { [WORKFLOW]: 'name: First\n' });
  const { done } = hub.startJob({ ...TRIO_RUN, 'max-sessions': '2' }, EAGER);
  await project.waitFor('begun');
  hub.pushAs('main', { [WORKFLOW]: 'name: Second\n', 'one.txt': 'theirs\n' });
  release(project);

  const paused = await done;
  expect([paused.text, branches(hub)]).toEqual([expect.stringContaining('A workflow was edited on main'), []]);
  const { branch } = expectEnding(await hub.job({ run: paused.outputs.run, 'max-sessions': '9' }), 'complete');
  expect([changedFiles(hub, branch), project.count('one'), project.count('two')]).toEqual([ALL_FILES, 1, 1]);
});

test.concurrent("a timeout in GitHub's check for workflows is waited out, or else named", async () => {
  const { project, hub } = await stage({ three: HELD });
  const { child, done } = hub.startJob(TRIO_RUN);
  await project.waitFor('begun');
  hub.faults.refusePushes('Unable to determine if workflow can be created or updated due to timeout');
  child.kill('SIGINT');
  expect((await done).text).toContain('GitHub timed out while it checked the push');

  // Each try is one push with the branch and one without, and any other trouble gets three tries.
  let refusals = 0;
  hub.onRequest(
    ({ line, method }) => line === 'git push' && method === 'POST' && ++refusals > 6 && (hub.faults.pushRefusal = ''),
  );
  release(project);
  expectEnding(await hub.job(TRIO_RUN), 'complete');
});

test.concurrent(
  'the branch that an earlier job left in the workspace is not the base, but one that a step chose is',
  async () => {
    const { project, hub } = await stage();
    hub.git('branch', 'feature');
    hub.pushAs('feature', { 'feature.txt': '' });
    const clone = (workspace) => project.git('clone', '--quiet', '--branch', 'feature', hub.bare, workspace);

    const { branch } = expectEnding(await hub.job(TRIO_RUN, { leftOver: clone }), 'complete');
    expect(changedFiles(hub, branch)).toEqual(ALL_FILES);
    expectEnding(await hub.job({ ...TRIO_RUN, restart: 'true' }, { prepare: clone }), 'complete');
    expect(hub.pulls.map(({ base }) => base.ref)).toEqual(['main', 'feature']);
  },
);

test.concurrent("no job asks for every pull request's ref", async () => {
  const { hub } = await stage();
  expectEnding(await hub.job(TRIO_RUN), 'complete');
  const listings = hub.gitRequests.map(({ bytes }) => bytes.toString()).filter((body) => body.includes('ls-refs'));
  expect(listings.length).toBeGreaterThan(3);
  expect(listings.filter((body) => !body.includes('ref-prefix refs/'))).toEqual([]);
});

test.concurrent('after a cancel during a gate, the last step pauses the run and starts nothing', async () => {
  const { project, hub } = await stage();
  const inputs = { plan: 'plan.md', pattern: 'task', gates: 'steps', gate: `touch ${project.log}/begun; sleep 100` };
  const job = hub.openJob();
  await job.action(inputs);
  const gate = job.startRun('exec gantry gate');
  await project.waitFor('begun');
  gate.child.kill('SIGINT');
  await gate.done;

  const last = await job.action(inputs, { GANTRY_LAST: 'true', GANTRY_JOB_STATUS: 'cancelled' });
  expect(existsSync(join(expectEnding(last, 'paused')['artifacts-dir'], 'ledger.jsonl'))).toBe(true);
  expect([last.summary, project.sessions(), hub.dispatches]).toEqual([expect.stringContaining('cancelled'), [], []]);
});

test.concurrent.each(['SIGINT', 'SIGKILL'])('after %s in a session, the last step catches up', async (signal) => {
  const { project, hub } = await stage({ two: HELD });
  const inputs = { ...TRIO_RUN, gates: 'steps' };
  const job = hub.openJob(EAGER);
  const { child, done } = job.startAction(inputs);
  await project.waitFor('begun');
  await until(() => hub.comments.length > 0);
  const restore = hub.faults.outage();
  child.kill(signal);
  await done;
  restore();

  const last = await job.action(inputs, { GANTRY_LAST: 'true', GANTRY_JOB_STATUS: 'cancelled' });
  expect(expectEnding(last, 'paused')['artifacts-dir']).toBeTruthy();
  expect(said(hub, /^card/)).toEqual([expect.stringContaining('cancelled')]);
  expect([hub.pulls[0].body, hub.statuses[0].state]).toEqual([expect.not.stringContaining('In progress'), 'pending']);
});

test.concurrent('after a failed preparation, the last step starts no run by itself', async () => {
  const { hub } = await stage();
  const last = await hub.openJob().action({ ...TRIO_RUN, gates: 'steps' }, { GANTRY_LAST: 'true' });
  expectEnding(last, 'skipped');
  expect([last.text, hub.gitRequests]).toEqual([expect.stringContaining('An earlier step failed'), []]);
});

test.concurrent('a sandbox that cannot be had is a warning, with the reason', async () => {
  const { project, hub } = await stage();
  project.write({ 'bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1\n' }, project.root);
  const { text } = await hub.job({ ...TRIO_RUN, sandbox: 'auto' });
  expect(text).toMatch(/^::warning.*There is no sandbox.*(no namespaces|only on Linux)/m);
});
