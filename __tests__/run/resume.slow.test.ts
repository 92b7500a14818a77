import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, command, each, gate, isAlive, projectWith, RUN, stop, taskFile, verdict } from '../support/pattern.js';

const LIST = { 'list/1.md': taskFile('true'), 'list/2.md': taskFile('true') };
const HANGS_ONCE =
  'if [ $nth = 1 ]; then echo half > half.txt; echo $$ > "$LOG/pid"; touch "$LOG/started"; sleep 100; fi; ls > "$LOG/seen"; touch whole.txt';

test('a budget pauses before the next session, and a raised one is remembered', async () => {
  const project = projectWith(
    { main: [agent('a'), gate('check'), agent('b'), agent('c'), stop('End.')] },
    { '*': 'touch "$GANTRY_STEP"' },
  );
  expect((await project.run(3, ...RUN, '--max-sessions', '1')).pause.reason).toBe('budget');
  expect((await project.run(3, 'resume', '--max-sessions', '2')).sessions).toBe(2);
  expect((await project.run(3, 'resume')).sessions).toBe(2);
  await project.run(1, 'resume', '--max-sessions', '9');
  expect(project.sessions()).toEqual(['a', 'b', 'c']);
});

test('a provider fault pauses, fails nothing and uses up no session', async () => {
  const project = projectWith(
    { main: [agent('work'), { if: { work: 'failed' }, then: 'repair' }], repair: [agent('fix')] },
    { work: '[ $nth != 1 ] || exit 75' },
  );
  expect(await project.run(3, ...RUN)).toMatchObject({ pause: { reason: 'provider' }, sessions: 0 });
  expect((await project.run(0, ...RUN)).sessions).toBe(1);
  expect(project.sessions()).toEqual(['work', 'work']);
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])(
  'after %s the session starts again from its boundary, told of its patch',
  async (signal) => {
    const project = projectWith(
      { main: [agent('first'), agent('work'), gate('check')] },
      { first: 'touch a', work: `git commit -q --allow-empty -m Mine; ${HANGS_ONCE}` },
    );
    const { child, done } = project.start(RUN);
    await project.waitFor('started');
    child.kill(signal);
    if (signal === 'SIGKILL') await new Promise((resolve) => child.once('exit', resolve));
    else expect(JSON.parse((await done).stdout).pause.reason).toBe('signal');
    expect(isAlive(project.lines('pid')[0])).toBe(signal === 'SIGKILL');

    await project.run(0, ...RUN);
    expect(isAlive(project.lines('pid')[0])).toBe(false);
    expect(project.sessions()).toEqual(['first', 'work', 'work']);
    expect(project.lines('seen')).not.toContain('half.txt');
    expect(readFileSync(/\S+\.patch/.exec(project.prompt('work', 2))[0], 'utf8')).toContain('+half');
    expect(project.git('log', '--format=%s', 'main')).not.toContain('Mine');
  },
);

test('a second process is told that the run is taken', async () => {
  const project = projectWith({ main: [agent('work')] }, { work: 'touch "$LOG/started"; await_file go' });
  const first = project.start(RUN);
  await project.waitFor('started');
  expect((await project.run(2, ...RUN)).stderr).toMatch(/already running/);
  project.write({ go: '' }, project.log);
  expect([(await first.done).code, project.count('work')]).toEqual([0, 1]);
});

test('after a failure, resume runs the innermost failed step and no other', async () => {
  const project = projectWith(
    { main: [each('all', 'list', 'one')], one: [agent('a'), agent('b')] },
    { b: '[ $nth != 2 ] || exit 1' },
    { files: LIST },
  );
  await project.run(1, ...RUN);
  await project.run(1, ...RUN);
  const { tasks } = await project.run(0, 'resume', '--note', 'Try the other port.');
  expect(project.sessions()).toEqual(['a 1', 'b 1', 'a 2', 'b 2', 'b 2']);
  expect(project.prompt('b', 3)).toContain('Try the other port.');
  expect(tasks.map(({ status }) => status)).toEqual(['done', 'done']);
});

