import { expect, test } from '@jest/globals';
import { ending, Runner } from './runner.js';

const TASKS = ['01-a', '02-b', '03-c'];

test('when one worker of a matrix dies, only its branch runs again', async () => {
  const runner = await Runner.start({ init: ['--matrix'], files: { '.gantry/config.toml': 'sandbox = "off"\n' } });
  const { project, hub } = runner;
  project.agent({
    write_roster: TASKS.map((id) => `brief roster ${id}.md $'+++\\ngate = "test -e ${id}.txt"\\n+++\\nWrite it.'`).join(
      '\n',
    ),
    // The agent's parent is the action, since there is no sandbox here.
    '*': `if [ "$task" = 02-b ] && mkdir "$LOG/died"; then kill -KILL $PPID; exit 1; fi; echo built > "$task.txt"`,
  });
  hub.pushAs('main', {
    '.gantry/config.toml': `agent-command = "exec ${project.agentCommand}"\ndecorate = false\nsandbox = "off"\n`,
  });
  const built = () => project.sessions().flatMap((session) => session.split(' ').slice(1));

  ending(1, await runner.dispatch('gantry-matrix.yml', { map: 'plan.md' }));
  expect([built().toSorted(), hub.dispatches.length]).toEqual([TASKS, 1]);

  for (const result of await runner.followDispatches()) ending(0, result);
  expect([built().slice(TASKS.length), project.count('write_roster')]).toEqual([['02-b'], 1]);
  expect(hub.pulls).toEqual([expect.objectContaining({ draft: false })]);
  expect(hub.git('diff', '--name-only', `main...${hub.pulls[0].head.ref}`).split('\n')).toEqual(
    TASKS.map((id) => `${id}.txt`),
  );
});
