import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot, Project } from '../../support/project.js';
import { tools } from '../support/tools.js';
import { NODE_PROJECT } from './runner.js';

const [, ZIZMOR_CONFIGURATION] = /^```yaml\n(rules:[^]*?)^```/m.exec(
  readFileSync(join(packageRoot, 'docs/init.md'), 'utf8'),
);

test.each([
  [[], {}],
  [['--gates', 'inline', '--agent', 'codex'], { '.nvmrc': '22\n', 'pnpm-lock.yaml': '' }],
  [['--enterprise-server'], {}],
])(
  "the workflows of gantry init %j pass actionlint, and zizmor with the manual's configuration",
  async (args, files) => {
    const project = new Project({ ...NODE_PROJECT, ...files, '.github/zizmor.yml': ZIZMOR_CONFIGURATION });
    await project.cli('init', 'plan', 'issues', 'goal', '--matrix', ...args);

    const actionlint = await project.spawn(tools.actionlint, ['-verbose']).done;
    expect(actionlint).toMatchObject({ code: 0, text: expect.stringContaining('0 errors in 2 files') });
    const zizmor = await project.spawn(tools.zizmor, ['--offline', '.']).done;
    expect(zizmor).toMatchObject({ code: 0, text: expect.stringContaining('No findings') });
  },
);
