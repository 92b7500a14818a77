import { expect, test } from '@jest/globals';
import {
  branches,
  changedFiles,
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

/** A run whose first session is on its branch, and whose second waits for `release`. */
async function midRun(behaviours = {}) {
  const { project, hub } = await stage({ two: HELD, ...behaviours });
  const { done } = hub.startJob(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  await until(() => hub.pulls.length > 0);
  const finish = () => (release(project), done);
  return { project, hub, branch: branches(hub)[0], finish };
}

const holds = (hub, branch, commit) => hub.git('rev-list', branch).includes(commit);

test.concurrent("a person's push is merged in at the next boundary", async () => {
  const { project, hub, branch, finish } = await midRun({ three: 'cp theirs.txt "$LOG/seen"' });
  const theirs = hub.pushAs(branch, { 'theirs.txt': 'by hand\n' });
  expectEnding(await finish(), 'complete');
  expect([holds(hub, branch, theirs), project.lines('seen')]).toEqual([true, ['by hand']]);
  expect(changedFiles(hub, branch)).toEqual(['one.txt', 'theirs.txt', 'two.txt']);
});

test.concurrent("a push that conflicts pauses the run, and both sides' work outlasts the job", async () => {
  const { project, hub, branch, finish } = await midRun();
  const theirs = hub.pushAs(branch, { 'two.txt': 'by hand\n' });
  expect((await finish()).outputs.status).toBe('paused');
  expect(hub.resolve(branch)).toBe(theirs);
  expect(said(hub, /^card/)).toEqual([expect.stringContaining('two.txt')]);

  const fixed = hub.pushAs(branch, { 'two.txt': 'done\n' });
  expectEnding(await hub.job({}, commented(hub, '/gantry resume')), 'complete');
  expect([holds(hub, branch, fixed), project.sessions()]).toEqual([true, ['one', 'two', 'three']]);
});

test.concurrent.each([
  ['force-pushed', (hub, branch) => hub.git('update-ref', `refs/heads/${branch}`, 'main')],
  ['deleted', (hub, branch) => hub.git('update-ref', '-d', `refs/heads/${branch}`)],
])('a branch that was %s is left so, until a person resumes', async (what, disturb) => {
  const { project, hub, branch, finish } = await midRun();
  disturb(hub, branch);
  const left = hub.resolve(`refs/heads/${branch}`);
  const job = await finish();
  expectEnding(job, 'paused', 1);
  expect([hub.resolve(`refs/heads/${branch}`), job.summary]).toEqual([left, expect.stringContaining(`was ${what}`)]);

  hub.git('gc', '--prune=now');
  expectEnding(await hub.job({}, commented(hub, '/gantry resume')), 'complete');
  expect(changedFiles(hub, branch)).toEqual(['one.txt', 'three.txt', 'two.txt']);
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
});

test.concurrent('a force-push between two jobs is not undone unasked', async () => {
  const { project, hub } = await stage();
  const { branch, run } = expectEnding(await hub.job({ ...TRIO_RUN, 'max-sessions': '2' }), 'paused', 1);
  hub.git('update-ref', `refs/heads/${branch}`, `${branch}^`);
  expectEnding(await hub.job({ run, 'max-sessions': '9' }), 'paused', 1);
  expect([changedFiles(hub, branch), project.count('three')]).toEqual([['one.txt'], 0]);
});

test.concurrent('a finished run whose branch now has a history of its own is still shown', async () => {
  const { hub } = await stage();
  const { branch } = expectEnding(await hub.job(TRIO_RUN), 'complete');
  hub.git('update-ref', `refs/heads/${branch}`, hub.git('commit-tree', '-m', 'Start over', 'main^{tree}'));
  expectEnding(await hub.job(TRIO_RUN), 'complete');
});

test.concurrent('a closed pull request pauses the run, and no other is opened', async () => {
  const { project, hub, finish } = await midRun();
  hub.closePull(100);
  const { run } = expectEnding(await finish(), 'paused');
  const sessions = project.sessions();
  expectEnding(await hub.job({ run }), 'paused');
  expect([hub.pulls.length, project.sessions()]).toEqual([1, sessions]);

  hub.pull(100).state = 'open';
  expectEnding(await hub.job({ run }), 'complete');
});

test.concurrent('a base that moves is merged in at the finish, workflow changes and all', async () => {
  const { hub, branch, finish } = await midRun();
  const moved = hub.pushAs('main', { '.github/workflows/ci.yml': 'on: push\n' });
  expectEnding(await finish(), 'complete');
  expect([holds(hub, branch, moved), hub.pulls[0].draft]).toEqual([true, false]);
});

test.concurrent('a push that races the last one is merged in before the run is called complete', async () => {
  const { hub } = await stage();
  let theirs;
  hub.onRequest(({ line, bytes }) => {
    const name = line === 'git push' && /refs\/heads\/(gantry\/plan-\w{8})/.exec(bytes)?.[1];
    if (!name || theirs) return;
    hub.git('branch', name);
    theirs = hub.pushAs(name, { 'theirs.txt': 'by hand\n' });
  });
  const onlyAtTheEnd = { env: { GANTRY_PUSH_INTERVAL: '1h' } };
  const { run, branch, head } = expectEnding(await hub.job(TRIO_RUN, onlyAtTheEnd), 'complete');
  expect([hub.resolve(branch), holds(hub, branch, theirs)]).toEqual([head, true]);
  expect(pushedLedger(hub, run).findLast(({ type }) => type === 'completed').commit).toBe(head);
});
