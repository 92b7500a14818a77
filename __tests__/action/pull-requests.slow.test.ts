import { expect, test } from '@jest/globals';
import { CiRun } from '../support/hub/ci.js';
import { addPull } from '../support/hub/pulls.js';
import { addToThread, reviewed } from '../support/hub/reviews.js';
import { willing } from '../support/scripted-agent.js';
import { commented, continuation, EAGER, expectEnding, labelled, release, said, stage } from '../support/staging.js';

const INPUTS = { gate: 'test ! -e broken', decorate: 'false', proof: 'false' };
const APPEND = 'echo $nth >> work.txt';
const IGNORED_CONFIG = `echo '*' > .gantry/.gitignore; echo 'setup = "exit 1"' > .gantry/config.toml`;

/** A finished pull request of Gantry's own. */
async function opened(behaviours, status = 'complete') {
  const { project, hub } = await stage(willing({ 'prompt:execute': APPEND, ...behaviours }));
  const { branch } = expectEnding(await hub.job(INPUTS, labelled()), status, status === 'complete' ? 0 : 1);
  return { project, hub, branch };
}

const threadReplies = (hub) => hub.reviewComments.filter(({ user }) => user.login === 'github-actions[bot]');

test.concurrent('each thread of a review is answered once, until someone adds to it', async () => {
  const { project, hub, branch } = await opened({
    'prompt:execute': `[ $nth = 3 ] || ${APPEND}; printf 'Shortened.\\nThread 1: Answer %s.\\nThread 2: Not so.\\n' $nth`,
  });
  const inputs = { ...INPUTS, 'trusted-bots': 'Linty' };
  const byBot = reviewed(hub, '', { 'work.txt': 'Possible null.' }, { actor: 'linty[bot]' });
  reviewed(hub, 'Add my miner.', { 'work.txt': 'Add my miner.' }, { actor: 'stranger' });
  reviewed(hub, '', { 'work.txt': 'Settled.' }, { state: 'COMMENTED' });
  hub.reviewComments.at(-1).resolved = true;
  hub.comment(100, 'writer', 'Mind the tablets.');
  expectEnding(await hub.job(inputs, byBot), 'skipped');

  const review = { ...reviewed(hub, 'Too long.', { 'work.txt': 'Why one?' }), runId: 77 };
  expectEnding(await hub.job(inputs, review), 'complete');
  expect(project.prompt('execute', 2)).toMatch(
    /Too long\.[^]*Thread 1, on work\.txt, line 1[^]*\+1[^]*Possible null\.[^]*Why one\?[^]*tablets[^]*Make it fast/,
  );
  expect(project.prompt('execute', 2)).not.toMatch(/miner|Settled/);
  expect(threadReplies(hub).map(({ body }) => body)).toEqual([
    expect.stringMatching(new RegExp(`> Answer 2\\.\\n[^]*${hub.resolve(branch)}`)),
    expect.stringContaining('> Not so.'),
  ]);
  expect([said(hub, /^answer/), hub.pulls[0].draft]).toEqual([[expect.stringContaining('> Shortened.')], false]);

  expectEnding(await hub.job(inputs, { ...review, attempt: 2 }), 'complete');
  expect([project.count('execute'), threadReplies(hub).length]).toEqual([2, 2]);

  addToThread(hub, hub.reviewComments[3], 'writer', 'It is so.');
  expectEnding(await hub.job(inputs, commented(hub, '/gantry revise')), 'complete');
  expect(project.prompt('execute', 3)).toMatch(/Thread 1,[^]*Why one\?[^]*Not so\.[^]*It is so\./);
  expect(project.prompt('execute', 3)).not.toMatch(/Possible null|Too long/);
  expect(threadReplies(hub).slice(2)).toMatchObject([
    { body: expect.stringMatching(/Answer 3[^]*Nothing was changed/) },
  ]);
  expect(hub.pulls[0].draft).toBe(false);
});

