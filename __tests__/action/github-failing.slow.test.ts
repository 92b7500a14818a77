import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  branches,
  changedFiles,
  EAGER,
  expectEnding,
  HELD,
  labelled,
  release,
  said,
  stage,
  TRIO_RUN,
  until,
  WRITE,
} from '../support/staging.js';

const ALL_FILES = ['one.txt', 'three.txt', 'two.txt'];
const LINK_AND_PROGRESS = 2;

function expectPublishedOnce(hub, comments = 1) {
  expect(hub.pulls).toMatchObject([{ draft: false }]);
  expect(hub.comments).toHaveLength(comments);
  expect(hub.checks.map(({ name }) => name).sort()).toEqual(['gantry', 'gantry / judge']);
}

/** Types the card's commands in a new clone that has the bundle. */
function followCard({ project, hub }, { summary, outputs }) {
  const clone = join(project.root, 'rescue');
  project.git('clone', '--quiet', `file://${hub.bare}`, clone);
  copyFileSync(join(outputs['artifacts-dir'], 'run.bundle'), join(clone, 'run.bundle'));
  for (const command of summary.match(/(?<=^> git ).*/gm)) project.git('-C', clone, ...command.split(' '));
}

test.concurrent('server errors, rate limits and lost replies double nothing', async () => {
  const { project, hub } = await stage();
  hub.faults.fail(/permission/);
  hub.faults.fail(/git push/);
  hub.faults.rateLimit(/GET \/pulls/);
  for (const write of [/POST \/pulls/, /POST .*comments/, /POST \/check-runs/]) hub.faults.loseReply(write);

  expectEnding(await hub.job({ pattern: 'trio' }, { ...labelled(), ...EAGER }), 'complete');
  expectPublishedOnce(hub, LINK_AND_PROGRESS);
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
});

test.concurrent('a push whose reply is lost is not taken for a lost run', async () => {
  const { hub } = await stage();
  hub.onRequest(
    ({ line, method }) => void (line === 'git push' && method === 'POST' && hub.faults.loseReply(/git push/)),
  );
  const { branch } = expectEnding(await hub.job(TRIO_RUN), 'complete');
  expect(changedFiles(hub, branch)).toEqual(ALL_FILES);
});

test.concurrent(
  'with the API down throughout, the work is pushed, and the next job catches the reports up',
  async () => {
    const { project, hub } = await stage();
    const end = hub.faults.outage();
    const { branch } = expectEnding(await hub.job(TRIO_RUN), 'complete');
    expect([changedFiles(hub, branch), hub.pulls]).toEqual([ALL_FILES, []]);

    end();
    expectEnding(await hub.job(TRIO_RUN), 'complete');
    expectPublishedOnce(hub);
    expect(project.sessions()).toHaveLength(3);
  },
);

test.concurrent.each([
  ['git is down', (hub) => hub.faults.outage(/^git /), /could not be reached/],
  ['the token expires', (hub) => (hub.expireTokens(), () => {}), /has expired.*`app-id`/],
  ['every push is refused', (hub) => hub.faults.refusePushes(), /A rule forbids the push[^]*GH013/],
])('when %s, the run pauses with a bundle from which it continues', async (_name, fail, advice) => {
  const staged = await stage({ two: HELD });
  const { project, hub } = staged;
  const job = hub.startJob(TRIO_RUN);
  await project.waitFor('begun');
  const fix = fail(hub);
  release(project);
  const failed = await job.done;
  const outputs = expectEnding(failed, 'paused', 1);
  expect(failed.summary).toMatch(advice);
  expect(hub.checks.filter(({ name, conclusion }) => name === 'gantry' && conclusion === 'success')).toEqual([]);

  fix();
  followCard(staged, failed);
  expectEnding(await hub.job({ run: outputs.run }), 'complete');
  expect([changedFiles(hub, outputs.branch), project.sessions()]).toEqual([ALL_FILES, ['one', 'two', 'three']]);
});

test.concurrent('a rule against the branch alone loses no session', async () => {
  const { project, hub } = await stage();
  project.write({ 'hooks/update': '#!/bin/sh\ncase $1 in refs/heads/*) echo GH013 >&2; exit 1; esac\n' }, hub.bare);
  const { run, branch } = expectEnding(await hub.job(TRIO_RUN), 'paused', 1);
  expect(branches(hub)).toEqual([]);

  project.write({ 'hooks/update': '#!/bin/sh\n' }, hub.bare);
  expectEnding(await hub.job({ run }), 'complete');
  expect([changedFiles(hub, branch), project.sessions()]).toEqual([ALL_FILES, ['one', 'two', 'three']]);
});

test.concurrent('no step waits for a push', async () => {
  const { project, hub } = await stage({ two: `await_file pushing; ${WRITE}` });
  hub.onRequest(async ({ line, bytes }) => {
    if (line !== 'git push' || !bytes.includes('refs/heads/gantry/')) return;
    project.write({ pushing: '' }, project.log);
    await until(() => project.count('three') > 0);
  });
  expectEnding(await hub.job(TRIO_RUN, EAGER), 'complete');
});

test.concurrent("an App's token is renewed when it expires, and lets a workflow change through", async () => {
  const { project, hub } = await stage({
    two: `${HELD}; mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml`,
  });
  hub.app.permissions.workflows = 'write';
  const job = hub.startJob({ ...TRIO_RUN, 'app-id': hub.app.id, 'app-private-key': hub.app.privateKey });
  await project.waitFor('begun');
  hub.expireTokens();
  release(project);

  const { branch } = expectEnding(await job.done, 'complete');
  expect(changedFiles(hub, branch)).toEqual(['.github/workflows/ci.yml', ...ALL_FILES]);
  expect(hub.pulls).toMatchObject([{ draft: false, user: { login: 'acme-gantry[bot]' } }]);
  expect(said(hub, /progress/)).toHaveLength(1);
});

test.concurrent("an App's token is replaced before its time is up, with no request turned away", async () => {
  const { hub } = await stage();
  hub.app.tokenLifeMs = 240_000;
  expectEnding(await hub.job({ ...TRIO_RUN, 'app-id': hub.app.id, 'app-private-key': hub.app.privateKey }), 'complete');
  expect(hub.requests.filter(({ line }) => line.endsWith('access_tokens')).length).toBeGreaterThan(1);
  expect([...hub.requests, ...hub.gitRequests].filter(({ status }) => status === 401)).toEqual([]);
});
