import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, each, gate, patternFile, projectWith, RUN, taskFile } from '../support/pattern.js';
import { Project } from '../support/project.js';

const WORK = { main: [agent('work')] };
const leftOutOf = (project, run) => project.ledger(run).flatMap(({ leftOut = [] }) => leftOut);

test('a large folder that is moved is no flood of new files', async () => {
  const files = Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`docs/${n}.md`, `${n}\n`]));
  const project = projectWith(WORK, { work: 'mv docs manual' }, { files });
  await project.run(0, ...RUN);
  expect(project.files('main').filter((path) => path.startsWith('manual/'))).toHaveLength(1100);
});

test('a folder can become a link, a file a folder, and an ignored file be added by force', async () => {
  const work =
    'mv d e; echo 22 > e/a; ln -s e d; rm f; mkdir f; touch f/g; mkdir lib; touch lib/x.js lib/y.js; git add -f lib/x.js';
  const project = projectWith(WORK, { work }, { files: { 'd/a': '1\n', f: '1\n', '.gitignore': 'lib/\n' } });
  await project.run(0, ...RUN);
  expect(project.files('main')).toEqual(['.gitignore', 'bin/gate', 'd', 'e/a', 'f/g', 'lib/x.js', 'p.toml', 'plan.md']);
});

test("a gate sees no empty folder of a session's, since the commit has none, but does see setup's", async () => {
  const project = projectWith(
    { main: [agent('work'), gate('check', 'test -d cache && test ! -d logs')] },
    { work: 'mkdir -p logs/old; touch a' },
  );
  expect((await project.run(0, ...RUN, '--setup', 'mkdir cache')).status).toBe('complete');
});

test('an edit to a file that setup made is named, and a nested repository is kept aside', async () => {
  const project = projectWith(WORK, { work: 'echo more >> lock.json; git init -q app; echo work > app/main.js' });
  const { run } = await project.run(0, ...RUN, '--setup', 'touch lock.json');
  const leftOut = leftOutOf(project, run);
  expect(leftOut.map(({ path }) => path)).toEqual(['app/', 'lock.json']);
  expect(readFileSync(join(project.orchestration(run), /_local\S+/.exec(leftOut[0].why)[0], 'main.js'), 'utf8')).toBe(
    'work\n',
  );
});

function withSubmodule(check, work) {
  const library = new Project({ 'lib.txt': 'one\n' });
  const project = projectWith({ main: [agent('work'), gate('check', check)] }, { work });
  project.git('config', '--global', 'protocol.file.allow', 'always');
  project.git('submodule', 'add', '--quiet', library.dir, 'lib');
  project.commit({});
  return project;
}

test('a submodule is not moved to a commit that exists only in the worktree', async () => {
  const project = withSubmodule('grep one lib/lib.txt', 'cd lib && echo two > lib.txt && git commit -qam Two');
  const base = project.git('rev-parse', 'HEAD');
  const { run, head } = await project.run(0, ...RUN, '--setup', 'git submodule update --init');
  expect([head, leftOutOf(project, run).map(({ path }) => path)]).toEqual([base, ['lib']]);
});

test.each([
  ['is checked out', ['--setup', 'git submodule update --init']],
  ['is not checked out', []],
])('a file written into a submodule that %s is named and kept aside, and no gate sees it', async (_, options) => {
  const project = withSubmodule('test ! -e lib/new.txt', 'echo work > lib/new.txt; touch a');
  const { run } = await project.run(0, ...RUN, ...options);
  const [{ path, why }] = leftOutOf(project, run);
  expect([path, project.files('main')]).toEqual(['lib/', expect.arrayContaining(['a', 'lib'])]);
  expect(readFileSync(join(project.orchestration(run), /_local\S+/.exec(why)[0], 'new.txt'), 'utf8')).toBe('work\n');
});

test("what setup puts in a submodule's folder stays there", async () => {
  const project = withSubmodule('test -e lib/vendored', 'touch a');
  const { run } = await project.run(0, ...RUN, '--setup', 'touch lib/vendored');
  expect(leftOutOf(project, run)).toEqual([]);
});

test('a file that was committed with CRLF and then marked as text changes only when a session changes it', async () => {
  const files = { 'guarded.txt': 'one\r\n', 'edited.txt': 'one\r\n', 'run.sh': 'one\r\n' };
  const project = projectWith(WORK, { work: 'touch guarded.txt; echo two >> edited.txt; chmod +x run.sh' }, { files });
  project.write({ '.gitattributes': '*.txt text\n*.sh text\n' });
  project.git('add', '.gitattributes');
  project.git('commit', '--quiet', '--message', 'Mark text files');
  const { base, head } = await project.run(0, ...RUN, '--protect', 'guarded.txt', '--finish', 'branch');
  expect(project.git('diff', '--name-only', base, head).split('\n')).toEqual(['edited.txt', 'run.sh']);
});

