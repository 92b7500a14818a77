import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SHOP } from '../../cli/init/sample-ci.js';
import { packageRoot, Project } from '../../support/project.js';
import { tools } from '../support/tools.js';
import { NODE_PROJECT, README_WORKFLOW } from './runner.js';

const [, ZIZMOR_CONFIGURATION] = /^```yaml\n(rules:[^]*?)^```/m.exec(
  readFileSync(join(packageRoot, 'docs/init.md'), 'utf8'),
);

test.each([
  [[], {}],
  [['--gates', 'inline', '--agent', 'codex'], { '.nvmrc': '22\n', 'pnpm-lock.yaml': '' }],
  [['--enterprise-server'], SHOP],
  [[], SHOP],
])(
  "the workflows of gantry init %j pass actionlint, and zizmor with the manual's configuration",
  async (args, files) => {
    const project = new Project({ ...NODE_PROJECT, ...files, '.github/zizmor.yml': ZIZMOR_CONFIGURATION });
    await project.cli('init', 'plan', 'issues', 'goal', 'selftest', '--matrix', ...args);
    project.write({ '.github/workflows/gantry-readme.yml': README_WORKFLOW });
    const ours = ['', '-matrix', '-selftest', '-readme'].map((name) => `.github/workflows/gantry${name}.yml`);

    const actionlint = await project.spawn(tools.actionlint, ['-verbose', ...ours]).done;
    expect(actionlint).toMatchObject({ code: 0, text: expect.stringContaining('0 errors in 4 files') });
    const zizmor = await project.spawn(tools.zizmor, ['--offline', ...ours]).done;
    expect(zizmor).toMatchObject({ code: 0, text: expect.stringContaining('No findings') });
  },
);
