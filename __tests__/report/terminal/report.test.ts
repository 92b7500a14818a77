import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { progressLines } from '../../../src/report/terminal/lines.js';
import { reportLines } from '../../../src/report/terminal/report.js';
import { styleFor } from '../../../src/report/terminal/style.js';
import { liveTree } from '../../../src/report/terminal/tree.js';
import { RUN, Story } from '../../support/story.js';

const style = styleFor({ colour: false, columns: 72 });
const commit = (letter) => letter.repeat(40);
const RED = { outcome: 'failed', reason: 'exited with code 1', excerpt: 'not ok 3 - finds a word\n1 failed' };

const report = ({ view }) => `\n${reportLines(view, { id: RUN, directory: 'runs/r' }, style).join('\n')}\n`;
const live = ({ view }, height, moment = {}) => liveTree(view, style, { now: view.updatedAt, ...moment }, height);

function milestoneWithOneTaskDone() {
  const tasks = { '01-index': { title: 'Index the notes' }, '03-page': { title: 'The results page' } };
  return new Story()
    .add({ type: 'decorated', about: { tasks } })
    .startTask('01-core')
    .task('01-core/01-index', commit('1'))
    .startTask('01-core/02-query', { upcoming: { names: ['03-page.md'], count: 3 } })
    .session('01-core/02-query', commit('2'))
    .gate('01-core/02-query', RED);
}

test('the live tree opens what runs, closes what is done, and names what waits', () => {
  const story = milestoneWithOneTaskDone();
  const { key } = story.begin('troubleshoot', 'agent', { task: '01-core/02-query' });

  const lines = live(story, 20, { activity: new Map([[key, 'Bash: npm test']]) });
  expect(`\n${lines.join('\n')}\n`).toMatchInlineSnapshot(`
   "
   Add search                                    4 sessions, $0.55 · 3m 00s
   ● 01-core                                                         2m 40s
   │ ✓ 01-index  Index the notes        gate green, review complete  1m 20s
   │ ● 02-query                                                      1m 00s
   │ │ ✓ execute                                                        10s
   │ │ ✗ build_gate  red (exited with code 1)                           10s
   │ │ ▸ troubleshoot  Bash: npm test                                  0.0s
   │ ○ 03-page  The results page
   │ ○ 2 more to do
   "
  `);
});

test('parallel branches, a service and an approval each have a row', () => {
  const story = new Story().begin('dev_server', 'service').end();
  for (let count = 0; count < 8; count++) story.begin('smoke', 'gate').end();
  story.startTask('fast', { thread: 'a', parallel: 'race' }).begin('execute', 'agent', { thread: 'a', task: 'fast' });
  story.startTask('safe', { thread: 'b', parallel: 'race' });
  story.pause('approval', 'Ship?', {
    key: 'k',
    step: 'ship',
    task: 'safe',
    text: 'Ship?',
    values: ['yes'],
    inputs: [],
  });

  expect(`\n${live(story, 8).join('\n')}\n`).toMatchInlineSnapshot(`
   "
   Add search                                            1 session · 3m 40s
   ◆ dev_server  service ready                                          10s
   ✓ smoke  green                                                       10s
   ● ∥ fast                                                             30s
   │ ▸ execute                                                          20s
   ● ∥ safe                                                             10s
   │ ? ship  waits for an answer
   "
  `);
});

test('a long run fits any height, and gives up what is finished before what runs', () => {
  const story = new Story();
  for (let number = 1; number <= 500; number++) story.task(`task-${number}`, commit('1'));
  story.startTask('last').begin('execute', 'agent', { task: 'last' });

  for (const height of [2, 3, 4, 10, 22]) expect(live(story, height).length).toBeLessThanOrEqual(height);
  expect(live(story, 4).join('\n')).toMatch(/500 earlier tasks\n● last.*\n│ ▸ execute/);
});

test('a stop ends with its card: the cause, the red gate, the handover and one command', () => {
  const task = '01-core/02-query';
  const outputs = {
    troubleshoot_verdict: { path: 'verdict.txt', value: 'handover', text: 'handover' },
    handover_document: { path: 'handover.md', text: 'The query tests need a database, and none is running.' },
  };
  const story = milestoneWithOneTaskDone().begin('troubleshoot', 'agent', { task }).end({ outputs });
  story.stop({ task, step: 'troubleshoot', note: 'The repair handed the task over.' });
  story.add({ type: 'decorated', stopCard: { title: 'No database', body: 'Start one, then resume.' } });

  expect(report(story)).toMatchInlineSnapshot(`
   "
   Add search                                    4 sessions, $0.55 · 3m 20s
   ✗ 01-core                                                         3m 00s
   │ ✓ 01-index  Index the notes        gate green, review complete  1m 20s
   │ ✗ 02-query                                                      1m 20s
   │ │ ✓ execute                                                        10s
   │ │ ✗ build_gate  red (exited with code 1)                           10s
   │ │ ✓ troubleshoot                                                   10s
   │ ○ 03-page  The results page
   │ ○ 2 more to do

   ✗ Stopped: No database
     At task 01-core/02-query, step troubleshoot.

     Start one, then resume.

     The repair handed the task over.

     build_gate is red (exited with code 1):
     │ not ok 3 - finds a word
     │ 1 failed

     handover_document, written by troubleshoot:
     │ The query tests need a database, and none is running.

     Commit a fix or tell the agents what to do differently, and continue:
       gantry resume search-1a2b3c4d --note "…"
   "
  `);
});

