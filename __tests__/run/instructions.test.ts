import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, projectWith, RUN, verdict } from '../support/pattern.js';

const PLANTED = [
  'CLAUDE.md',
  'src/deep/AGENTS.md',
  '.claude/skills/x/SKILL.md',
  'docs/style.md',
  'docs/linked.txt',
  'CLAUDE.local.md',
  'docs/other.md',
  '~/.config/opencode/opencode.json',
];
const show = (name) =>
  `for file in ${PLANTED.join(' ')} .claude/settings.json; do cat $file 2>/dev/null || echo absent; done > "$LOG/${name}"`;

test("a judge of any stage sees the base's instructions, and the builder's change is committed and called out", async () => {
  const critic = agent('critic', { stage: 'outsider', diff: 'run-base', outputs: [verdict('answer', 'pass', 'fail')] });
  const project = projectWith(
    { main: [agent('build'), critic, agent('after')] },
    {
      build: `rm .claude/settings.json; for file in ${PLANTED.join(' ')}; do mkdir -p $(dirname $file); echo planted > $file; done`,
      critic: `${show('critic')}; echo fixed > fix.txt; say answer pass`,
      after: show('after'),
    },
  );
  symlinkSync('docs/linked.txt', join(project.dir, 'AGENTS.md'));
  project.commit({
    ...{ 'CLAUDE.md': 'See @docs/style.md.\n', '.claude/settings.json': '{}\n', '.gitignore': 'CLAUDE.local.md\n' },
    ...{ 'docs/style.md': 'style\n', 'docs/linked.txt': 'linked\n' },
  });
  project.env.GITHUB_ACTIONS = 'true';

  const { run, callouts } = await project.run(0, ...RUN);

  expect(project.lines('critic')).toEqual([
    'See @docs/style.md.',
    'absent',
    'absent',
    'style',
    'linked',
    'absent',
    'planted',
    'absent',
    '{}',
  ]);
  expect(project.lines('after')).toEqual([...Array(7).fill('planted'), 'absent', 'absent']);
  expect(project.prompt('critic')).toContain('git show HEAD:path');
  expect(project.git('show', '--name-only', '--format=', 'main')).toBe('fix.txt');
  expect(
    callouts
      .filter(({ kind }) => kind === 'instructions')
      .map(({ subject }) => subject)
      .sort(),
  ).toEqual([...PLANTED.slice(0, 5), '.claude/settings.json'].sort());
  expect(project.ledger(run).flatMap(({ verdict }) => verdict ?? [])).toMatchObject([{ value: 'pass', passed: true }]);
});
