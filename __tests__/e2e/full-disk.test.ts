import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, gate, projectWith, RUN } from '../support/pattern.js';
import { cliPath } from '../support/project.js';

test('a disk that really fills up pauses the run, which continues once there is room', async () => {
  const project = projectWith(
    { main: [agent('one'), agent('two'), gate('check')] },
    { one: 'echo 1 > one', two: 'echo 2 > two; [ $nth != 1 ] || cat /dev/zero > "$LOG/../disk/filler"' },
  );
  const disk = join(project.root, 'disk');
  mkdirSync(disk);
  const script = `mount -t tmpfs -o size=8m tmpfs "$1" && cp -r . "$1/repo" && cd "$1/repo" || exit
    export XDG_STATE_HOME=$1/state
    "\${@:2}" 2>&1; echo "first: $?"
    rm "$1/filler"
    "\${@:2}" 2>&1; echo "second: $?"
    echo "main: $(git show main:one main:two | xargs)"`;
  const gantry = [process.execPath, cliPath, ...RUN, '--agent-command', project.agentCommand];
  const { text } = await project.spawn('unshare', [
    '--map-root-user',
    '--mount',
    'bash',
    '-c',
    script,
    'bash',
    disk,
    ...gantry,
  ]).done;

  expect(text).toMatch(/The disk is full[^]*first: 3[^]*second: 0\nmain: 1 2/);
  expect(project.count('one')).toBe(1);
});
