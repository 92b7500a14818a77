import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot } from '../support/project.js';

test('docs/gallery.md is what `npm run docs:gallery` writes', () => {
  const page = execFileSync(process.execPath, [join(packageRoot, 'scripts/gallery.js')], { encoding: 'utf8' });
  expect(readFileSync(join(packageRoot, 'docs/gallery.md'), 'utf8')).toBe(page);
});
