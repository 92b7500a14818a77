import { expect, test } from '@jest/globals';
import { agentStep, expectEnding, stage, TRIO_RUN } from '../support/staging.js';

const STYLE_FIRST = `[header]
pattern_language_compatibility = "3"
entry = "main"
default = true
[patterns.main]
parameters = [
  { name = "style", default = "plain" },
  { name = "plan_source", kind = "path", default = "other.md", declared_plan_source = true },
]
${agentStep('main', 'work')}`;

test('the plan goes to the declared plan source, in the Action and in the CLI alike', async () => {
  const files = { 'other.md': '# The wrong plan\n', '.gantry/patterns/styled.toml': STYLE_FIRST };
  const { project, hub } = await stage({}, files);
  const { run } = expectEnding(await hub.job({ plan: 'plan.md', pattern: 'styled', decorate: 'false' }), 'complete');
  expect(await project.run(0, 'plan.md', '--no-decorate')).toMatchObject({ run, title: 'Build it' });
});

test("the agent input sets the file's agent-command aside", async () => {
  const { project, hub } = await stage({}, { '.gantry/config.toml': 'agent-command = "touch ~/ran"\n' });
  const { code, text } = await hub.job({ ...TRIO_RUN, agent: 'codex', 'agent-command': '' });
  expect([code, project.sessions()]).toEqual([2, []]);
  expect(text).toContain('The agent codex has no key');
});

test('a setup that is fixed in the file reaches the run, and a raised budget outlasts the edit', async () => {
  const config = (setup) => ({ '.gantry/config.toml': `setup = "${setup}"\nmax-sessions = 1\n` });
  const { project, hub } = await stage({}, config('test ! -e one.txt'));
  const { run } = expectEnding(await hub.job(TRIO_RUN), 'paused', 1);
  expect((await hub.job({ run, 'max-sessions': '3' })).text).toContain('The setup command exited with code 1');

  hub.pushAs('main', config('true'));
  expectEnding(await hub.job({ run }), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
});

test('an event that anyone can cause needs a sender with write access', async () => {
  const { project, hub } = await stage();
  for (const event of ['discussion', 'fork', 'pull_request_target'])
    expectEnding(await hub.job(TRIO_RUN, { event, actor: 'stranger' }), 'skipped');
  expect(project.sessions()).toEqual([]);
  expectEnding(await hub.job(TRIO_RUN, { event: 'discussion' }), 'complete');
});
