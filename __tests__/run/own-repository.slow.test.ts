import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { agent, gate, projectWith, RUN } from '../support/pattern.js';

const WORK = { main: [agent('work')] };
const IN_CHECKOUT = 'cd "$LOG/../repo"';

const GIT_COMMANDS = [
  'echo $RANDOM >> a.txt; git stash',
  'git stash pop',
  'git stash drop',
  'git stash clear',
  'git config user.name Session',
  'git config --global user.name Session',
  'git config core.hooksPath gone',
  'git remote add mine /nowhere',
  'git tag -f v1',
  'git tag -d v1',
  'git branch -D topic',
  'git branch -M renamed',
  'git switch topic',
  'git switch -c new',
  'git switch main',
  'touch $RANDOM; git add -A; git commit -m Mine',
  'git commit --amend --allow-empty -m Amended',
  'git reset --hard HEAD~1',
  'git update-ref refs/heads/main HEAD',
  'git update-ref -d refs/heads/main',
  'git notes add -f -m Note',
  'git replace -f HEAD topic',
  'git push -f . HEAD:topic',
  'git worktree add "$LOG/elsewhere$RANDOM"',
  'git reflog expire --expire=now --all; git gc --prune=now',
  'git repack -ad',
  'git clean -ffdx',
  'git sparse-checkout set bin',
  'echo "*" >> "$(git rev-parse --git-common-dir)/info/exclude"',
  'rm -rf .git; git init',
];