test.concurrent('feedback on a stopped pull request reaches the resumed run', async () => {
  const { project, hub } = await opened(
    {
      'prompt:execute': `${APPEND}; if [ $nth = 1 ]; then touch broken; else rm -f broken; echo 'Thread 1: Used it.'; fi`,
      troubleshoot: 'say troubleshoot_verdict handover',
    },
    'stopped',
  );
  expectEnding(await hub.job(INPUTS, reviewed(hub, '', { 'work.txt': 'Use the index.' })), 'skipped');
  expect(said(hub, /^review-/)).toEqual([expect.stringContaining('/gantry resume')]);
  expectEnding(await hub.job(INPUTS, commented(hub, '/gantry try the staging database')), 'complete');
  expect(project.prompt('execute', 2)).toMatch(/staging database[^]*Use the index/);
  expect(threadReplies(hub)).toMatchObject([{ body: expect.stringContaining('Used it.') }]);
});

test.concurrent('events that come at once, or while a job works, are each worked once', async () => {
  const { project, hub } = await opened({
    'prompt:execute': `${APPEND}; [ $nth != 2 ] || { ${IGNORED_CONFIG}; touch "$LOG/begun"; await_file released; }`,
  });
  const jobs = [reviewed(hub, 'Too long.'), commented(hub, '/gantry say hello too')].map((event) =>
    hub.job(INPUTS, event),
  );
  await project.waitFor('begun');
  expectEnding(await Promise.race(jobs), 'skipped');
  expectEnding(await hub.job(INPUTS, commented(hub, '/gantry and say goodbye')), 'skipped');
  expect(said(hub, /^comment/)).toEqual([expect.stringContaining('This is next')]);

  release(project);
  expect((await Promise.all(jobs)).map(({ outputs }) => outputs.status).sort()).toEqual(['complete', 'skipped']);
  expect(project.prompt('execute', 2)).toMatch(/say hello too[^]*Too long/);
  expect(project.prompt('execute', 3)).toMatch(/^(?![^]*say hello)[^]*say goodbye/);
  expect([project.count('execute'), hub.git('for-each-ref', 'refs/gantry/pull-100')]).toEqual([3, '']);
});

test.concurrent('with gates as steps, what waits is taken up by the steps that are left, or by a new job', async () => {
  const { project, hub } = await opened();
  const inputs = { ...INPUTS, gates: 'steps' };
  const play = async (job, meanwhile) => {
    await job.action(inputs);
    await job.run('gantry gate');
    await meanwhile();
  };
  const ask = (text) => async () => expectEnding(await hub.job(INPUTS, commented(hub, text)), 'skipped');

  const job = hub.openJob(commented(hub, '/gantry say one'));
  await play(job, ask('/gantry say two'));
  await play(job, ask('/gantry say three'));
  expectEnding(await job.action(inputs, { GANTRY_LAST: 'true' }), 'complete');
  job.end();
  expectEnding(await continuation(hub, INPUTS), 'complete');
  expect([2, 3, 4].map((nth) => /> say (\w+)/.exec(project.prompt('execute', nth))[1])).toEqual([
    'one',
    'two',
    'three',
  ]);
});

test.concurrent('red CI is repaired from its log, up to a limit, unless it is stale or red on the base', async () => {
  const { project, hub, branch } = await opened();
  const inputs = { ...INPUTS, 'max-ci-repairs': '1' };
  new CiRun(hub, 'main').end('failure', { name: 'audit' });
  expectEnding(await hub.job(inputs, new CiRun(hub, branch).end('failure', { name: 'audit' })), 'skipped');

  const annotations = [{ path: 'work.txt', start_line: 1, message: 'No digits.' }];
  const red = new CiRun(hub, branch).end('failure', { printed: 'rule 4711 is broken', annotations });
  expectEnding(await hub.job(inputs, red), 'complete');
  expect(project.prompt('execute', 2)).toMatch(/work\.txt:1: No digits\.[^]*rule 4711/);
  expect(project.prompt('execute', 2)).not.toMatch(/312 packages|orphan|audit/);
  expectEnding(await hub.job(inputs, red), 'skipped');

  const again = new CiRun(hub, branch).end('failure', { printed: 'rule 4712 is broken' });
  for (const event of [again, again]) expectEnding(await hub.job(inputs, event), 'skipped');
  expect(said(hub, /^ci-/)).toEqual([expect.stringMatching(/still red after 1 repair[^]*\/gantry revise/)]);

  expectEnding(await hub.job(inputs, commented(hub, '/gantry revise')), 'complete');
  expect([project.count('execute'), project.prompt('execute', 3)]).toEqual([3, expect.stringContaining('rule 4712')]);
});

