import { expect, test } from '@jest/globals';
import { parseCommand, splitBudgets } from '../../../src/github/trigger/command.js';

test.each([
  ['/gantry pause', { verb: 'pause', text: '' }],
  ['  /Gantry RESUME Use staging.\r\nIt is up.\r\n', { verb: 'resume', text: 'Use staging.\nIt is up.' }],
  ['/gantry', { verb: 'help', text: '' }],
  ['/gantry resum now', { verb: 'help', text: 'now' }],
  ['/gantry pasue for now', { verb: 'help', text: 'for now' }],
  ['/gantry abort, please', { verb: 'help', text: 'please' }],
  ['/gantry continue', { verb: 'help', text: '' }],
  ['/gantry update', { verb: 'update', text: '' }],
  ['/gantry Update the docs', { verb: 'request', text: 'Update the docs' }],
  ['/gantry parse dates\nas UTC', { verb: 'request', text: 'parse dates\nas UTC' }],
  ['/gantry rename it to Keep', { verb: 'request', text: 'rename it to Keep' }],
  ['/gantry 修复这个错误', { verb: 'request', text: '修复这个错误' }],
  ['> /gantry abort', undefined],
  ['Type /gantry abort to end it.', undefined],
  ['/gantryx abort', undefined],
])('%j reads as %j', (comment, command) => {
  expect(parseCommand(comment)).toEqual(command);
});

test('budgets are taken out of a note, wherever they stand', () => {
  expect(splitBudgets('max-sessions=40 Continue. max-cost-usd=$7.5 max-jobs=3')).toEqual({
    budgets: { maxSessions: 40, maxCostUsd: 7.5, maxJobs: 3 },
    note: 'Continue.',
  });
});

test.each([
  ['max-sessions=many', /max-sessions takes a number/],
  ['max-jobs=1.5', /max-jobs takes a number/],
  ['max-cost-usd=', /max-cost-usd takes a number/],
  ['max-cost=5', /no budget called max-cost\b.*max-cost-usd/],
])('%s is refused with the fix', (text, message) => {
  expect(() => splitBudgets(text)).toThrow(message);
});
