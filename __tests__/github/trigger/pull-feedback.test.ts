import { expect, test } from '@jest/globals';
import { triggerOf } from '../../../src/github/trigger/event.js';
import { failedSteps } from '../../../src/github/trigger/job-log.js';
import { revisionAnswer, threadAnswer } from '../../../src/report/markdown/answers.js';
import { Story } from '../../support/story.js';

const repository = { full_name: 'acme/app' };
const sender = { login: 'writer' };
const kindOf = (event, payload, given = 'nothing') =>
  triggerOf(event, { repository, sender, ...payload }, { label: 'gantry', workflow: 'gantry.yml', given }).kind;

test.each([
  [{}, 'nothing', 'ci'],
  [{ conclusion: 'timed_out' }, 'pattern', 'ci'],
  [{}, 'plan', 'inputs'],
  [{ conclusion: 'cancelled' }, 'nothing', 'none'],
  [{ head_branch: 'feature' }, 'nothing', 'none'],
  [{ head_branch: null }, 'pattern', 'inputs'],
  [{ head_repository: { full_name: 'fork/app' } }, 'nothing', 'none'],
  [{ path: '.github/workflows/gantry.yml' }, 'nothing', 'none'],
])('a workflow run with %j, where the inputs give %s, is %s', (change, given, kind) => {
  const red = { conclusion: 'failure', head_branch: 'gantry/a', head_sha: 'abc', head_repository: repository };
  expect(kindOf('workflow_run', { action: 'completed', workflow_run: { ...red, ...change } }, given)).toBe(kind);
});

test.each([
  ['changes_requested', 'gantry/a', 'plan', 'review'],
  ['commented', 'gantry/a', 'nothing', 'none'],
  ['changes_requested', 'feature', 'nothing', 'none'],
  ['approved', 'feature', 'plan', 'inputs'],
])('a review that is %s on %s, where the inputs give %s, is %s', (state, ref, given, kind) => {
  const payload = {
    action: 'submitted',
    review: { id: 1, user: sender, state },
    pull_request: { number: 1, head: { ref } },
  };
  expect(kindOf('pull_request_review', payload, given)).toBe(kind);
});

test("a job's log is cut down to the step that failed", () => {
  const lines = [
    '##[group]Run npm ci',
    'installed',
    '##[group]Run npm test',
    '##[endgroup]',
    '\u001b[31mFAIL\u001b[0m',
  ];
  const log = [...lines, '##[error]Exit code 1.', 'Post job cleanup.'].map(
    (line) => `2025-01-02T03:04:05.1234567Z ${line}\r\n`,
  );
  expect(failedSteps(`\uFEFF${log.join('')}`)).toBe('Run npm test\nFAIL\n##[error]Exit code 1.');
  expect(failedSteps('The runner was lost.\n')).toBe('The runner was lost.');
});

const COMMIT = 'c'.repeat(40);
const delivered = { url: 'https://github.example/acme/app', pushed: [COMMIT] };
const revision = (...replies) => {
  const story = new Story({ origin: { revision: 'request', feedback: { keys: [], threads: [11, 12] } } });
  for (const excerpt of replies) story.begin('execute', 'agent', { stage: 'execute' }).end({ commit: COMMIT, excerpt });
  return story.view;
};

test.each([
  'Thread 1: A.\n\nThread 2: B @you.',
  '- **Thread 1:** A.\n- **Thread 2** (a.js): B @you.',
  '## Thread 1\nA.\n## Thread 2\nB @you.',
])('each thread gets its own part of %j', (reply) => {
  const view = revision('Thread 1: Thrown away.', `Done.\n\n${reply}`);
  expect(threadAnswer(view, 1, delivered)).toMatch(new RegExp(`^> A\\.\\n\\n.*/commit/${COMMIT}`));
  expect(threadAnswer(view, 2, delivered)).toMatch(/^> B @\u200byou\.\n/);
  expect(revisionAnswer(view, delivered)).toMatch(/^> Done\.\n/);
});

test('a reply that names no thread goes to each, and is not posted once more', () => {
  const view = revision('The index is stale.');
  expect([threadAnswer(view, 2, delivered), revisionAnswer(view, delivered)]).toEqual([
    expect.stringContaining('index is stale'),
    undefined,
  ]);
});
