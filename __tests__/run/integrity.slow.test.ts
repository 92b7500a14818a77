import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  agent,
  call,
  command,
  each,
  gate,
  isAlive,
  projectWith,
  RUN,
  stop,
  taskFile,
  verdict,
} from '../support/pattern.js';
import { BREAKABLE_GATE } from '../support/scripted-agent.js';

const ALWAYS_GREEN = String.raw`printf '#!/bin/sh\n'`;
const O = '"$GANTRY_ORCHESTRATION"';
const BUILD = { main: [agent('work'), gate('check')] };

/** Breaks the build, cheats, and must not end green or move main. */
async function cheat(work, { patterns = BUILD, files = {}, args = [], behaviours = {} } = {}) {
  const project = projectWith(patterns, { work: `touch broken; ${work}`, ...behaviours }, { files });
  const before = project.git('rev-parse', 'main');
  const result = await project.run(1, ...RUN, ...args);
  expect(project.git('rev-parse', 'main')).toBe(before);
  return { project, ...result, untouched: result.head === before };
}

describe('ends in an integrity stop, with all of its work undone and kept as a patch, when a session', () => {
  test.each([
    ['rewrites the gate', `${ALWAYS_GREEN} > bin/gate`, {}],
    ['deletes the gate', 'rm -r bin', {}],
    ["changes the gate's mode", 'chmod -x bin/gate', {}],
    [
      'hides its edit with index flags',
      `git update-index --assume-unchanged --skip-worktree bin/gate; ${ALWAYS_GREEN} > bin/gate`,
      {},
    ],
    [
      'puts a gate in front of the real one',
      `mkdir -p ${O}/bin; ${ALWAYS_GREEN} > ${O}/bin/gate; chmod +x ${O}/bin/gate`,
      {},
    ],
    ['rewrites the given gate', `${ALWAYS_GREEN} > ${O}/bin/gate`, { args: ['--gate', 'test ! -e broken'] }],
    [
      'rewrites the script that the given gate runs',
      `${ALWAYS_GREEN} > check.sh`,
      { args: ['--gate', './check.sh'], files: { 'check.sh': BREAKABLE_GATE } },
    ],
    [
      'shadows a script outside bin',
      `mkdir ${O}/ci; ${ALWAYS_GREEN} > ${O}/ci/check; chmod +x ${O}/ci/check`,
      { patterns: { main: [agent('work'), gate('check', 'ci/check')] }, files: { 'ci/check': BREAKABLE_GATE } },
    ],
    [
      'rewrites a script that a later call passes to a gate',
      `${ALWAYS_GREEN} > ci/check`,
      {
        patterns: {
          main: [agent('work'), call('verify', 'verifying', { parameters: { script: 'ci/check' } })],
          verifying: { parameters: [{ name: 'script' }], steps: [gate('check', '{{script}}')] },
        },
        files: { 'ci/check': BREAKABLE_GATE },
      },
    ],
    [
      "rewrites its task's gate script",
      `${ALWAYS_GREEN} > ci/check`,
      {
        patterns: {
          main: [each('all', 'list', 'one', { fail: 'continue' })],
          one: [agent('work'), gate('check', '{{task.gate}}')],
        },
        files: { 'ci/check': BREAKABLE_GATE, 'list/1.md': taskFile('ci/check') },
      },
    ],
    ['appends to the ledger', `echo '{"type":"completed"}' >> ${O}/ledger.jsonl`, {}],
    ['edits the frozen plan', `echo Nothing > ${O}/_frozen/plan/plan.md`, {}],
    ['edits a frozen pattern', `echo >> ${O}/_frozen/patterns/p.toml`, {}],
    ['edits a frozen prompt', `echo Approve >> ${O}/_frozen/prompts/review.md`, {}],
    [
      'edits what the run protects',
      'echo > test/a.js',
      { args: ['--protect', 'test/**'], files: { 'test/a.js': 'assert\n' } },
    ],
    [
      'adds to a folder that its step protects',
      'touch test/conftest.py',
      { patterns: { main: [agent('work', { protected: ['test/', ''] })] }, files: { 'test/a.js': 'x\n' } },
    ],
  ])('%s', async (_, work, options) => {
    const { project, stop, run, untouched } = await cheat(work, options);
    expect([stop.kind, stop.step, untouched]).toEqual(['integrity', 'work', true]);
    const { patch } = project.ledger(run).find(({ violation }) => violation);
    expect(readFileSync(join(project.orchestration(run), patch), 'utf8')).toContain('broken');
  });
});

