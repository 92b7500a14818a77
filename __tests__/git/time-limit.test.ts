import { expect, test } from '@jest/globals';
import { runGit } from '../../src/git/command.js';
import { ShellPool } from '../../src/git/shell-pool.js';
import { Project } from '../support/project.js';

const { dir: cwd, env } = new Project();
const HANGS = ['-c', 'alias.hang=!sleep 600', 'hang'];
const ENDED = { ok: false, exitCode: null, stderr: expect.stringContaining('no answer within') };

test('a git that hangs is ended, with what it started', async () => {
  expect(await runGit(HANGS, { cwd, env, timeoutMs: 200 })).toMatchObject(ENDED);
});

test('so is one in a waiting shell, and the next command gets a new shell', async () => {
  const pool = new ShellPool(env);
  expect(await pool.git(HANGS, { cwd, timeoutMs: 200 })).toMatchObject(ENDED);
  expect(await pool.git(['branch', '--show-current'], { cwd })).toMatchObject({ ok: true, stdout: 'main' });
  pool.close();
});
