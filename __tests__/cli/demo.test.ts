import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot, Project } from '../support/project.js';

test('the demo shows a red gate, a repair and a review, and leaves a project whose tests pass', async () => {
  const project = new Project();
  project.write({ '.gitconfig': '[commit]\ngpgsign = true\n' }, project.home);
  const cwd = join(project.root, 'demo here');

  const { code, text } = await project.cli('demo', cwd);
  expect(text).toMatch(/is\s+a script[^]*build_gate red[^]*troubleshoot[^]*recovery_gate green[^]*review complete/);
  expect(code).toBe(0);
  expect(readdirSync(project.home)).toEqual(['.gitconfig']);

  expect(project.git('-C', cwd, 'log', '--format=%s').split('\n')).toContain('Hand out the cents that do not divide');
  expect((await project.spawn(process.execPath, ['--test'], { cwd }).done).stdout).toMatch(/pass 4/);
  const prettier = [join(packageRoot, 'node_modules/prettier/bin/prettier.cjs'), '--check', '.gantry'];
  expect((await project.spawn(process.execPath, prettier, { cwd }).done).text).toContain('All matched files use');
  expect((await project.cli('demo', cwd)).stderr).toContain('is in use');
});
