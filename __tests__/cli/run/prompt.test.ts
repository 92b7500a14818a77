import { expect, test } from '@jest/globals';
import { Project } from '../../support/project.js';
import { willing } from '../../support/scripted-agent.js';

test('--prompt runs one task with no file, and the same words again are the same run', async () => {
  const project = new Project({ 'README.md': 'App\n' }).agent(willing());
  const args = ['--prompt', 'Rename Save to Keep, in $ALL menus.', '--gate', 'true', '--no-decorate'];

  const { run } = await project.run(0, ...args);
  expect(run).toMatch(/^prompt-rename-save-to-keep-[0-9a-f]{8}$/);
  expect(project.prompt('execute')).toContain('Rename Save to Keep, in $ALL menus.');
  expect((await project.run(0, ...args)).run).toBe(run);
  expect([project.count('execute'), project.git('status', '--short')]).toEqual([1, '']);

  expect((await project.run(2, '--prompt', 'Rename', 'Save')).stderr).toContain('in quotes');
  expect((await project.run(2, '--prompt', ' ')).stderr).toContain('empty');
});
