import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseDescription } from '../../../src/prompt/decorations.js';
import { cardMarkdown } from '../../../src/report/markdown/card.js';
import { isJudgement, runCheck, stepCheck } from '../../../src/report/markdown/checks.js';
import { description, pullRequestTitle } from '../../../src/report/markdown/description.js';
import { runOfMarker, section, withSection } from '../../../src/report/markdown/marker.js';
import { progressComment } from '../../../src/report/markdown/progress.js';
import { reviewComments } from '../../../src/report/markdown/reviews.js';
import { jobSummary } from '../../../src/report/markdown/summary.js';
import { RUN, Story } from '../../support/story.js';
import { DIRECTIVE, foreignText, liveText, MENTION_OR_REFERENCE, SEEDED, tagsOf } from './foreign-text.js';

const LINKS = { job: 'https://github.example/job', pullRequest: 'https://github.example/pull/100' };
const sha = (digit) => String(digit).repeat(40);
const card = ({ view }, links = LINKS) => cardMarkdown(view, view.halts.at(-1), links);

/** A milestone whose first task is done and whose second has met a red gate. */
function underWay() {
  const story = new Story({ origin: { issue: 7 } });
  const tasks = { '01-index': { title: 'Build the index' }, '03-page': { title: 'The results page' } };
  story.add({ type: 'decorated', about: { title: 'Search for notes', description: 'Adds full-text search.', tasks } });
  story.gate(undefined).startTask('01-core', { upcoming: { names: ['02-polish.md'], count: 1 } });
  story.task('01-core/01-index', sha(1), 'The index is sound.\n\n- `tokenize` handles accents');
  story.startTask('01-core/02-query', { upcoming: { names: ['03-page.md'], count: 1 } });
  story.session('01-core/02-query', sha(2), {
    weakenings: [{ path: 'test/query.test.js', what: 'skips 1 test' }],
    leftOut: [{ path: '.github/workflows/ci.yml', why: 'the token may not push workflows', patch: '-a\n+b\n' }],
  });
  return story.gate('01-core/02-query', { outcome: 'failed', reason: 'exit 1', excerpt: 'FAIL query\n1 failed' });
}

/** A stopped run with `text` wherever a person, an agent or a gate has a say. */
function saturated(text, count = 1) {
  const story = new Story({ source: { title: text, excerpt: text }, settings: { gate: text, maxCostUsd: 1 } });
  for (let index = 0; index < count; index++) {
    const [id, path] = [`${index}${text.slice(0, 255).replaceAll('/', '')}`, `${index}${text}`];
    story
      .add({ type: 'decorated', about: { tasks: { [id]: { title: text } } } })
      .add({ type: 'warned', warning: path });
    story.startTask(id, { upcoming: { names: [text], count: 9 } }).session(id, sha(1), {
      excerpt: text,
      weakenings: [{ path, what: text }],
      leftOut: [{ path, why: text, patch: text }],
      planChange: { files: [{ path, change: 'removed' }] },
      outputs: { project_gate: { path: 'bin/gate', text } },
    });
    story.gate(id, { outcome: 'failed', reason: text, excerpt: text, flaky: true }).review(id, text, 'retry');
    story.gate(undefined, { outcome: 'failed', reason: text, excerpt: text }).endTask(id, 'failed', text);
  }
  return story
    .stop({ note: text })
    .add({ type: 'decorated', stopCard: { title: text, body: text }, description: parseDescription(text) });
}

function bodiesOf(story, extras = {}) {
  const { view } = story;
  const checks = [
    ...view.steps
      .filter(isJudgement)
      .slice(0, 3)
      .map((step) => stepCheck(view, step, {})),
    runCheck(view, {}),
  ];
  return [
    description(view, extras),
    progressComment(view, {}),
    card(story, {}),
    ...reviewComments(view),
    ...checks.flatMap(({ output }) => [output.summary, output.text ?? '']),
  ];
}

test('the pull request of a run under way', () => {
  const story = underWay();
  story.begin('troubleshoot', 'agent', { task: '01-core/02-query', agent: 'claude', model: 'sonnet' });
  const { view } = story;
  expect(pullRequestTitle(view)).toBe('Search for notes');
  expect(description(view, { startsCi: false })).toMatchSnapshot('body');
  expect(progressComment(view, LINKS)).toMatchSnapshot('progress');
  expect(reviewComments(view)).toMatchSnapshot('reviews');
});

test('a stop shows its evidence and ends in the command to type', () => {
  const story = underWay();
  const outputs = { handover_document: { path: 'handover.md', text: 'The tests need a database.' } };
  story.begin('troubleshoot', 'agent', { task: '01-core/02-query' }).end({ outputs });
  story.stop({ step: 'troubleshoot', task: '01-core/02-query', note: 'The task was handed over.' });
  expect(jobSummary(story.view, LINKS, { diagram: 'flowchart TD\n  a --> b' })).toMatchSnapshot();
  expect(card(story)).toMatch(/```text\n\/gantry resume\n```$/);
});