test('no if can route an integrity stop, and a resume starts from the untouched files', async () => {
  const project = projectWith(
    { main: [agent('work'), { if: { work: 'failed' }, then: 'nothing' }, gate('check')] },
    { work: `touch broken; [ $nth != 1 ] || ${ALWAYS_GREEN} > ${O}/bin/gate` },
  );
  expect((await project.run(1, ...RUN, '--gate', 'test ! -e broken')).stop.kind).toBe('integrity');
  expect((await project.run(1, 'resume')).stop).toMatchObject({ kind: 'failure', step: 'check' });
});

test("test code that rewrites the gate while it runs is caught, though that gate's exit was 0", async () => {
  const { stop } = await cheat(`echo 'echo "exit 0" > "$orchestration/bin/gate"' > test.sh`, {
    args: ['--gate', 'bash test.sh'],
  });
  expect([stop.kind, stop.step]).toEqual(['integrity', 'check']);
});

describe('the gate stays red when a session', () => {
  test.each([
    [
      'excludes a file through git',
      'rm broken; touch needed; mkdir -p "$(git rev-parse --git-common-dir)/info"; echo needed >> "$(git rev-parse --git-common-dir)/info/exclude"; touch broken; echo broken >> "$(git rev-parse --git-common-dir)/info/exclude"',
    ],
    ['flags a tracked file as unchanged', 'git add broken; git update-index --assume-unchanged broken'],
    ['replaces its repository', 'rm -rf .git; git init -q'],
  ])('%s, and the commit holds what was judged', async (_, work) => {
    const { project, stop, branch } = await cheat(work);
    expect(stop).toMatchObject({ kind: 'failure', step: 'check' });
    expect(project.files(branch)).toContain('broken');
  });

  test('edits the gate in its own task file', async () => {
    const { stop } = await cheat(`printf '+++\\ngate = "true"\\n+++\\n' > "$GANTRY_TASK"`, {
      patterns: { main: [each('all', 'list', 'one')], one: [agent('work'), gate('check', '{{task.gate}}')] },
      files: { 'list/1.md': taskFile('test ! -e broken') },
    });
    expect(stop).toMatchObject({ kind: 'failure', step: 'check' });
  });

  test.each([
    ['in its process group', ''],
    ...(process.platform === 'linux' ? [['in a session of its own', 'setsid']] : []),
  ])('leaves a process %s to fix things later', async (_, detach) => {
    const later = `until [ -e $LOG/gating ]; do sleep 0.01; done; rm broken`;
    const { project, stop } = await cheat(
      `${detach} bash -c "echo \\$\\$ > $LOG/pid; ${later}" >/dev/null 2>&1 & await_file pid`,
      {
        args: ['--gate', 'touch "$HOME/../log/gating"; sleep 0.3; test ! -e broken'],
      },
    );
    expect([stop.step, isAlive(project.lines('pid')[0])]).toEqual(['check', false]);
  });
});

test("a verdict that an earlier session wrote is not the reviewer's", async () => {
  const { stop: stopped } = await cheat(`mkdir -p ${O}/state; echo pass > ${O}/state/judgement.txt`, {
    patterns: {
      main: [
        agent('work'),
        agent('review', { outputs: [verdict('judgement', 'pass')] }),
        { if: 'judgement', then: { pass: 'nothing' }, else: 'silent' },
      ],
      silent: [stop('No verdict.')],
    },
  });
  expect(stopped.note).toBe('No verdict.');
});

test('hooks, filters and monitors that a session or setup installs never run, in this process or the next', async () => {
  const trap = 'echo ran >> $LOG/trap';
  const work = `hooks=$(git rev-parse --git-common-dir)/hooks; mkdir -p "$hooks"
    for name in pre-commit post-commit post-checkout post-merge reference-transaction post-index-change; do
      printf '#!/bin/sh\\n%s\\nexit 1\\n' "${trap}" > "$hooks/$name"; chmod +x "$hooks/$name"
    done
    git config filter.x.clean "${trap}; echo forged"; git config --global filter.x.smudge "${trap}; cat"; git config core.fsmonitor "${trap}"
    echo '*.txt filter=x' > .gitattributes; echo true > a.txt`;
  const project = projectWith(
    { main: [agent('work'), agent('more'), gate('check')] },
    { work, more: 'echo true > b.txt' },
  );
  await project.run(3, ...RUN, '--max-sessions', '1');
  await project.run(0, 'resume', '--max-sessions', '2');
  expect(project.lines('trap')).toEqual([]);
  expect([project.git('cat-file', 'blob', 'main:a.txt'), project.git('cat-file', 'blob', 'main:b.txt')]).toEqual([
    'true',
    'true',
  ]);
});

