import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { changedFiles, expectEnding, stage, TRIO_RUN } from '../../support/staging.js';
import { install } from '../support/tools.js';

const digest = (text) => createHash('sha256').update(text).digest('hex');
const pointer = (text) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${digest(text)}\nsize ${text.length}\n`;

async function stageLarge(behaviours) {
  const files = { '.gitattributes': '*.bin filter=lfs -text\n', 'model.bin': pointer('first\n') };
  const staged = await stage({ ...behaviours, '*': '' }, files);
  staged.hub.largeFiles.set(digest('first\n'), 'first\n');
  return staged;
}

test.concurrent("an agent's edit of a large file is there when the run continues in a new job", async () => {
  const { project, hub } = await stageLarge({ one: 'echo second >> model.bin', three: 'cp model.bin "$LOG/seen"' });
  install(project, 'git-lfs');
  const inputs = { ...TRIO_RUN, lfs: 'true' };
  const { run, branch } = expectEnding(await hub.job({ ...inputs, 'max-sessions': '1' }), 'paused', 1);
  expectEnding(await hub.job({ ...inputs, run, 'max-sessions': '3' }), 'complete');

  expect(project.lines('seen')).toEqual(['first', 'second']);
  expect(`${hub.git('show', `${branch}:model.bin`)}\n`).toBe(pointer('first\nsecond\n'));
});

test.concurrent(
  'without the input nothing is downloaded, and a large file that an agent adds is still uploaded',
  async () => {
    const { project, hub } = await stageLarge({ one: 'cp model.bin "$LOG/seen"; echo new > new.bin' });
    install(project, 'git-lfs');
    project.git('lfs', 'install', '--skip-repo');
    const { branch } = expectEnding(await hub.job(TRIO_RUN), 'complete');

    expect(project.lines('seen')[0]).toMatch(/^version /);
    expect([changedFiles(hub, branch), String(hub.largeFiles.get(digest('new\n')))]).toEqual([['new.bin'], 'new\n']);
  },
);
