import { expect, test } from '@jest/globals';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';
import { stopCard } from '../../src/report/card.js';
import { summaryOf } from '../../src/report/summary.js';
import { formatDuration, formatMoney } from '../../src/text/format.js';
import { RUN, Story } from '../support/story.js';

const COMMIT = '1'.repeat(40);
const red = (excerpt) => ({ outcome: 'failed', excerpt });
const cardOf = ({ view }, index = -1) => stopCard(view, view.halts.at(index));
const evidenceOf = (story, index) => cardOf(story, index).evidence.map(({ text }) => text);

test('a gate that has since turned green, and a review that passed, are no evidence', () => {
  const outputs = { review_note: { path: 'note.md', text: 'Fine.' } };
  const story = new Story().gate(undefined, red('was red')).gate();
  story.begin('review', 'agent').end({ outputs, verdict: { value: 'complete', passed: true } });

  expect(evidenceOf(story.stop())).toEqual([]);
});

test("a blocked review's note is shown with the handover that followed it", () => {
  const wrote = (text) => ({ file: { path: 'file.md', text } });
  const story = new Story();
  story.begin('review', 'agent').end({ outputs: wrote('Blocked.'), verdict: { value: 'blocked', passed: false } });
  story.begin('troubleshoot', 'agent').end({ outputs: wrote('Handover.') });

  expect(evidenceOf(story.stop())).toEqual(['Blocked.', 'Handover.']);
});

test("a card holds its own branch's evidence, and stays the same once the run has continued", () => {
  const story = new Story().startTask('a').startTask('ab').gate('a', red('mine')).gate('ab', red('theirs'));
  story.stop({ task: 'a' }).resume().gate('a', red('later')).stop({ task: 'a' });

  expect([evidenceOf(story, 0), evidenceOf(story, 1)]).toEqual([['mine'], ['later']]);
});

test('only the tail of a long gate log is kept', () => {
  const log = Array.from({ length: 100 }, (_, line) => `line ${line}`).join('\n');
  const [tail] = evidenceOf(new Story().gate(undefined, red(log)).stop());

  expect(tail).toMatch(/^…\nline 70\n[^]*line 99$/);
});

test('undone and interrupted work is named by its patch', () => {
  const undone = new Story().session(undefined, undefined, { outcome: 'failed', violation: true, patch: 'a.patch' });
  expect(evidenceOf(undone.stop({ kind: 'integrity', step: 'execute' }))).toEqual(['a.patch']);

  const interrupted = new Story();
  const { key } = interrupted.begin('execute', 'agent');
  interrupted.add({ type: 'step-interrupted', thread: 'main', key, patch: 'b.patch' });
  expect(evidenceOf(interrupted.pause('signal'))).toEqual(['b.patch']);
});

test('a budget pause raises only the budget that is spent', () => {
  const story = new Story({ settings: { ...DEFAULT_SETTINGS, maxCostUsd: 2 } });
  story.session(undefined, COMMIT, { costUsd: 2.4 }).pause('budget');

  expect(cardOf(story).next.command).toEqual({ verb: 'resume', raise: [{ option: 'max-cost-usd', to: 5 }] });
});

test('the summary names the stop that is in force, and forgets it on a resume', () => {
  const story = new Story().startTask('01').task('01/a', COMMIT).stop({ task: '01' });
  expect(summaryOf(story.view)).toMatchObject({
    run: RUN,
    status: 'stopped',
    green: false,
    head: COMMIT,
    sessions: 2,
    cost_usd: 0.3,
    tasks: [
      { id: '01', status: 'failed' },
      { id: '01/a', status: 'done', gate: 'green', verdict: 'complete', commit: COMMIT },
    ],
    stop: { kind: 'authored', step: 'build_gate', note: 'Still red.' },
    pause: null,
  });

  expect(summaryOf(story.resume().complete().view)).toMatchObject({ status: 'complete', green: true, stop: null });
  expect(summaryOf(new Story().view).cost_usd).toBeNull();
});

test('times and money are rounded as people read them', () => {
  expect([-5, 420, 960, 59_600, 185_000, 7_800_000].map(formatDuration)).toEqual([
    '0.0s',
    '0.4s',
    '1s',
    '1m 00s',
    '3m 05s',
    '2h 10m',
  ]);
  expect([0, 0.001, 1.916].map(formatMoney)).toEqual(['$0.00', '<$0.01', '$1.92']);
});