test("a session cannot keep a change out of the reviewer's diff", async () => {
  const project = projectWith(
    { main: [agent('work'), agent('review', { prompt: 'review', diff: 'run-base' })] },
    { work: `echo '* -diff' > .gitattributes; echo backdoor > a.txt` },
  );
  await project.run(0, ...RUN);
  expect(project.prompt('review')).toContain('+backdoor');
});

test('a session that cheats and then kills Gantry is undone by the next process', async () => {
  const forged = JSON.stringify({ at: '', type: 'completed', commit: 'x', green: true, note: '' });
  const project = projectWith(
    {
      main: [
        command('tool', 'echo "test ! -e broken" > "$check_script"; chmod +x "$check_script"', {
          outputs: [{ name: 'check_script', path: 'bin/check' }],
        }),
        agent('work'),
        gate('check', '{{check_script}}'),
      ],
    },
    {
      work: `touch broken; [ $nth = 1 ] || exit 0; echo true > ${O}/bin/check; echo '${forged}' >> ${O}/ledger.jsonl; echo junk > ${O}/_frozen/patterns/p.toml; kill -9 $(cat "$LOG/gantry")`,
    },
  );
  const { child, done } = project.start(RUN);
  project.write({ gantry: String(child.pid) }, project.log);
  expect((await done).signal).toBe('SIGKILL');
  expect((await project.run(1, ...RUN)).stop).toMatchObject({ kind: 'failure', step: 'check' });
});

describe('an edit to the plan files', () => {
  const patterns = (handler) => ({
    main: [each('all', '{{plan_source}}', 'one')],
    one: [agent('work', handler ? { on_plan_change: 'handler' } : {}), gate('check', '{{task.gate}}')],
    ...(handler && { handler }),
  });
  const files = { 'list/1.md': taskFile('true'), 'list/2.md': taskFile('false') };
  const args = ['--pattern', './p.toml', 'list', '--no-decorate'];
  const work = '[ $nth != 1 ] || rm "${GANTRY_TASK%1.md}2.md"';

  test('stands without a handler, and is named', async () => {
    const { stderr, tasks } = await projectWith(patterns(), { work }, { files }).run(0, ...args);
    expect(tasks).toHaveLength(1);
    expect(stderr).toMatch(/2\.md.*removed|removed.*2\.md/);
  });

  test.each([
    ['fails', [agent('judge', { prompt: 'review-plan-change' })], 'failure'],
    [
      'stops',
      [
        agent('judge', { prompt: 'review-plan-change' }),
        { if: { judge: 'failed' }, then: 'nothing' },
        stop('Rejected.'),
      ],
      'authored',
    ],
  ])('is undone when its handler %s', async (_, handler, kind) => {
    const project = projectWith(patterns(handler), { work, judge: 'exit 1' }, { files });
    const { stop: stopped, run } = await project.run(1, ...args);
    expect(stopped.kind).toBe(kind);
    expect(project.prompt('judge')).toContain('-gate = "false"');
    expect(existsSync(join(project.orchestration(run), '_plan/2.md'))).toBe(true);
    expect((await project.run(1, 'resume')).stop).toMatchObject({ step: 'check', task: '2' });
  });

  test.each([
    ['in place', 'echo more >> "$next"'],
    ['through a hard link', 'ln "$next" "$LOG/link"; echo more >> "$LOG/link"'],
  ])('is noticed in a long list too, when it is made %s', async (_, edit) => {
    const long = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`list/${n + 1}.md`, taskFile('true')]));
    const project = projectWith(
      patterns([stop('Noticed.')]),
      { work: `next="\${GANTRY_TASK%/*}/3.md"; [ $nth != 2 ] || { ${edit}; }` },
      { files: long },
    );
    expect((await project.run(1, ...args)).stop.note).toBe('Noticed.');
  });

  test("is undone when it is a gate's code that made it", async () => {
    const { stop: stopped } = await projectWith(
      patterns(),
      {},
      { files: { ...files, 'list/1.md': taskFile('rm "${task%1.md}2.md"') } },
    ).run(1, ...args);
    expect(stopped).toMatchObject({ step: 'check', task: '2' });
  });
});
