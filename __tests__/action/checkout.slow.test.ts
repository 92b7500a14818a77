import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { TOKEN } from '../support/hub/hub.js';
import { changedFiles, expectEnding, HELD, release, stage, TRIO_RUN, WRITE } from '../support/staging.js';

const ALL_FILES = ['one.txt', 'three.txt', 'two.txt'];

function lengthen({ project, hub }, commits) {
  const each = 'commit refs/heads/main\ncommitter A <a@example.invalid> 1700000000 +0000\ndata 0\n';
  const input = `${each}from refs/heads/main^0\n\n${`${each}\n`.repeat(commits - 1)}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: hub.bare, env: project.env, input });
}

/** Job options for a workspace that an earlier step has cloned. */
function cloned({ project, hub }, flags = [], then = () => {}) {
  return {
    prepare(workspace) {
      project.git('clone', '--quiet', ...flags, `file://${hub.bare}`, workspace);
      then((...args) => project.git('-C', workspace, ...args), workspace);
    },
  };
}

test.concurrent.each([
  ['a full clone', [], (commits) => commits > 200],
  ['a depth-1 clone', ['--depth=1'], (commits) => commits < 60],
  ['an empty workspace', undefined, (commits) => commits < 60],
])(
  'in %s, a base that moves on is merged, and history is neither cut nor fetched whole',
  async (_name, flags, fits) => {
    const staged = await stage({ two: HELD });
    const { project, hub } = staged;
    lengthen(staged, 200);
    const { job, done } = hub.startJob(TRIO_RUN, flags && cloned(staged, flags));
    await project.waitFor('begun');

    // The base takes in a branch that left it long before the clone's history begins.
    hub.git('branch', 'old', 'main~5');
    hub.pushAs('old', { 'old.txt': '' });
    hub.pulls.push({ number: 1, base: { ref: 'main' }, head: { ref: 'old' } });
    hub.mergePull(1);
    lengthen(staged, 9);
    release(project);

    const { branch } = expectEnding(await done, 'complete');
    expect(hub.git('merge-base', 'main', branch)).toBe(hub.resolve('main'));
    expect(changedFiles(hub, branch)).toEqual(ALL_FILES);
    expect(fits(Number(project.git('-C', job.workspace, 'rev-list', '--count', 'HEAD')))).toBe(true);
  },
);

test.concurrent("a later job has the run's own history, on a base that has moved far", async () => {
  const staged = await stage({ three: `git log --format=%s > "$LOG/history"; ${WRITE}` });
  const { project, hub } = staged;
  const { run } = expectEnding(await hub.job({ ...TRIO_RUN, 'max-sessions': '2' }), 'paused', 1);
  lengthen(staged, 40);
  const { branch } = expectEnding(
    await hub.job({ run, 'max-sessions': '3' }, cloned(staged, ['--depth=1'])),
    'complete',
  );
  expect(project.lines('history')).toHaveLength(3);
  expect(hub.git('merge-base', 'main', branch)).toBe(hub.resolve('main'));
});

test.concurrent("an earlier step's credentials are out of reach, and its key file is not committed", async () => {
  const staged = await stage({
    one: `git config --list > "$LOG/seen"; cat .git/config .git/modules/*/*/config "$LOG"/git-credentials-* >> "$LOG/seen"; git add -A; ${WRITE}`,
  });
  const { project, hub } = staged;
  const header = `AUTHORIZATION: basic ${Buffer.from('x-access-token:left-behind').toString('base64')}`;
  const key = `http.${hub.url}/.extraheader`;
  const included = join(project.log, 'git-credentials-1.config');
  const options = cloned(staged, [], (git, workspace) => {
    git('config', key, header);
    git('config', '--file', included, key, header);
    git('config', `includeIf.gitdir:${workspace}/.git.path`, included);
    git('remote', 'set-url', 'origin', hub.url.replace('//', '//x-access-token:left-behind@'));
    project.write({ 'cloud-key.json': '{}', '.git/modules/lib/a/HEAD': '' }, workspace);
    git('config', '--file', '.git/modules/lib/a/config', key, header);
  });
  const { job, done } = hub.startJob(TRIO_RUN, options);

  expect(changedFiles(hub, expectEnding(await done, 'complete').branch)).toEqual(ALL_FILES);
  expect(project.lines('seen').join('\n')).toMatch(/^(?![^]*(left-behind|extraheader))[^]*remote\.origin\.url/i);
  expect(existsSync(join(job.workspace, 'cloud-key.json'))).toBe(true);
  expect(hub.gitRequests.filter(({ status }) => status === 401)).toEqual([]);
});

