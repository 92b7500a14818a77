import { expect, test } from '@jest/globals';
import { judges, verdictOutput } from '../../src/pattern/judges.js';

const choice = (...values) => ({ name: 'answer', path: 'answer.txt', values });
const note = { name: 'note', path: 'note.md' };
const diff = 'iteration-start';

test.each([
  [
    'a critic, whatever its stage',
    { stage: 'outsider', diff, readOnly: true, outputs: [note, choice('pass', 'fail')] },
    true,
    'answer',
  ],
  ['a reviewer that may edit', { diff, outputs: [choice('complete', 'retry', 'blocked')] }, true, 'answer'],
  ['a critic with no diff', { readOnly: true, outputs: [choice('pass', 'fail')] }, true, 'answer'],
  ['a critic that only reports', { diff, readOnly: true, outputs: [note] }, true, undefined],
  ['the judge of a contest', { readOnly: true, outputs: [choice('a', 'b', 'none')] }, true, undefined],
  ['a review of the first release', { stage: 'review', outputs: [choice('ok')] }, true, 'answer'],
  ['a step that says so', { judges: true, outputs: [choice('a', 'b', 'c')] }, true, 'answer'],
  [
    'a step that says not',
    { judges: false, diff, readOnly: true, outputs: [choice('found', 'noise')] },
    false,
    undefined,
  ],
  ['a builder that is shown a diff', { diff, outputs: [choice('blocked')] }, false, undefined],
  ['a troubleshooter', { outputs: [choice('retry', 'handover')] }, false, undefined],
  [
    'a planner',
    { readOnly: true, outputs: [{ name: 'tasks', path: 'tasks/' }, choice('work', 'none')] },
    false,
    undefined,
  ],
])('%s', (_, keys, isJudge, verdict) => {
  const step = { prompt: 'work', readOnly: false, ...keys };
  expect([judges(step), verdictOutput(step)?.name]).toEqual([isJudge, verdict]);
});
