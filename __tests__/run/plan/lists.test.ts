import { describe, expect, test } from '@jest/globals';
import { orderFaults, readyTasks } from '../../../src/pattern/task-order.js';
import { readList, ticked } from '../../../src/run/plan/list.js';
import { namesOf } from '../../../src/run/plan/naming.js';

const itemsOf = async (name, text, tag) => (await readList(name, text, tag)).items;
const firstLines = async (...args) => (await itemsOf(...args)).map(({ text }) => text.split('\n')[0]);
const tickAll = async (name, text) => ticked(name, text, await itemsOf(name, text.replace(/^\uFEFF/, '')));

describe('a Markdown list', () => {
  test.each([
    [
      'only open boxes are work, wherever notes, code and comments stand',
      `---
tags:
- [ ] matter
---
# Tasks: Search

- **[P]**: can run in parallel

## Phase 1

- [X] T001 Add the table
- [ ] T002 [P] Add the index
- [x](notes.md) is a link

\`\`\`
- [ ] an example
\`\`\`
<!--
- [ ] hidden
-->

1. Setup comes first`,
      ['T002 [P] Add the index'],
    ],
    ['a finished list has no work', '- [x] One\n\n## Notes\n\n- Tests come first', []],
    [
      'parts stay with their task',
      '- [ ] 1. Core\n  - [x] 1.1 Types\n  - [ ] 1.2 Store\n- [-] 2. Page',
      ['1. Core', '2. Page'],
    ],
    [
      'so do parts that stand beside it',
      '- [ ] 1. Core\n- [ ] 1.1 Types\n- [ ]* 1.2 Tests\n- [ ] 11. Page',
      ['1. Core', '11. Page'],
    ],
    [
      'open parts of a ticked task, or of a note, are work',
      '- [x] Core\n  - [ ] Tests\n- Later\n  * [] Page',
      ['Tests', 'Page'],
    ],
    ['without boxes, each entry at the margin is work', '# Do\n\n- One\n  - detail\n\n1) Two', ['One', 'Two']],
  ])('%s', async (_, text, expected) => {
    expect(await firstLines('tasks.md', text)).toEqual(expected);
  });

  test('is ticked with no other byte changed', async () => {
    const saved = '\uFEFF# Café 🎯\r\n\r\n- [ ] 1. One\r\n\t- [~] Part\r\n- [ ]* 1.1 Extra\r\n* [] Two';
    expect(await tickAll('todo.md', saved)).toBe(saved.replace(/\[[ ~]?\]/g, '[x]'));
  });

  test('an item is found again after edits, and its twin and new items stay open', async () => {
    const [, , second] = await itemsOf('todo.md', '- [ ] Test\n- [ ] Build\n- [ ] Test\n');
    expect(await ticked('todo.md', '- [ ] New\n- [x] Test\n- [ ] Test\n- [ ] Test\n', [second])).toBe(
      '- [ ] New\n- [x] Test\n- [x] Test\n- [ ] Test\n',
    );
  });
});

describe('a JSON list', () => {
  const prd = `{ "project": "Notes", "userStories": [
    { "id": "US-1", "title": "Rank", "acceptanceCriteria": ["Best first"], "priority": 2, "passes": false, "notes": "" },
    { "id": "US-2", "title": "Store", "priority": 0, "passes":true },
    { "id": "US-3", "title": "Index", "priority": 1 } ] }`;
  const task = (id, status, more = {}) => ({ id, title: `Task ${id}`, status, ...more });

  test('is built by priority, and ticked in its own layout', async () => {
    expect((await itemsOf('prd.json', prd)).map(({ text }) => text)).toEqual([
      '# US-3 Index',
      '# US-1 Rank\n\nacceptanceCriteria:\n- Best first',
    ]);
    expect(await tickAll('prd.json', prd)).toBe(prd.replace('false', 'true').replace('1 }', '1, "passes": true }'));
  });

  test('a task comes after those that it needs, with its open subtasks, in the tag that is in use', async () => {
    const subtasks = [task(1, 'done'), task(2, 'pending')];
    const tasks = [
      task(1, 'pending', { dependencies: [4, '2'], subtasks }),
      task(2, 'in-progress'),
      task(3, 'deferred'),
      task(4, 'done'),
    ];
    const text = JSON.stringify({ other: { tasks: [task(9, 'pending')] }, master: { tasks } });

    expect((await itemsOf('tasks.json', text)).map((item) => item.text)).toEqual([
      '# 2 Task 2',
      '# 1 Task 1\n\n## Subtask 2 Task 2',
    ]);
    expect(await firstLines('tasks.json', `{"tags": ${text}}`, 'other')).toEqual(['# 9 Task 9']);
    expect((await tickAll('tasks.json', text)).match(/pending|in-progress|deferred/g)).toEqual(['pending', 'deferred']);
  });

  test('a circle is named', async () => {
    const tasks = [task(1, 'pending', { dependencies: [2] }), task(2, 'pending', { dependencies: [1] })];
    expect((await readList('tasks.json', JSON.stringify({ tasks }))).faults).toEqual([
      expect.stringContaining('1 needs 2; 2 needs 1'),
    ]);
  });

  test.each([
    '{"goal": "Search"}',
    '{"tasks": ["One"]}',
    '[{"title": "No mark"}]',
    '{"tasks": [',
    '{"items": []}',
    '[]',
    'null',
  ])('%s is no list, and so stays text', async (text) => expect(await readList('plan.json', text)).toBeUndefined());
});

test.each([
  ['specs/007-search/tasks.md', '# Tasks: Full search\n', '007-search', 'Full search'],
  ['.kiro/specs/export/tasks.md', '# Implementation Plan\n', 'export', 'export'],
  ['openspec/changes/add-tags/tasks.md', '## 1. Model\n', 'add-tags', 'add-tags'],
  ['tasks.md', '# Dark mode\n', 'dark-mode', 'Dark mode'],
  ['scripts/ralph/prd.json', '{"project": "My Notes"}', 'my-notes', 'My Notes'],
  ['.taskmaster/tasks/tasks.json', '{"master": {}}', 'app', 'app'],
  ['work.json', '{\n"a": 1}', 'work', 'work.json'],
  ['todo.md', '- [ ] Add the index\n', 'todo', 'Add the index'],
])('a run of %s has a real name and title', (path, text, name, title) => {
  expect(namesOf({ name: path.split('/').at(-1), text }, `/home/app/${path}`, '/home/app')).toEqual({ name, title });
});

describe('the order of tasks', () => {
  const tasks = [{ name: 'a' }, { name: 'b', needs: [] }, { name: 'c', needs: ['b'] }, { name: 'd' }];
  const ready = (...done) => readyTasks(tasks, new Set(done)).map(({ name }) => name);

  test('one that does not say what it needs waits for all before it', () => {
    expect([ready(), ready('b'), ready('a', 'b'), ready('a', 'b', 'c')]).toEqual([
      ['a', 'b'],
      ['a', 'c'],
      ['c'],
      ['d'],
    ]);
    expect(orderFaults(tasks)).toEqual([]);
  });

  test('each reason why they cannot all be done is given', () => {
    expect(orderFaults([{ name: 'a', needs: ['b', 'z'] }, { name: 'b' }, { name: 'c', needs: ['c'] }]).sort()).toEqual([
      expect.stringContaining('a needs b; b has no "needs"'),
      expect.stringContaining('c needs c'),
      expect.stringContaining('a needs "z", and there is no such task'),
    ]);
  });
});
