import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot } from '../support/project.js';

test('action.yml and the pages of inputs and options say what the table of options says', () => {
  const script = join(packageRoot, 'scripts/options.js');
  expect(spawnSync(process.execPath, [script, '--check'], { encoding: 'utf8' })).toMatchObject({ status: 0 });
});