test.concurrent("a header in the runner's own git configuration is not sent beside ours", async () => {
  const staged = await stage();
  const { project, hub } = staged;
  addSubmodule(staged, `${hub.url}/acme/app.git`);
  project.git('config', '--global', `http.${hub.url}/.extraheader`, 'AUTHORIZATION: basic c3RhbGU6c3RhbGU=');
  expectEnding(await hub.job({ ...TRIO_RUN, submodules: 'true' }), 'complete');
  expect(hub.gitRequests.filter(({ status }) => status === 401)).toEqual([]);
});

test.concurrent('hooks that setup installs neither stop a boundary nor see the token', async () => {
  const { project, hub } = await stage();
  const hooks = 'pre-commit pre-push post-checkout reference-transaction';
  const setup = `mkdir .git/hooks; for hook in ${hooks}; do printf '#!/bin/sh\\nenv >> ${project.log}/hooked; exit 1\\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done`;
  const { branch } = expectEnding(await hub.job({ ...TRIO_RUN, setup }), 'complete');
  expect([changedFiles(hub, branch), project.lines('hooked')]).toEqual([ALL_FILES, []]);
});

test.concurrent("what a session configures cannot lead a later step's push elsewhere", async () => {
  const { project, hub } = await stage();
  project.agent({ '*': `git config url.${hub.url}/acme/elsewhere.insteadOf ${hub.url}/acme/app; ${WRITE}` });
  const job = hub.openJob();
  const inputs = { ...TRIO_RUN, gates: 'steps' };
  await job.action(inputs);
  await job.run('gantry gate');
  expectEnding(await job.action(inputs), 'complete');
  expect(hub.gitRequests.filter(({ url }) => url.pathname.includes('elsewhere'))).toEqual([]);
});

test.concurrent("a self-hosted runner's workspace is used again for another run", async () => {
  const { project, hub } = await stage();
  const job = hub.openJob();
  expectEnding(await job.action(TRIO_RUN), 'complete');
  const moved = hub.pushAs('main', { 'plan.md': '# Build more\n' });

  const { branch } = expectEnding(await hub.job(TRIO_RUN, { env: { GITHUB_WORKSPACE: job.workspace } }), 'complete');
  expect([hub.resolve(`${branch}~3`), project.count('one')]).toEqual([moved, 2]);
});

const asRoot = process.getuid() === 0 ? test.concurrent : test.skip;

asRoot("as root in a container, where the workspace is another user's, the agent can use git", async () => {
  const { hub } = await stage({ one: `git status || exit 1; ${WRITE}` });
  expectEnding(await hub.job(TRIO_RUN, { prepare: (workspace) => chownSync(workspace, 1001, 1001) }), 'complete');
});

function addSubmodule({ project, hub }, url) {
  project.write({ '.gitmodules': `[submodule "lib"]\npath = lib\nurl = ${url}\n` });
  project.git('add', '.gitmodules');
  project.git('update-index', '--add', '--cacheinfo', `160000,${hub.resolve('main')},lib`);
  project.git('commit', '--quiet', '--message', 'Add a submodule');
  project.git('push', '--quiet', hub.bare, 'main');
}

test.concurrent('a submodule on the same server is checked out with the token, which is not left in it', async () => {
  const staged = await stage({ one: `cat lib/plan.md .git/modules/lib/config > "$LOG/seen"; ${WRITE}` });
  addSubmodule(staged, 'git@127.0.0.1:acme/app.git');
  const { branch } = expectEnding(await staged.hub.job({ ...TRIO_RUN, submodules: 'true' }), 'complete');
  expect(changedFiles(staged.hub, branch)).toEqual(ALL_FILES);
  expect(readFileSync(join(staged.project.log, 'seen'), 'utf8')).toMatch(/^# Build it(?![^]*extraheader)/);
});

test.concurrent("a submodule's host that asks for credentials gets none, and the job says so", async () => {
  const staged = await stage();
  const { project, hub } = staged;
  const offered = [];
  const server = createServer(({ headers }, response) => {
    offered.push(headers.authorization);
    response.writeHead(401, { 'www-authenticate': 'Basic realm="private"' }).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  project.onClose(() => server.close());
  project.write({ ask: '#!/bin/sh\necho asked\n' }, project.bin);
  addSubmodule(staged, `http://127.0.0.1:${server.address().port}/lib.git`);

  const { code, text } = await hub.job({ ...TRIO_RUN, submodules: 'true' }, { env: { GIT_ASKPASS: 'ask' } });
  expect([code, text]).toEqual([2, expect.stringContaining('submodules could not be fetched')]);
  expect([new Set(offered), project.sessions(), text.includes(TOKEN)]).toEqual([new Set([undefined]), [], false]);
});