test('where an output was absent, resume runs the step that should have written it', async () => {
  const project = projectWith(
    {
      main: [
        agent('first'),
        agent('decide', { outputs: [verdict('answer', 'yes')] }),
        { if: 'answer', then: { yes: 'nothing' } },
      ],
    },
    { decide: '[ $nth = 1 ] || say answer yes' },
  );
  expect((await project.run(1, ...RUN)).stop).toMatchObject({ kind: 'failure', step: 'decide' });
  await project.run(0, 'resume');
  expect(project.sessions()).toEqual(['first', 'decide', 'decide']);
});

test('after an authored stop, resume begins the open iteration again, from its first start and without moving the tree', async () => {
  const project = projectWith(
    {
      main: [agent('plan'), each('all', 'list', 'one')],
      one: [
        agent('work'),
        gate('check'),
        { if: { check: 'red' }, then: 'give_up' },
        agent('review', { prompt: 'review', diff: 'iteration-start' }),
      ],
      give_up: [stop('Red.')],
    },
    { work: 'echo "attempt $nth" > "$nth.txt"; if [ $nth = 2 ]; then touch broken; else rm -f broken; fi' },
    { files: LIST },
  );
  await project.run(1, ...RUN);
  await project.run(0, 'resume');
  expect(project.sessions()).toEqual(['plan', 'work 1', 'review 1', 'work 2', 'work 2', 'review 2']);
  expect(project.prompt('review', 2).match(/^\+attempt \d/gm)).toEqual(['+attempt 2', '+attempt 3']);
});

test('resume continues after the last finished for, or at the entry where the stop says so', async () => {
  const stopOnce = (more) => ({
    main: [
      agent('plan'),
      each('all', 'list', 'one'),
      command('probe', 'test -e "$HOME/ok" || { touch "$HOME/ok"; false; }'),
      { if: { probe: 'failed' }, then: 'halt' },
    ],
    one: [agent('work')],
    halt: [stop('Not yet.', more)],
  });
  for (const [more, sessions] of [
    [{}, 3],
    [{ resume: 'entry' }, 6],
  ]) {
    const project = projectWith(stopOnce(more), {}, { files: LIST });
    await project.run(1, ...RUN);
    expect((await project.run(0, 'resume')).sessions).toBe(sessions);
  }
});

test("people's commits on both branches are taken in, kept by a restore and left out of the reviewer's diff", async () => {
  const project = projectWith(
    {
      main: [
        agent('work'),
        agent('dies'),
        agent('redo', { restore: 'run-base' }),
        agent('review', { prompt: 'review', diff: 'run-base' }),
      ],
    },
    { work: 'echo first > attempt.txt', dies: '[ $nth != 1 ] || exit 1', redo: 'echo second > final.txt' },
  );
  const { branch } = await project.run(1, ...RUN);
  project.git('switch', '--quiet', branch);
  project.commit({ 'on-branch.txt': 'by a person\n' });
  project.git('switch', '--quiet', 'main');
  project.commit({ 'on-main.txt': 'by a person\n' });

  await project.run(0, 'resume');
  expect(project.files('main')).toEqual(['bin/gate', 'final.txt', 'on-branch.txt', 'on-main.txt', 'p.toml', 'plan.md']);
  expect(project.prompt('review')).toContain('+second');
  expect(project.prompt('review')).not.toContain('by a person');
});

test('the state ref alone is enough to continue from, and the pattern is the frozen one', async () => {
  const project = projectWith(
    {
      main: [agent('plan', { outputs: [{ name: 'list', path: 'list/' }] }), each('all', '{{list}}', 'one')],
      one: [agent('work')],
    },
    { plan: 'brief list 1.md One; brief list 2.md Two', work: 'touch "$task.txt"' },
  );
  const { run, branch } = await project.run(3, ...RUN, '--max-sessions', '2');
  for (const path of [join(project.dir, '.gantry'), join(project.home, '.local')]) rmSync(path, { recursive: true });
  project.git('worktree', 'prune');
  project.git('branch', '--delete', '--force', branch);
  project.git('reflog', 'expire', '--expire=now', '--all');
  project.git('gc', '--quiet', '--prune=now');
  project.write({ 'p.toml': 'no longer a pattern' });

  await project.run(0, 'resume', run, '--max-sessions', '9');
  expect(project.sessions()).toEqual(['plan', 'work 1', 'work 2']);
  expect(project.files('main')).toEqual(expect.arrayContaining(['1.txt', '2.txt']));
});
