import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { agent, call, command, projectWith, RUN } from '../support/pattern.js';
import { Project } from '../support/project.js';
import { willing } from '../support/scripted-agent.js';

const GATE = '[ ! -e broken ]';
const steps = (project) =>
  project
    .sessions()
    .map((session) => session.split(' ')[0])
    .join(' ');
const start = (project, code, ...args) => project.run(code, ...args, '--gate', GATE, '--no-decorate');
const planWith = (agent, files = { 'plan.md': '# Search\n\n- [ ] Add it\n' }) =>
  new Project(files).agent(willing(agent));
const needing = (name, ...needs) =>
  `brief sprints ${name}.md $'+++\\nneeds = ${JSON.stringify(needs)}\\n+++\\n# ${name}'`;

describe('a plan that one session may be enough for', () => {
  const SINGLE_THEN_WORK = `if [ $nth = 1 ]; then say plan_scope single; else brief milestones 01.md Rest; say plan_scope work; fi`;
  const replanned = (execute, more) =>
    planWith({ plan_milestones: SINGLE_THEN_WORK, plan_sprints: needing('rest'), execute, ...more });

  test("what its builder leaves undone is planned, and the rest's one task is reviewed once", async () => {
    const project = replanned(`echo $nth > $task.txt; [ $nth != 1 ] || say left_undone 'The ranking.'`);
    await start(project, 0, 'plan.md');
    expect(steps(project)).toBe(
      'plan_milestones execute review plan_milestones brief_environment plan_sprints execute review',
    );
    expect(project.prompt('review')).toMatch(/rest is planned next: The ranking/);
    expect(project.prompt('plan_milestones', 2)).toMatch(/left undone:\n\nThe ranking/);
    expect([project.files('main'), project.git('show', 'main:plan.md')]).toEqual([
      ['plan.md', 'rest.txt', 'task.txt'],
      '# Search\n\n- [x] Add it',
    ]);
  });

  test.each([
    ['green work stays', 'half.txt', ['half.txt', 'plan.md', 'rest.txt']],
    ['work that stays red goes', 'broken', ['plan.md', 'rest.txt']],
  ])('when its builder runs out of time, %s', async (_, file, files) => {
    const project = replanned(`if [ $nth = 1 ]; then touch ${file}; sleep 600; else touch rest.txt; fi`);
    await start(project, 0, 'plan.md', '--session-timeout', '3s');
    expect([project.files('main'), project.count('execute')]).toEqual([files, 2]);
  });
});

describe('tasks that say what they need', () => {
  test('a circle goes back to the planner, and then those that are ready run at once', async () => {
    const project = planWith({
      plan_sprints: `if [ $nth = 1 ]; then ${needing('a', 'b')}; ${needing('b', 'a')}
        else ${needing('a', 'b', 'c')}; ${needing('b')}; ${needing('c')}; fi`,
      execute: `touch "$LOG/$task"; await_file b; await_file c; ls *.txt > "$LOG/$task.saw"; touch $task.txt`,
    });
    await start(project, 0, 'plan.md', '--param', 'jobs', '2');
    expect(project.prompt('plan_sprints', 2)).toContain('a.md needs b.md; b.md needs a.md');
    expect(['a', 'b', 'c'].map((task) => project.lines(`${task}.saw`))).toEqual([['b.txt', 'c.txt'], [], []]);
    expect(project.files('main')).toEqual(['a.txt', 'b.txt', 'c.txt', 'plan.md']);
  });

  test('after a failure among them only that one runs again, and the merged tree is gated', async () => {
    const project = planWith({
      plan_sprints: `${needing('a')}; ${needing('b')}`,
      execute: 'touch $task.txt; [ $task = a ] || [ -e "$LOG/fixed" ] || exit 1',
      repair_merged_tree: 'touch joined',
    });
    const args = ['--gate', '[ ! -e a.txt ] || [ ! -e b.txt ] || [ -e joined ]', '--no-decorate'];
    await project.run(1, 'plan.md', '--param', 'jobs', '2', ...args);
    project.write({ fixed: '' }, project.log);
    await project.run(0, 'resume');
    expect(
      project
        .sessions()
        .filter((session) => session.startsWith('execute'))
        .sort(),
    ).toEqual(['execute a', 'execute b', 'execute b']);
    expect(project.files('main')).toContain('joined');
  });
});