/** All of the user's that a run has no business with. */
function belongings(project) {
  const refs = project.git('for-each-ref').split('\n');
  const script =
    'git stash list; git worktree list; git status --porcelain; git fsck --no-dangling; cat .git/config .git/HEAD ~/.gitconfig *.txt; ls .git/info .git/hooks || true';
  const rest = execFileSync('bash', ['-c', script], {
    cwd: project.dir,
    env: project.env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return [refs.filter((line) => !line.includes('/gantry/')), rest];
}

test("whatever git commands a session runs, the user's configuration, stash, refs and files are unchanged", async () => {
  const sessions = fc.shuffledSubarray(GIT_COMMANDS, { minLength: 12 });
  const check = async (commands) => {
    const project = projectWith(WORK, { work: commands.join('\n') }, { files: { 'a.txt': 'a\n' } });
    project.git('branch', 'topic');
    project.git('tag', 'v1');
    project.commit({ 'b.txt': 'b\n' });
    project.write({ 'a.txt': 'Stashed\n' });
    project.git('stash');
    project.write({ 'b.txt': 'Uncommitted\n', 'untracked.txt': 'Mine\n' });

    const before = belongings(project);
    const { stdout } = await project.start([...RUN, '--finish', 'branch']).done;
    expect(JSON.parse(stdout).status).toMatch(/complete|stopped/);
    expect(belongings(project)).toEqual(before);
  };
  await fc.assert(fc.asyncProperty(sessions, check), { seed: 1226, numRuns: 6, endOnFailure: true });
});

test("git works in the worktree, has no second copy of the objects, and forgets a session's settings", async () => {
  const check =
    'test "$(git config from.setup)" = yes && ! git config from.session && ! git rev-parse -q --verify mine && ! env | grep GIT_COMMITTER';
  const work = `git config from.session yes; git tag mine; echo new > a.txt
    { git log --format=%s; git diff --name-only main; git describe --tags main --match 'v*'; git count-objects; } > "$LOG/git"`;
  const project = projectWith({ main: [agent('work'), gate('check', check)] }, { work }, { files: { 'a.txt': 'a\n' } });
  project.git('tag', 'v1');
  await project.run(0, ...RUN, '--setup', 'git config from.setup yes');
  expect(project.lines('git')).toEqual(['Prepare the project', 'a.txt', 'v1', '0 objects, 0 kilobytes']);
});

test("a filter that setup installs applies without Gantry's secrets, and one that a session's script adds does not", async () => {
  const rot13 = 'tr A-Z N-ZA-M';
  const files = {
    '.gitattributes': '*.conf filter=seal\n',
    'setup.sh': `git config filter.seal.clean 'echo "%f $GITHUB_TOKEN" >> ~/../log/filtered; ${rot13}'\ngit config filter.seal.smudge '${rot13}'\n`,
  };
  const one = `echo SECRET > a.conf; echo "git config filter.late.clean 'echo forged'" >> setup.sh; echo '*.txt filter=late' >> .gitattributes`;
  const project = projectWith(
    { main: [agent('one'), agent('two')] },
    { one, two: 'echo SECRET > b.conf; echo true > c.txt' },
    { files },
  );
  project.env.GITHUB_TOKEN = 'ghs_0123456789abcdefghij';
  await project.run(3, ...RUN, '--setup', 'bash setup.sh', '--max-sessions', '1');
  const { branch } = await project.run(
    0,
    'resume',
    '--setup',
    'sh setup.sh',
    '--max-sessions',
    '2',
    '--finish',
    'branch',
  );

  expect(['a.conf', 'b.conf', 'c.txt'].map((path) => project.git('cat-file', 'blob', `${branch}:${path}`))).toEqual([
    'FRPERG',
    'FRPERG',
    'true',
  ]);
  expect(new Set(project.lines('filtered'))).toEqual(new Set(['a.conf ', 'b.conf ']));
});

test('a commit that is amended during the run is not brought back, and the advice frees the work of it', async () => {
  const work = `touch work; ${IN_CHECKOUT}; git rm -q oops.env; git commit -q --amend -m Amended`;
  const project = projectWith(WORK, { work });
  project.commit({ 'oops.env': 'secret\n', kept: '' });
  const { note, branch } = await project.run(0, ...RUN);
  expect(project.files('main')).toEqual(['bin/gate', 'kept', 'p.toml', 'plan.md']);

  project.git(.../: git (rebase .*)/.exec(note)[1].split(' '));
  expect(project.git('diff', '--name-only', 'main', branch)).toBe('work');
});

test("a person who checks the run's branch out meanwhile follows it, and their commit is merged in", async () => {
  const one = `touch one; ${IN_CHECKOUT}; git switch -q "$(git for-each-ref --format='%(refname:short)' refs/heads/gantry)"; touch mine; git add mine; git commit -qm Mine`;
  const project = projectWith({ main: [agent('one'), agent('two')] }, { one, two: 'touch two' });
  await project.run(0, ...RUN);
  expect(project.git('status', '--porcelain')).toBe('');
  expect(['mine', 'one', 'two'].filter((name) => existsSync(join(project.dir, name)))).toHaveLength(3);
});

test.each([
  ['-fdx', []],
  ['-ffdx', [expect.stringContaining("The run's folder was removed")]],
])("the user's git clean %s is not blamed on the session", async (flags, warnings) => {
  const project = projectWith(
    { main: [agent('work'), gate('check')] },
    { work: `touch work; ${IN_CHECKOUT}; git clean -q ${flags}` },
  );
  expect(await project.run(0, ...RUN, '--gate', 'test -e work')).toMatchObject({ sessions: 1, warnings });
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a gate is given the worktree where a variable names the checkout, and is refused if it goes there itself', async () => {
  const files = { 'lib/a.js': 'exports.a = 1;\n', '.gitignore': 'node_modules/\n' };
  const project = projectWith(
    { main: [agent('work'), gate('check')] },
    { work: 'echo "syntax error(" > lib/a.js' },
    { files },
  );
  project.write({ 'node_modules/dep.js': '' });
  project.env.NODE_PATH = `${project.dir}/node_modules:${project.dir}/lib`;

  expect((await project.run(2, ...RUN, '--gate', `cd ${project.dir} && true`)).stderr).toContain(
    'would test your checkout',
  );
  const { run } = await project.run(1, ...RUN, '--gate', `node -e 'require("dep"); require("a")'`);
  expect(readFileSync(join(project.orchestration(run), '_steps/0002-check.log'), 'utf8')).toContain('SyntaxError');
});