test('a run that continued past a failure is not called green, and its callouts are listed', () => {
  const story = new Story()
    .startTask('01')
    .session('01', commit('1'), {
      weakenings: [{ path: 'test/find.test.js', what: '2 tests were removed' }],
      leftOut: [{ path: 'dump.bin', why: 'over 100 MB' }],
      planChange: { diff: '', files: [{ path: 'roster/03.md', change: 'removed' }] },
    })
    .gate('01', { flaky: true })
    .endTask('01')
    .startTask('02')
    .gate('02', RED)
    .endTask('02', 'failed', 'build_gate is red')
    .complete(false);

  expect(report(story)).toMatchInlineSnapshot(`
   "
   Add search                                     1 session, $0.25 · 1m 40s
   ✓ 01                                                  gate green  1m 00s
   ✗ 02                                                    gate red     30s

   ! Failed tasks
     02: build_gate is red

   ! Changes that may have weakened a gate
     test/find.test.js: 2 tests were removed

   ! Left out of the commits
     dump.bin: over 100 MB

   ! Flaky gates
     build_gate: green only on a retry in 01

   ! Briefs that an agent changed
     roster/03.md: removed by execute in 01

   ! Complete, but not green
     The work is pushed.
   "
  `);
});

test('an approval shows its question, all of its inputs, and a command for each answer', () => {
  const story = new Story();
  const inputs = [{ name: 'milestones', text: '01-core.md\nIndex and query.' }];
  story.pause('approval', 'Waiting.', {
    key: '1-approve_milestones',
    step: 'approve_milestones',
    text: 'Build these?',
    values: ['yes', 'not now'],
    inputs,
  });

  expect(report(story)).toMatchInlineSnapshot(`
   "
   Add search                                              0 sessions · 10s
   ? approve_milestones  waits for an answer

   ‖ Paused: Your answer is needed
     At step approve_milestones.

     Build these?

     milestones:
     │ 01-core.md
     │ Index and query.

     Answer, with a note if you like:
       gantry approve search-1a2b3c4d yes
       gantry approve search-1a2b3c4d 'not now'
   "
  `);
});

test('plain progress has a line for each start and end, and the tail of a red gate', () => {
  const story = new Story();
  const lines = [];
  story.onEntry = (entry) => lines.push(...progressLines(story.view, entry, style));
  story.startTask('01').session('01', commit('1')).gate('01', RED).review('01', 'No.', 'retry');
  story.add({ type: 'warned', warning: 'The sandbox is off.' }).endTask('01', 'failed', 'out of attempts');

  expect(`\n${lines.join('\n')}\n`).toMatchInlineSnapshot(`
   "
   ▸ 01: execute
   ✓ 01: execute [10s, $0.25, 1111111]
   ▸ 01: build_gate
   ✗ 01: build_gate red (exited with code 1) [10s]
     │ not ok 3 - finds a word
     │ 1 failed
   ▸ 01: review
   ! 01: review retry [10s, $0.05]
   ! The sandbox is off.
   ✗ 01: task failed: out of attempts
   "
  `);
});

test("no text of an agent's reaches the terminal as a control, or makes the live tree wrap", () => {
  const pieces = [
    '\x1b[2J',
    '\x1b]0;title\x07',
    '\x1b',
    '\x9b1m',
    '\r',
    '\n',
    '\b',
    '\u202e',
    '検索',
    '😀',
    'word ',
    '\t',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 60 }).map((parts) => parts.join(''));

  const property = fc.property(text, (foreign) => {
    const task = `t${foreign}`;
    const story = new Story().add({
      type: 'decorated',
      about: { title: foreign, tasks: { [task]: { title: foreign } } },
    });
    const lines = [];
    story.onEntry = (entry) => lines.push(...progressLines(story.view, entry, style));
    story.startTask(task, { upcoming: { names: [foreign], count: 1 } });
    story.gate(task, { outcome: 'failed', reason: foreign, excerpt: foreign, notes: [foreign] });
    story.review(task, foreign, foreign).session(task, commit('1'), { leftOut: [{ path: foreign, why: foreign }] });
    const { key, end } = story.begin('repair', 'agent', { task });
    const tree = live(story, 20, { activity: new Map([[key, foreign]]) });
    end({ outputs: { note: { path: foreign, text: foreign } }, patch: foreign }).stop({ task, note: foreign });

    expect([...lines, ...tree, report(story)].join('\n')).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
    expect(tree.filter((line) => stringWidth(line) > style.width || /[\n\t]/.test(line))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
