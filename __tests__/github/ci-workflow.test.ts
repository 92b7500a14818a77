import { expect, test } from '@jest/globals';
import { ciProblems } from '../../src/github/ci-workflow.js';

const workflow = (job, on = '[pull_request, workflow_dispatch]') => `on: ${on}\njobs:\n  test: ${job}\n`;
const PLAIN = '{ steps: [{ run: npm test }] }';
const problems = (text, called = undefined) =>
  ciProblems('ci.yml', (name) => ({ 'ci.yml': text, 'called.yml': called })[name]).join('\n');

test.each([
  workflow(PLAIN),
  `\uFEFF${workflow(PLAIN, 'workflow_dispatch').replaceAll('\n', '\r\n')}`,
  workflow(PLAIN, '{ workflow_dispatch: { inputs: { level: { required: true, default: all } } } }'),
  `concurrency: { group: ci, cancel-in-progress: "\${{ github.event_name == 'push' }}" }\n${workflow(PLAIN)}`,
  `# github.event_name is not used\n${workflow('{ if: "!github.event.pull_request.draft" }')}`,
])('a dispatch judges a branch: %j', (text) => {
  expect(problems(text)).toBe('');
});

test.each([
  [undefined, /There is no \.github\/workflows\/ci\.yml/],
  ['on: [', /not a workflow that Gantry can read/],
  [workflow(PLAIN, 'pull_request'), /takes no dispatch/],
  [workflow(PLAIN, '{ workflow_dispatch: { inputs: { level: { required: true } } } }'), /demands the input `level`/],
  [workflow(`{ if: "github.event_name == 'pull_request'" }`), /`test` of ci\.yml depends on the event's name/],
  [workflow(`{ steps: [{ with: { push: "\${{ github.event_name != 'pull_request' }}" } }] }`), /event's name/],
  [workflow('{ steps: [{ run: "[ $GITHUB_EVENT_NAME = pull_request ] || npm publish" }] }'), /event's name/],
  [workflow('{ if: github.event.pull_request.head.repo.full_name == github.repository }'), /a pull request's event/],
])('%j is refused', (text, message) => {
  expect(problems(text)).toMatch(message);
});

test('a workflow that it calls is read too, and once', () => {
  const calling = workflow('{ uses: ./.github/workflows/called.yml }');
  expect(problems(calling, workflow(`{ if: "github.event_name == 'push'" }`))).toMatch(/`test` of called\.yml/);
  expect(problems(calling, calling)).toBe('');
});
