import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { refreshMirror, resetMirror } from '../../src/catalog/mirror.js';
import { pattern, shelves } from './sources.js';

const REVIEW = 'agent-prompts/review.md';
const BUILD = 'patterns/build.toml';

async function mirrored() {
  const { project, packageRoot, globalDirectory, catalog } = shelves();
  const mirror = {
    catalog,
    path: (file) => join(globalDirectory, file),
    read: (file) => readFileSync(join(globalDirectory, file), 'utf8'),
    git: (...args) => project.git('-C', globalDirectory, ...args),
    edit: (files) => project.write(files, globalDirectory),
    upgrade: () =>
      project.write(
        { 'prompts/review.md': 'New. {{OUTPUTS}}', [BUILD]: pattern('new', 'default = true') },
        packageRoot,
      ),
    retire: (file) => rmSync(join(packageRoot, file)),
    refresh: (env = project.env) => refreshMirror(packageRoot, globalDirectory, env),
    reset: () => resetMirror(packageRoot, globalDirectory, project.env),
  };
  await mirror.refresh();
  return mirror;
}

test('pristine copies are committed once, override nothing, and follow an upgrade', async () => {
  const mirror = await mirrored();
  await mirror.refresh();
  expect([mirror.git('rev-list', '--count', 'HEAD'), mirror.git('status', '--porcelain')]).toEqual(['1', '']);

  mirror.upgrade();
  mirror.retire('prompts/commit.md');
  expect(mirror.catalog().list()[0]).toMatchObject({ tier: 'bundled', header: { description: 'new' } });

  expect(await mirror.refresh()).toEqual([]);
  expect(mirror.read(REVIEW)).toBe('New. {{OUTPUTS}}');
  expect([existsSync(mirror.path('agent-prompts/commit.md')), mirror.git('status', '--porcelain')]).toEqual([
    false,
    '',
  ]);
});

test('a copy of the default pattern under a new name is the only default of its tier', async () => {
  const mirror = await mirrored();
  mirror.edit({ 'patterns/mine.toml': mirror.read(BUILD) });
  expect(mirror.catalog().defaultPattern()).toBe('mine');
});

test('an upgrade leaves an edited pattern running, and commits an edited prompt before it replaces it', async () => {
  const mirror = await mirrored();
  mirror.edit({ [BUILD]: pattern('mine'), [REVIEW]: 'Mine. {{OUTPUTS}}', 'agent-prompts/commit.md': 'Mine too.' });
  mirror.upgrade();

  const [replaced, kept] = await mirror.refresh();
  expect(mirror.git('show', /show '?([^' ]+)/.exec(replaced)[1])).toBe('Mine. {{OUTPUTS}}');
  expect(kept).toMatch(/build\.toml has changed/);
  expect(mirror.catalog().bundle('build', '/').bundle).toMatchObject({
    patterns: { build: pattern('mine') },
    prompts: { review: 'New. {{OUTPUTS}}', commit: 'Mine too.' },
  });
  expect(await mirror.refresh()).toEqual([]);
});

test('a prompt that the user committed outlives an upgrade', async () => {
  const mirror = await mirrored();
  mirror.edit({ [REVIEW]: 'Mine. {{OUTPUTS}}' });
  mirror.git('commit', '--quiet', '--all', '--message', 'Mine');
  mirror.upgrade();
  await mirror.refresh();
  expect(mirror.read(REVIEW)).toBe('Mine. {{OUTPUTS}}');
});

test('an edit that cannot be committed is not replaced', async () => {
  const mirror = await mirrored();
  mirror.edit({ [REVIEW]: 'Mine. {{OUTPUTS}}', '.git/index.lock': '' });
  mirror.upgrade();
  expect(await mirror.refresh()).toEqual([]);
  await expect(mirror.reset()).rejects.toThrow(/could not be reset/);
  expect(mirror.read(REVIEW)).toBe('Mine. {{OUTPUTS}}');
});

test("reset commits the edits, restores and sweeps shipped files, and leaves the user's own", async () => {
  const mirror = await mirrored();
  mirror.edit({
    [BUILD]: 'edited',
    'agent-prompts/commit.md': 'retired',
    'patterns/mine.toml': 'own',
    '.gitignore': '*.md',
  });
  mirror.retire('prompts/commit.md');
  await mirror.refresh();
  await mirror.reset();

  expect([mirror.read(BUILD), mirror.read('patterns/mine.toml')]).toEqual([
    pattern('shipped', 'default = true'),
    'own',
  ]);
  expect(existsSync(mirror.path('agent-prompts/commit.md'))).toBe(false);
  expect(mirror.git('show', `HEAD~:${BUILD}`, 'HEAD~:agent-prompts/commit.md')).toBe('editedretired');
});

test("two refreshes at once make one commit, and a dead process's lock does not block", async () => {
  const mirror = await mirrored();
  mirror.upgrade();
  mkdirSync(mirror.path('.lock'));
  utimesSync(mirror.path('.lock'), 0, 0);
  await Promise.all([mirror.refresh(), mirror.refresh()]);
  expect([mirror.git('rev-list', '--count', 'HEAD'), mirror.git('status', '--porcelain')]).toEqual(['2', '']);
});

test('a home that cannot be written is no failure', async () => {
  const { project, packageRoot, globalDirectory, catalog } = shelves();
  project.write({ '.config': 'a file, where a folder should be' }, project.home);
  expect(await refreshMirror(packageRoot, globalDirectory, project.env)).toEqual([]);
  expect(catalog().defaultPattern()).toBe('build');
});