describe("a plan's own list", () => {
  const FOLDER = {
    'specs/007-search/tasks.md': '# Tasks: Search\n\n- [x] Table\n- [ ] Index\n',
    'specs/007-search/checklists/quality.md': '- [ ] The spec is clear\n',
    'specs/007-search/mock.png': Buffer.from([0x89, 0x50, 0, 0xff]),
  };

  test('a folder is shown whole and only its list is ticked, after which it costs nothing', async () => {
    const project = planWith({ plan_milestones: 'say plan_scope single' }, FOLDER);
    expect(await start(project, 0, 'specs/007-search')).toMatchObject({ title: 'Search', sessions: 3 });
    for (const step of ['plan_milestones', 'execute']) {
      expect(project.prompt(step)).toMatch(/`specs\/007-search`[^]*\[ ! -e broken \][^]*The spec is clear/);
      expect(project.prompt(step)).not.toContain('\uFFFD');
    }
    expect(project.git('grep', '-l', '-F', '[ ]', 'main')).toBe('main:specs/007-search/checklists/quality.md');

    const again = await start(project, 1, 'specs/007-search');
    expect([again.sessions, again.stop.note]).toEqual([0, expect.stringContaining('tasks.md has no open list item')]);
    expect((await project.run(0, 'resume', again.run)).sessions).toBe(3);
  });

  test('each item is ticked as it is finished, and the run is found by its plan', async () => {
    const stories = ['One', 'Two'].map((title) => ({ title, passes: false }));
    const project = new Project({ 'prd.json': JSON.stringify({ project: 'Notes', userStories: stories }) }).agent({
      builder: '[ $nth = 1 ] || { say builder_blocked blocked; say builder_blocked_reason "Which port?"; }',
    });
    const { run, stop, branch } = await start(project, 1, '--pattern', 'ralph-loop', 'prd.json');
    expect([run, stop.note]).toEqual([expect.stringMatching(/^notes-/), expect.stringContaining('Which port?')]);
    expect(JSON.parse(project.git('show', `${branch}:prd.json`)).userStories.map(({ passes }) => passes)).toEqual([
      true,
      false,
    ]);
    expect((await project.cli('status', 'prd.json')).stdout).toContain(run);
  });

  test('an uncommitted list is ticked where it lies, and does not keep the work from landing', async () => {
    const project = planWith({}, { 'todo.md': '- [ ] One\n' });
    project.write({ 'todo.md': '- [ ] One\n- [ ] Two\n' });
    await start(project, 0, '--pattern', 'task', 'todo.md');
    expect([readFileSync(join(project.dir, 'todo.md'), 'utf8'), project.files('main')]).toEqual([
      '- [x] One\n- [x] Two\n',
      ['task.txt', 'todo.md'],
    ]);
  });

  test.each([
    ['left undone', { execute: 'touch a; say left_undone "Half."' }, []],
    ['protected', {}, ['--protect', 'plan.md']],
  ])('what is %s is not ticked, and the run says so', async (_, agent, args) => {
    const project = planWith(agent);
    const { stderr } = await start(project, 0, '--pattern', 'task', 'plan.md', ...args);
    expect([project.git('show', 'main:plan.md'), stderr]).toEqual([
      expect.stringContaining('[ ]'),
      expect.stringContaining('was ticked'),
    ]);
  });

  test('a run that was stored under the name `tasks` is found again', async () => {
    // With the space it is no tool's file, so it gets the id that `tasks.md` had in the first release.
    const project = planWith({}, { 'tasks .md': 'Add it.\n', 'tasks.md': 'Add it.\n' });
    const { run } = await start(project, 0, '--pattern', 'task', 'tasks .md');
    expect([run, await start(project, 0, '--pattern', 'task', 'tasks.md')]).toMatchObject([
      expect.stringMatching(/^tasks-/),
      { run },
    ]);
  });
});

test("a loop's budget stops it, a resume allows as much again, and each round is shown a command's evidence", async () => {
  const project = projectWith({
    main: [call('loop', 'round', { budget: { sessions: 2 } })],
    round: [
      command('probe', 'echo seen-$((6 * 7)); exit 7'),
      { if: { probe: 'failed' }, then: 'nothing' },
      agent('work', { inputs: ['{{probe.evidence}}'] }),
      call('again', 'round'),
    ],
  });
  expect((await project.run(1, ...RUN)).stop.note).toContain('loop has used its budget of 2 sessions');
  expect((await project.run(1, 'resume')).sessions).toBe(4);
  expect(project.prompt('work', 4)).toMatch(/seen-42\n.*exited with code 7/);
});

test('a JSON output must fit its schema, which the session is shown', async () => {
  const withSchema = (schema) =>
    projectWith(
      { main: [agent('work', { outputs: [{ name: 'answer', path: 'answer.json', schema }] })] },
      { work: `case $nth in 1) say answer '{' ;; 2) say answer '{}' ;; *) say answer '{"size": 1}' ;; esac` },
    );
  const project = withSchema({ type: 'object', required: ['size'] });
  expect((await project.run(1, ...RUN)).stop.note).toContain('answer is not JSON');
  expect((await project.run(1, 'resume')).stop.note).toContain("must have required property 'size'");
  await project.run(0, 'resume');
  expect(project.prompt('work')).toContain('"required":["size"]');
  expect((await withSchema('{"type": "objct"}').run(2, ...RUN)).stderr).toContain('not a valid JSON Schema');
});

test('a reviewer is told of every file, and shown source before tests and nothing generated', async () => {
  const project = planWith(
    {
      execute:
        'mkdir a z; echo TEST_TEXT > a/x.test.js; echo SOURCE_TEXT > z/x.js; git mv old.js "z/new one.js"; seq 9999 | tee yarn.lock api.ts',
    },
    { 'plan.md': 'Add it.\n', 'old.js': 'kept\n', '.gitattributes': 'api.ts linguist-generated\n' },
  );
  await start(project, 0, '--pattern', 'task', 'plan.md');
  expect(project.prompt('review')).toMatch(
    /`z\/new one.js` \(was `old.js`[^]*`api.ts`.*not shown[^]*`yarn.lock`[^]*SOURCE_TEXT[^]*TEST_TEXT/,
  );
  expect(project.prompt('review')).not.toContain('9998');
});

test('what a prompt leaves out of a large plan is counted in full', async () => {
  const project = planWith({}, { 'plan.md': `${'word '.repeat(199_999)}word\n` });
  await start(project, 0, 'plan.md');
  const [, count] = /(\d+) characters left out/.exec(project.prompt('plan_milestones'));
  expect(Math.round(count / 1000)).toBe(900);
});
