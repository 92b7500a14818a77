import { expect, test } from '@jest/globals';
import { agent, call, command, gate, isAlive, projectWith, RUN, stop, taskFile, verdict } from '../support/pattern.js';

const parallel = (name, more) => ({ name, type: 'parallel', ...more });
const sides = (more = {}) => ({
  main: [parallel('both', { branches: ['left', 'right'], ...more })],
  left: [agent('one')],
  right: [agent('two')],
});
const meet = (mine, other) => `touch "$LOG/${mine}"; await_file ${other}`;
const HANG = 'echo $$ >> "$LOG/pids"; touch "$LOG/$GANTRY_STEP"; sleep 100';

test('branches run at once in worktrees of their own, and the merged result is gated', async () => {
  const project = projectWith(sides(), {
    one: `touch a; ${meet('a', 'b')}; ls > "$LOG/seen"`,
    two: `touch b; ${meet('b', 'a')}`,
  });
  await project.run(0, ...RUN, '--no-proof', '--gate', 'ls a b >> "$HOME/../log/gated"');
  expect(project.lines('seen')).not.toContain('b');
  expect(project.lines('gated')).toEqual(['a', 'b']);
  expect(project.files('main')).toEqual(expect.arrayContaining(['a', 'b']));
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('a gate that is red beside another is run once more alone before it counts', async () => {
  const port =
    'mkdir "$HOME/port" || { touch "$HOME/clash"; exit 1; }; until [ -e "$HOME/clash" ]; do sleep 0.02; done; rmdir "$HOME/port"';
  const project = projectWith({ ...sides(), left: [gate('one', port)], right: [gate('two', port)] });
  expect(await project.run(0, ...RUN, '--no-proof')).toMatchObject({ green: true, callouts: [] });
});

test('setup runs again for what a parallel task adds to a manifest, and not for other work', async () => {
  const setup = 'cp deps.txt installed; echo "$PWD" >> "$HOME/../log/setups"';
  const steps = [gate('first', 'true'), ...sides().main, gate('check', 'cmp deps.txt installed')];
  const setupsOfMain = async (one) => {
    const project = projectWith(
      { ...sides(), main: steps },
      { one, two: 'touch b' },
      { files: { 'deps.txt': 'one\n' } },
    );
    await project.run(0, ...RUN, '--no-proof', '--setup', setup);
    return project.lines('setups').filter((path) => path.includes('/main/')).length;
  };
  expect([await setupsOfMain('echo two >> deps.txt'), await setupsOfMain('touch a')]).toEqual([2, 1]);
});

test('a conflict between branches goes through the merge pattern', async () => {
  const project = projectWith(sides(), {
    one: 'echo 1 > x',
    two: 'echo 2 > x',
    resolve_conflicts: 'printf "1\\n2\\n" > x',
  });
  await project.run(0, ...RUN);
  expect(project.git('show', 'main:x')).toBe('1\n2');
});

test('discard keeps the outputs and the results, and no change', async () => {
  const project = projectWith(
    {
      main: [
        parallel('critics', { branches: ['left', 'right'], join: 'discard' }),
        agent('judge', { inputs: ['{{critics.results}}'], text: { SAID: 'Left said {{opinion}}.' } }),
      ],
      left: [agent('one', { outputs: [verdict('opinion', 'good', 'bad')] })],
      right: [agent('two')],
    },
    { one: 'say opinion bad', two: 'echo scribble > x' },
  );
  await project.run(0, ...RUN);
  expect(project.prompt('judge')).toMatch(/\+scribble/);
  expect(project.prompt('judge')).toContain('Left said bad.');
  expect(project.files('main')).not.toContain('x');
});

test('a kept candidate is adopted, a failed one cannot be, and its failure does not count against the run', async () => {
  const project = projectWith(
    {
      main: [
        parallel('tries', { branches: ['left', 'right'], join: 'keep', fail: 'continue' }),
        agent('judge', { read_only: true, outputs: [verdict('winner', 'left', 'right')] }),
        { name: 'take', type: 'adopt', from: 'tries', choice: '{{winner}}' },
      ],
      left: [agent('one'), gate('check')],
      right: [agent('two')],
    },
    { one: 'touch broken', two: 'touch b', judge: 'if [ $nth = 1 ]; then say winner left; else say winner right; fi' },
  );
  expect((await project.run(1, ...RUN)).stop.note).toMatch(/"left" failed.*right/);
  await project.run(0, 'resume');
  expect(project.files('main')).toEqual(['b', 'bin/gate', 'p.toml', 'plan.md']);
  expect(project.count('two')).toBe(1);
});

test('after a failed branch, resume runs only that one', async () => {
  const project = projectWith(sides(), { one: 'touch "a$nth"; [ $nth != 1 ] || exit 1', two: 'touch b' });
  expect((await project.run(1, ...RUN)).stop).toMatchObject({ kind: 'failure', step: 'one' });
  await project.run(0, 'resume');
  expect(project.sessions().sort()).toEqual(['one', 'one', 'two']);
  expect(project.files('main')).toEqual(expect.arrayContaining(['a1', 'a2', 'b']));
});

test('the limit and the budget are shared by a list', async () => {
  const files = Object.fromEntries([1, 2, 3, 4].map((n) => [`list/${n}.md`, taskFile('true')]));
  const work =
    'mkdir "$LOG/in-$task"; ls -d "$LOG"/in-* | wc -l >> "$LOG/width"; sleep 0.2; touch "$task"; rmdir "$LOG/in-$task"';
  const project = projectWith(
    { main: [parallel('all', { list: { directory: 'list' }, body: 'one', limit: 2 })], one: [agent('work')] },
    { work },
    { files },
  );
  expect((await project.run(3, ...RUN, '--max-sessions', '3')).sessions).toBe(3);
  const { tasks } = await project.run(0, 'resume', '--max-sessions', '4');
  expect(tasks.map(({ status }) => status)).toEqual(['done', 'done', 'done', 'done']);
  expect(Math.max(...project.lines('width').map(Number))).toBeLessThanOrEqual(2);
});

test('a stop in one branch ends the others, which continue after a resume', async () => {
  const project = projectWith(
    { ...sides(), left: [agent('one'), { if: { one: 'failed' }, then: 'halt' }], halt: [stop('Enough.')] },
    { one: '[ $nth != 1 ] || { await_file two; exit 1; }', two: `[ $nth != 1 ] || { ${HANG}; }; touch b` },
  );
  expect((await project.run(1, ...RUN)).stop.note).toBe('Enough.');
  expect(project.lines('pids').filter(isAlive)).toEqual([]);
  await project.run(0, 'resume');
  expect(project.files('main')).toContain('b');
});

test('a signal ends every branch and leaves no process', async () => {
  const project = projectWith(sides(), { '*': HANG });
  const { child, done } = project.start(RUN);
  await Promise.all(['one', 'two'].map((name) => project.waitFor(name)));
  child.kill('SIGTERM');
  expect((await done).code).toBe(3);
  expect(project.lines('pids').filter(isAlive)).toEqual([]);
});

test('an approval waits for a person, refuses a word outside its vocabulary, and passes the note on', async () => {
  const approval = {
    name: 'ask',
    type: 'approval',
    question: 'Go?',
    inputs: ['{{plan_source}}'],
    outputs: [verdict('answer', 'yes', 'no'), { name: 'remark', path: 'remark.md' }],
  };
  const project = projectWith({ main: [approval, agent('work', { text: { SAID: '{{answer}}: {{remark.text}}' } })] });
  const { pause, run } = await project.run(3, ...RUN);
  expect(pause.reason).toBe('approval');
  expect((await project.run(2, 'approve', run, 'maybe')).stderr).toMatch(/yes, no/);
  await project.run(3, 'resume');
  await project.run(0, 'approve', run, 'no', '--note', 'Too big');
  expect(project.prompt('work')).toContain('no: Too big');
  expect(project.ledger(run).find(({ type, by }) => type === 'step-ended' && by).by).toBeTruthy();
});

const LOG = '"$HOME/../log"';
const service = (run, more = {}) => ({
  name: 'server',
  type: 'service',
  run: `echo $$ > ${LOG}/server; ${run}`,
  ready: `kill -0 $(cat ${LOG}/server)`,
  ...more,
});
const SERVER_IS_UP = `kill -0 $(cat ${LOG}/server)`;

test('a service lives as long as its invocation, and is started again after a pause', async () => {
  const project = projectWith({
    main: [call('with', 'serving'), gate('after', `! ${SERVER_IS_UP}`)],
    serving: [
      service(`echo up >> ${LOG}/starts; exec sleep 100`),
      agent('one'),
      agent('two'),
      gate('during', SERVER_IS_UP),
    ],
  });
  await project.run(3, ...RUN, '--max-sessions', '1');
  expect(isAlive(project.lines('server')[0])).toBe(false);
  await project.run(0, 'resume', '--max-sessions', '2');
  expect(project.lines('starts')).toHaveLength(2);
});

test('a service that never gets ready fails with its last lines', async () => {
  const project = projectWith({
    main: [service('echo port is taken; exec sleep 100', { ready: 'false', timeout: '1s' })],
  });
  const { stop: stopped, stderr } = await project.run(1, ...RUN);
  expect([stopped.step, isAlive(project.lines('server')[0])]).toEqual(['server', false]);
  expect(stderr).toContain('port is taken');
});

test('a service that exits early, even with 0, fails its invocation', async () => {
  const project = projectWith({
    main: [call('with', 'serving'), { if: { with: 'failed' }, then: 'noticed' }],
    serving: [
      service(`until [ -e ${LOG}/using ]; do sleep 0.02; done`),
      command('use', `touch ${LOG}/using; sleep 100`),
    ],
    noticed: [stop('It went away.')],
  });
  expect((await project.run(1, ...RUN)).stop.note).toBe('It went away.');
});

test('where an agent cannot continue a conversation, the next session starts from its final reply, and says so', async () => {
  const project = projectWith(
    { main: [agent('one'), agent('two', { continue: 'one' })] },
    { one: 'echo "The cache is the culprit"' },
  );
  const { run, sessions } = await project.run(0, ...RUN);
  expect([sessions, project.sessions()]).toEqual([2, ['one', 'two']]);
  expect(project.prompt('two')).toContain('The cache is the culprit');
  expect(project.ledger(run).find(({ notes }) => notes).notes[0]).toMatch(/started fresh/);
});
