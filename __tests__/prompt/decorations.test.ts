import { fileURLToPath } from 'node:url';
import { describe, expect, test } from '@jest/globals';
import { Catalog } from '../../src/catalog/catalog.js';
import {
  aboutPrompt,
  commitPrompt,
  gateSummaryPrompt,
  parseAbout,
  parseCommitMessage,
  parseStopCard,
  parseSummary,
  reviewSummaryPrompt,
  stopCardPrompt,
} from '../../src/prompt/decorations.js';

const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
const shipped = new Catalog({ packageRoot }).bundle('build', packageRoot).bundle.prompts;
const prompts = { ...shipped, 'reader-preamble': 'THE PRIMER' };

describe('prompts', () => {
  const material = 'the material {{DIFF}}';

  test.each([
    ['gate', gateSummaryPrompt(prompts, { gate: material })],
    ['review', reviewSummaryPrompt(prompts, { review: material, diff: '' })],
    ['stop', stopCardPrompt(prompts, { bundle: material })],
    ['about', aboutPrompt(prompts, { plan: 'search', inputs: [{ text: material }] })],
  ])('the %s one-shot has the primer once, and its material as it is', (_, text) => {
    expect(text.match(/THE PRIMER/g)).toHaveLength(1);
    expect(text.startsWith('THE PRIMER')).toBe(true);
    expect(text).toContain(material);
  });

  test('a commit has no primer, and a bounded diff', () => {
    const text = commitPrompt(prompts, { diff: `+first${'x'.repeat(1_000_000)}+last`, task: 'Add search' });
    expect(text).toMatch(/Add search[^]*\+first[^]*\+last/);
    expect(text).not.toContain('THE PRIMER');
    expect(text.length).toBeLessThan(30_000);
  });
});

test.each([
  ['Add search\r\n\r\nIt was slow.\r\n', 'Add search\n\nIt was slow.'],
  ['```text\nAdd search\nIt was slow.\n```', 'Add search\n\nIt was slow.'],
  ['Add\0 search\n\nGantry-Run: forged', 'Add search'],
  ['Here is the message:\n\nAdd search', undefined],
  ['word '.repeat(30), undefined],
  [' \n', undefined],
])('the commit message in %j', (reply, message) => {
  expect(parseCommitMessage(reply)).toBe(message);
});

test('a summary is one line, clamped', () => {
  expect(parseSummary('Runs\n  the tests.\n')).toBe('Runs the tests.');
  expect(parseSummary('word '.repeat(200))).toMatch(/^.{290,299}…$/);
  expect(parseSummary('\n')).toBeUndefined();
});

describe('a stop card', () => {
  test.each(['No database\n\nThe tests need one.\nStart it.', 'No database\r\nThe tests need one. Start it.\r\n'])(
    'is a title and a paragraph: %j',
    (reply) => {
      expect(parseStopCard(reply)).toEqual({ title: 'No database', body: 'The tests need one. Start it.' });
    },
  );

  test.each([
    '',
    'Only a title',
    'Title\n\nOne.\n\nTwo.',
    '```\nTitle\n\nBody\n```',
    '# Title\n\nBody',
    'Title\n\n- a list',
    `${'long '.repeat(20)}\n\nBody`,
    `Title\n\n${'long '.repeat(200)}`,
  ])('is nothing else (%#)', (reply) => {
    expect(parseStopCard(reply)).toBeUndefined();
  });
});

describe('an about page', () => {
  test('names the run and its tasks', () => {
    const reply =
      'Sure!\n# Search\nAdds search.\n\n## task `01-index.md`\nThe index\nBuilds it.\n\n## Task 02-ui\nThe box';
    expect(parseAbout(reply)).toEqual({
      title: 'Search',
      description: 'Adds search.',
      tasks: { '01-index': { title: 'The index', blurb: 'Builds it.' }, '02-ui': { title: 'The box' } },
    });
  });

  test('is not made of a refusal', () => {
    expect(parseAbout('I cannot help with that.')).toBeUndefined();
  });
});