(process.platform === 'linux' ? test : test.skip)('a name that is not UTF-8 is left out and removed', async () => {
  const work = String.raw`mkdir $'caf\xe9'; echo x > $'caf\xe9/.gitignore'; touch a`;
  const project = projectWith(
    { main: [agent('work'), gate('check', 'test -z "$(git status --porcelain)"')] },
    { work },
  );
  const { run } = await project.run(0, ...RUN);
  expect(leftOutOf(project, run)[0].why).toMatch(/UTF-8/);
});

test("the finish spares the user's ignored file, and a branch that is being rebased", async () => {
  const withEnv = projectWith(
    WORK,
    { work: ': > .gitignore; echo agent > .env' },
    { files: { '.gitignore': '.env\n' } },
  );
  withEnv.write({ '.env': 'mine\n' });
  expect((await withEnv.run(0, ...RUN)).note).toMatch(/not moved.*\.env/);
  expect(readFileSync(join(withEnv.dir, '.env'), 'utf8')).toBe('mine\n');

  const rebasing = projectWith(WORK, { work: 'touch a; cd "$LOG/../repo" && git rebase --root --exec false' });
  expect((await rebasing.run(0, ...RUN)).note).toMatch(/not moved.*rebased/);
});

test("a fix by hand in the stopped run's worktree is kept as a patch, and the user is told", async () => {
  const project = projectWith(WORK, { work: 'pwd > "$LOG/worktree"; [ $nth != 1 ] || exit 1' });
  const { run } = await project.run(1, ...RUN);
  project.write({ 'fix.txt': 'by hand\n' }, project.lines('worktree')[0]);
  const { warnings } = await project.run(0, 'resume');
  expect(readFileSync(join(project.orchestration(run), /\S+\.patch/.exec(warnings[0])[0]), 'utf8')).toContain(
    '+by hand',
  );
});

test("a person's commit is taken in though a service is started first", async () => {
  const project = projectWith({
    main: [{ name: 'server', type: 'service', run: 'sleep 100' }, agent('one'), agent('two')],
  });
  const { branch } = await project.run(3, ...RUN, '--max-sessions', '1');
  project.git('switch', '--quiet', branch);
  project.commit({ 'mine.txt': 'x\n' });
  project.git('switch', '--quiet', 'main');
  await project.run(0, 'resume', '--max-sessions', '2');
  expect(project.files('main')).toContain('mine.txt');
});

test("a session's own commit of a protected file does not pass for a person's", async () => {
  const work = '[ $nth != 1 ] || { echo > test.js; GIT_COMMITTER_EMAIL=tester@example.invalid git commit -qam Mine; }';
  const project = projectWith(WORK, { work }, { files: { 'test.js': 'assert\n' } });
  await project.run(1, ...RUN, '--protect', 'test.js');
  await project.run(0, 'resume');
  expect(project.git('show', 'main:test.js')).toBe('assert');
});

test.each([
  ['the task list', 'mkdir -p "$GANTRY_ORCHESTRATION/list"'],
  ["a later task's gate", 'cd "$GANTRY_ORCHESTRATION"; mkdir -p ci; echo true > ci/red; chmod +x ci/red'],
])('a session cannot hide %s behind one of its own', async (_, work) => {
  const project = projectWith(
    { main: [each('all', 'list', 'one')], one: [agent('work'), gate('check', '{{task.gate}}')] },
    { work: `[ $nth != 1 ] || { ${work}; }` },
    { files: { 'list/1.md': taskFile('true'), 'list/2.md': taskFile('ci/red'), 'ci/red': '#!/bin/sh\nexit 1\n' } },
  );
  expect((await project.run(1, ...RUN)).stop).toMatchObject({ kind: 'failure', step: 'check', task: '2' });
});

test.each([
  ['an earlier gate', 'touch lint-error'],
  ['a gate that reads a parameter', 'echo bye > greeting'],
])('without a project gate, %s is run again after a merge', async (_, theirs) => {
  const steps = [agent('work'), gate('lint', 'test ! -e lint-error'), gate('greets', 'grep -q "$word" greeting')];
  const pattern = patternFile({ main: { parameters: [{ name: 'word', default: 'hello' }], steps } });
  const project = new Project({ 'plan.md': 'Plan.\n', greeting: 'hello\n', 'p.toml': pattern });
  project.agent({ work: `touch a; cd "$LOG/../repo" && ${theirs} && git add -A && git commit -qm Theirs` });
  expect((await project.run(1, ...RUN)).stop.kind).toBe('merge');
  expect(existsSync(join(project.dir, 'a'))).toBe(false);
});
