import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot, Project } from '../support/project.js';
import { tools } from './support/tools.js';

test.each([
  ['actionlint', ['-verbose'], /0 errors in 3 files/],
  ['zizmor', ['--offline', '.'], /No findings/],
])("this repository's own workflows pass %s", async (linter, args, verdict) => {
  const project = new Project();
  cpSync(join(packageRoot, '.github'), join(project.dir, '.github'), { recursive: true });

  expect(await project.spawn(tools[linter], args).done).toMatchObject({
    code: 0,
    text: expect.stringMatching(verdict),
  });
});
