import { expect, test } from '@jest/globals';
import { cardMarkdown } from '../../../src/report/markdown/card.js';
import { description } from '../../../src/report/markdown/description.js';
import { refusalForGitHub } from '../../../src/report/markdown/flags.js';
import { issueComment } from '../../../src/report/markdown/issue.js';
import { RUN, Story } from '../../support/story.js';

const sha = (digit) => String(digit).repeat(40);

const TEMPLATE = `## What does this change?

Describe it here.

**How was it tested?**

- [x] I ran it by hand

## Rollback plan

## Checklist

- [ ] I signed the agreement
  - [X] Twice`;

const WRITTEN = `Adds search, so that notes can be found.

## Where to look first

\`search.js\` holds the query.

## Rollback plan:

Revert it.

## Checklist

- [x] I signed the agreement`;

function built() {
  const story = new Story({ origin: { issue: 7 } }).startTask('task');
  story.session('task', sha(1), { excerpt: 'A first try.' }).review('task', 'It is wrong.', 'retry');
  story.session('task', sha(2), {
    excerpt: 'I added search. I assumed that case does not matter.',
    outputs: { left_undone: { path: 'left-undone.md', text: 'Paging.' } },
    weakenings: [{ path: 'a.test.js', what: 'skips 1 test' }],
  });
  return story.gate('task').review('task', 'Sound, but slow on large notes.').endTask('task').complete();
}

function revision() {
  const story = new Story({ run: 'revise-100-1a2b3c4d', base: sha(2), origin: { trigger: 'revise', revises: RUN } });
  return story.session('task', sha(3), { excerpt: 'Case matters now.' }).complete();
}

test("with no model's text, it quotes the attempt that was kept, and not the plan", () => {
  expect(description(built().view, {})).toMatchSnapshot();
});

test("a model's text goes under the template's headings, and no box is ticked", () => {
  const { view } = built().add({ type: 'decorated', description: WRITTEN });
  const body = description(view, { template: TEMPLATE });
  expect(body).toMatchSnapshot();
  expect(body).not.toMatch(/\[x\\?\]/i);
});

test('without a model, what the template asks is left open', () => {
  const body = description(built().view, { template: TEMPLATE });
  expect(body).toMatch(/## What does this change\?\n\n\*\*The builder:\*\*[^]*## Rollback plan\n\n_Not filled in\._/);
});

test('after a revision it has both accounts, the earlier warnings and one total', () => {
  const runs = [built().view, revision().view];
  const body = description(runs[1], { runs });
  expect(body).toMatch(
    /^Closes #7\.[^]*skips 1 test[^]*case does not matter[^]*in a revision \(.*\):\*\*\n\n> Case matters now/,
  );
  expect(body).toContain(
    `**Spend:** 5 sessions, $0.85 · Run \`${RUN}\`, by Gantry's \`build\` pattern, and 1 revision`,
  );
  expect(description(runs[0], { runs })).toBe(body);
});

test("a revision's description replaces the first", () => {
  const runs = [built(), revision()].map(
    (story, index) => story.add({ type: 'decorated', description: `Text ${index}` }).view,
  );
  expect(description(runs[1], { runs }).match(/Text \d/g)).toEqual(['Text 1']);
});

test('a run that changes nothing says why', () => {
  const story = new Story({ origin: { issue: 7, commentsLeftOut: 2 } });
  story.begin('execute', 'agent', { stage: 'execute' }).end({ excerpt: 'Search is there already.' });
  expect(issueComment(story.review(undefined, 'Agreed.').complete().view, {})).toMatch(
    /no pull request\. The agent said:\n\n> Search is there already\.[^]*2 comments by people without write access/,
  );
});

test.each([
  ['says that it is blocked', { outputs: { blocked: { value: 'blocked' }, blocked_reason: { text: 'Which index?' } } }],
  ['only asks', { excerpt: 'Which index?' }],
])('a builder that %s is shown with its question', (_name, result) => {
  const story = new Story();
  const card = () => cardMarkdown(story.view, story.view.halts.at(-1), { issue: 'https://github.example/7' });
  story.begin('execute', 'agent', { stage: 'execute' }).end(result).stop();
  expect(card()).toMatch(/The builder has a question[^]*> Which index\?[^]*followed by your answer/);

  story.resume('writer').gate(undefined, { outcome: 'failed' }).stop();
  expect(card()).not.toContain('has a question');
});

test("a card gives GitHub's way to restart, and leaves another program's flags alone", () => {
  const note =
    'To allow it: on the command line, add `--restart --param baseline allow-red`. Or docker run --restart no';
  const { view } = new Story().stop({ note });
  expect(cardMarkdown(view, view.halts[0], { issue: 'https://github.example/7' })).toContain(
    'it: add `params: baseline=allow-red` to the workflow, then comment `/gantry restart`. Or docker run --restart no',
  );
  expect(cardMarkdown(view, view.halts[0], {})).toContain('run it once with `restart: true`');
  expect(refusalForGitHub("Pass --gate 'make check' after npm i --global x.")).toBe(
    "Pass the input `gate: 'make check'` after npm i --global x.",
  );
});
