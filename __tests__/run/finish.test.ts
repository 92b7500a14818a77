import { expect, test } from '@jest/globals';
import { Project } from '../support/project.js';
import { willing } from '../support/scripted-agent.js';

const TASK = ['--pattern', 'task', 'plan.md', '--no-decorate', '--gate', 'test ! -e broken'];

function repaired() {
  const project = new Project({ 'plan.md': '# Add search\n' });
  project.agent(willing({ execute: 'touch broken work.txt', 'prompt:troubleshoot': 'rm broken' }));
  return project;
}

test.concurrent('a squash gives the branch one commit, and keeps uncommitted changes', async () => {
  const project = repaired();
  const before = project.git('rev-parse', 'HEAD');
  project.write({ 'notes.txt': 'Mine\n' });
  await project.run(0, ...TASK, '--finish', 'squash');

  expect(project.git('log', '--format=%s %P', '--name-only', `${before}..`)).toBe(`Add search ${before}\n\nwork.txt`);
  expect(project.git('status', '--porcelain')).toBe('?? notes.txt');
});

test.concurrent("with --sign-off, each commit is signed off in its author's name", async () => {
  const project = repaired();
  const before = project.git('rev-parse', 'HEAD');
  await project.run(0, ...TASK, '--sign-off');

  const log = (format) => project.git('log', `--format=${format}`, `${before}..`);
  expect(log('%(trailers:key=Signed-off-by,valueonly,separator=%x2C)')).toBe(log('%an <%ae>'));
  expect(log('%(trailers:key=Gantry-Step,valueonly,separator=)')).toMatch(/^troubleshoot\w*\nexecute$/);
});
