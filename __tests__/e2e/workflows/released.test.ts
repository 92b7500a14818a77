import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { account } from '../../support/hub/replies.js';
import { willing } from '../../support/scripted-agent.js';
import { ending, Runner } from './runner.js';

const WRITTEN = new URL('fixtures/init-of-2d94b1b/', import.meta.url);
const issue = { number: 7, title: 'Add search', body: 'Make it fast.', state: 'open', user: account('writer') };

test('the workflows that 2d94b1b wrote take a plan, an issue and a goal to their ends', async () => {
  const runner = await Runner.start({ init: ['selftest'], files: { 'GOAL.md': 'No stale file.\n', ...workflows() } });
  const { project, hub } = runner;
  project.agent(
    willing({ plan_milestones: 'say plan_scope single', author_check: "tool goal_check '[ ! -e stale ]'" }),
  );

  // act does not apply `permissions`, so the stand-in denies what each workflow does not ask for.
  hub.settings.denied = ['statuses', 'issues'];
  ending(0, await runner.dispatch('gantry.yml', { plan: 'plan.md' }));
  ending(0, await runner.run('gantry-goal.yml', 'schedule', { schedule: '23 3 * * *' }));
  hub.settings.denied = ['statuses'];
  ending(0, await runner.run('gantry-issues.yml', 'issues', { action: 'labeled', label: { name: 'gantry' }, issue }));
  for (const result of await runner.followDispatches()) ending(0, result);

  expect(hub.pulls).toMatchObject([{ draft: false }, { draft: false }]);
  expect(project.count('author_check')).toBe(1);
});

function workflows() {
  const read = (name) => [`.github/workflows/${name}`, readFileSync(new URL(name, WRITTEN), 'utf8')];
  return Object.fromEntries(readdirSync(WRITTEN).map(read));
}