test('a long goal check is shown in full, with nothing hidden by an escape', () => {
  const goalCheck = `${'test -e file\n'.repeat(3000)}: \u001b]0;hidden\u0007 last`;
  expect(description(underWay().view, { goalCheck })).toContain(`${goalCheck.slice(0, 39_000)}: ␛]0;hidden last`);
});

test('the body does not repeat its title, and a check names the gate as it was given', () => {
  const { view } = new Story({ source: { title: 'Add search', excerpt: '# Add search\n\nFind notes.' } }).gate('one');
  expect(description(view, {})).toMatch(/^> Find notes\./);
  expect(stepCheck(view, view.steps[0], {}).output.summary).toBe('`build_gate` in `one` · `npm test` · 10s');
});

test('a budget card names the higher budget, as a comment or, with nowhere to comment, as an input', () => {
  const story = new Story({ settings: { maxSessions: 1, maxCostUsd: 50 } }).session().pause('budget');
  expect(card(story)).toContain('\n/gantry resume max-sessions=2\n');
  expect(card(story, {})).toMatch(new RegExp(`Set \`max-sessions: 2\` in the workflow file[^]*\n${RUN}\n`));
});

test('the card for max-jobs raises that', () => {
  expect(card(new Story({ origin: { jobsUsed: 10 } }).pause('budget'))).toContain('\n/gantry resume max-jobs=20\n');
});

test('an approval card shows the question, its inputs and each answer', () => {
  const story = new Story();
  const { key, end } = story.begin('approve_plan', 'approval');
  const inputs = [{ name: 'milestones', text: '1. Index\n2. Query' }];
  story.pause('approval', 'Waiting.', {
    key,
    step: 'approve_plan',
    text: 'Build these?',
    values: ['yes', 'no'],
    inputs,
  });
  expect(card(story)).toMatchSnapshot();
  expect(card(story, {})).toContain(`gantry approve ${RUN} yes\n`);

  end({ by: 'writer', outputs: { answer: { path: 'answer', value: 'yes' } } }).resume();
  expect(progressComment(story.view, LINKS)).toContain('**Approvals:** `approve_plan`: yes by writer');
});

test('progress shows parallel branches and services', () => {
  const story = new Story();
  story.begin('database', 'service').end();
  for (const id of ['left', 'right']) {
    story.startTask(id, { parallel: 'bake_off' }).begin('execute', 'agent', { task: id, thread: id });
  }
  expect(progressComment(story.view, LINKS)).toMatchSnapshot();
});

test('a tree too large for a comment keeps the failed and the latest tasks', () => {
  const story = new Story().startTask('first').endTask('first', 'failed');
  for (let index = 0; index < 2000; index++) story.task(`task-${index}`, sha(1));
  const progress = progressComment(story.view, LINKS);
  expect(Buffer.byteLength(progress)).toBeLessThan(65_000);
  expect(progress).toMatch(/Not shown: \d+ tasks[^]*❌ `first`[^]*`task-1999`/);
  expect(progress).not.toContain('`task-0`');
});

test('reviews roll over, and a full comment never changes again', () => {
  const story = new Story();
  const review = (index) => story.review(`task-${index}`, 'é'.repeat(3000));
  for (let index = 0; index < 15; index++) review(index);
  const [full] = reviewComments(story.view);
  review(15);
  const pages = reviewComments(story.view);
  expect([pages.length, pages[0], pages.join('').match(/\*\*complete\*\*/g).length]).toEqual([2, full, 16]);
});

test.each(['`', '<@🙂|', 'fix #1\n'])('everything fits when every text is 70 KB of %j', (piece) => {
  const text = piece.repeat(70_000 / piece.length);
  const story = saturated(text, 25);
  const sizes = bodiesOf(story, {
    template: `## Summary\n\n- [ ] ${'x'.repeat(7900)}`,
    startsCi: false,
    goalCheck: text,
  }).map((body) => Buffer.byteLength(body));
  expect(Math.max(...sizes)).toBeLessThan(65_000);
  expect(Buffer.byteLength(jobSummary(story.view, LINKS))).toBeLessThan(2 ** 20);
  expect([...pullRequestTitle(story.view)].length).toBeLessThanOrEqual(256);
});

test('foreign text stays text in every report', () => {
  const property = fc.property(foreignText, (text) => {
    const story = saturated(text);
    for (const markdown of [...bodiesOf(story), jobSummary(story.view, {})]) {
      expect(liveText(markdown)).not.toMatch(MENTION_OR_REFERENCE);
      expect(tagsOf(markdown).filter((tag) => ['!--', 'a', 'img', 'input', 'hr', 'h1'].includes(tag))).toEqual([]);
    }
    const [title, body] = [pullRequestTitle(story.view), section(RUN, description(story.view, { goalCheck: text }))];
    expect(`${title}\n\n${body}`).not.toMatch(DIRECTIVE);
    expect(runOfMarker(body)).toBe(RUN);
    expect(withSection(`Above\n${body}\nBelow`, RUN, 'New')).toBe(`Above\n${section(RUN, 'New')}\nBelow`);
  });
  fc.assert(property, { ...SEEDED, numRuns: SEEDED.numRuns / 5 });
});
