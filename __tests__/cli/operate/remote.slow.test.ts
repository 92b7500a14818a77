import { expect, test } from '@jest/globals';
import {
  changedFiles,
  commented,
  EAGER,
  expectEnding,
  HELD,
  pushedLedger,
  release,
  stage,
  TRIO_RUN,
} from '../../support/staging.js';

/** The project's own checkout plays the laptop. */
async function stageWithLaptop(behaviours) {
  const { project, hub } = await stage(behaviours);
  project.git('remote', 'add', 'origin', hub.bare);
  return { project, hub };
}

const runOn = (hub) => hub.git('for-each-ref', '--format=%(refname)', 'refs/gantry').split('/')[2];

test('a laptop takes a paused run from GitHub, hands it back, and a job finishes it', async () => {
  const { project, hub } = await stageWithLaptop();
  const { run, branch } = expectEnding(await hub.job({ ...TRIO_RUN, 'max-sessions': '1' }), 'paused', 1);

  const { stderr } = await project.run(3, 'resume', run, '--max-sessions', '2', '--sandbox', 'off');
  expect(stderr).toContain('The run is back on origin');
  expect(changedFiles(hub, branch)).toEqual(['one.txt', 'two.txt']);

  expectEnding(await hub.job(TRIO_RUN, commented(hub, '/gantry resume max-sessions=9')), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
  expect(JSON.parse((await project.cli('status', '--json')).stdout).status).toBe('complete');
});

test('a run that a laptop finishes moves no home branch, and a job then marks its pull request ready', async () => {
  const { project, hub } = await stageWithLaptop();
  const { run, branch } = expectEnding(await hub.job({ ...TRIO_RUN, 'max-sessions': '1' }), 'paused', 1);
  hub.pushAs('main', { 'later.txt': 'Meanwhile.\n' });

  const { head } = await project.run(0, 'resume', run, '--max-sessions', '9', '--sandbox', 'off');
  expect(hub.git('rev-parse', branch)).toBe(head);
  expect(project.files(head)).toEqual(expect.arrayContaining(['three.txt', 'later.txt']));
  expect(project.files('main')).not.toContain('one.txt');

  await hub.job(TRIO_RUN, commented(hub, '/gantry resume'));
  expect(hub.pulls.map(({ draft }) => draft)).toEqual([false]);
});

test('a run that a job holds is not taken, but can be paused and then aborted from a laptop', async () => {
  const { project, hub } = await stageWithLaptop({ one: HELD });
  const job = hub.startJob(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  const run = runOn(hub);

  expect((await project.run(2, 'resume', run)).stderr).toMatch(/still going in http[^]*gantry pause[^]*--force/);
  expect((await project.cli('pause', run)).stdout).toContain('will pause');
  release(project);
  expect((await job.done).outputs.status).toBe('paused');

  await project.cli('abort', run);
  expect(pushedLedger(hub, run).findLast(({ stop }) => stop).stop.kind).toBe('aborted');
});

test('--force takes a run from a job that died', async () => {
  const { project, hub } = await stageWithLaptop({
    one: '[ "$nth" -gt 1 ] || { touch "$LOG/begun"; await_file released; }',
  });
  const job = hub.startJob(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  job.child.kill('SIGKILL');
  release(project);
  await job.done;

  await project.run(0, 'resume', runOn(hub), '--force', '--sandbox', 'off');
  expect(pushedLedger(hub, runOn(hub)).some(({ type }) => type === 'completed')).toBe(true);
});

test('with the remote out of reach the copy can be read, but no session starts unclaimed', async () => {
  const { project, hub } = await stageWithLaptop();
  const { run } = expectEnding(await hub.job({ ...TRIO_RUN, 'max-sessions': '1' }), 'paused', 1);
  await project.cli('status', run);
  project.git('remote', 'set-url', 'origin', `${hub.bare}.gone`);

  expect((await project.cli('status')).text).toMatch(/Paused[^]*may be out of date/);
  await project.run(3, 'resume', '--max-sessions', '9', '--sandbox', 'off');
  expect(project.sessions()).toEqual(['one']);
});