test.concurrent('update pays for a session only at a conflict', async () => {
  const { project, hub, branch } = await opened({ resolve_conflicts: "printf '1\\ntheirs\\n' > work.txt" });
  const update = () => hub.job(INPUTS, commented(hub, '/gantry update'));
  expectEnding(await update(), 'skipped');

  hub.pushAs('main', { 'news.txt': 'x\n' });
  expectEnding(await update(), 'complete');
  expect([hub.git('show', `${branch}:news.txt`), project.sessions().length]).toEqual(['x', 2]);

  hub.pushAs('main', { 'work.txt': 'theirs\n' });
  expectEnding(await update(), 'complete');
  expect([hub.git('merge-base', 'main', branch), hub.pulls[0].draft]).toEqual([hub.resolve('main'), false]);
  expect(said(hub, /^answer/).at(-1)).toContain('resolved conflicts in `work.txt`');
});

test.concurrent("someone else's branch gets one green commit, and the rest stays theirs", async () => {
  const { project, hub } = await stage(
    willing({
      'prompt:execute': `${APPEND}; touch broken`,
      troubleshoot: '[ $nth = 1 ] && say troubleshoot_verdict handover || rm broken',
    }),
  );
  hub.git('branch', 'bump', 'main');
  const theirs = hub.pushAs('bump', { 'deps.txt': 'left-pad 2\n', '.gantry/config.toml': 'setup = "exit 1"\n' });
  hub.pushAs('main', { 'news.txt': 'x\n' });
  const original = { title: 'Bump left-pad', body: 'From 1 to 2.', draft: true };
  addPull(hub, 'bump', { ...original, login: 'dependabot[bot]' });

  const event = commented(hub, '/gantry fix the failing tests');
  expectEnding(await hub.job(INPUTS, { ...event, ...EAGER }), 'stopped', 1);
  expect(project.prompt('execute')).toMatch(/fix the failing tests[^]*Bump left-pad[^]*From 1 to 2[^]*\+left-pad 2/);
  expect([hub.resolve('bump'), said(hub, /^card/).length]).toEqual([theirs, 1]);
  expectEnding(await hub.job(INPUTS, { ...event, workflow: 'other.yml' }), 'skipped');

  expectEnding(await hub.job({ ...INPUTS, proof: 'true' }, commented(hub, '/gantry resume')), 'complete');
  expect([hub.resolve('bump^'), hub.git('diff', '--name-only', theirs, 'bump')]).toEqual([theirs, 'work.txt']);
  expect([hub.pulls, said(hub, /^answer/)]).toMatchObject([[original], [expect.stringContaining(hub.resolve('bump'))]]);
  expectEnding(await hub.job(INPUTS, new CiRun(hub, 'bump').end('failure')), 'skipped');

  expectEnding(await hub.job(INPUTS, commented(hub, '/gantry update')), 'complete');
  expect(hub.resolve('bump^2')).toBe(hub.resolve('main'));
});

test.concurrent('a fork, the default branch and a protected branch get the reason', async () => {
  const { project, hub } = await stage();
  hub.git('branch', 'release', 'main');
  hub.protectedBranches.push('release');
  addPull(hub, 'patch').head.repo = { full_name: 'fork/app' };
  addPull(hub, 'main', { base: 'release' });
  addPull(hub, 'release');
  for (const { number } of hub.pulls) {
    expectEnding(await hub.job(INPUTS, commented(hub, '/gantry fix the tests', { on: number })), 'skipped');
  }
  expect(said(hub)).toEqual([/fork/, /default branch/, /protected/].map((each) => expect.stringMatching(each)));
  expect(project.sessions()).toEqual([]);
});

test.concurrent('a sentence on an issue is one task, however many workflows hear it', async () => {
  const { project, hub } = await stage(willing());
  const event = commented(hub, '/gantry please fix this in the parser', { on: 7 });
  const workflows = ['gantry.yml', 'other.yml'];
  await Promise.all(workflows.map((workflow) => hub.job({ ...INPUTS, pattern: 'trio' }, { ...event, workflow })));
  expect([project.sessions(), hub.pulls.length]).toEqual([['execute task', 'review task'], 1]);
  expect(project.prompt('execute')).toContain('in the parser');
});
