import { expect, test } from '@jest/globals';
import { account } from '../../support/hub/replies.js';
import { willing } from '../../support/scripted-agent.js';
import { ending, README_WORKFLOW, Runner } from './runner.js';

const refs = (hub) => hub.git('for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/gantry');

test("the README's workflow turns a labelled issue into a pull request, as pasted", async () => {
  const runner = await Runner.start({ init: ['plan'], edit: () => README_WORKFLOW });
  runner.project.agent(willing());
  const issue = { number: 7, title: 'Add search', body: 'Make it fast.', state: 'open', user: account('writer') };

  ending(0, await runner.run('gantry.yml', 'issues', { action: 'labeled', label: { name: 'gantry' }, issue }));
  expect(runner.hub.pulls).toEqual([expect.objectContaining({ draft: false })]);
});

test('the self-test passes in two jobs with no key, and leaves nothing behind', async () => {
  const runner = await Runner.start({ init: ['selftest'], scripted: false });
  const { hub } = runner;
  delete runner.secrets.ANTHROPIC_API_KEY;

  expect(ending(0, await runner.dispatch('gantry-selftest.yml', {})).text).toContain('continues in the next run');
  const later = await runner.followDispatches();
  expect(later).toHaveLength(1);
  expect(ending(0, later[0]).text.match(/✅ Passed/g)).toHaveLength(11);
  expect([refs(hub), hub.pulls.map(({ state }) => state)]).toEqual(['refs/heads/main', ['closed']]);
});

test('when its preparation fails, no Gantry step starts a run', async () => {
  const runner = await Runner.start({ init: ['plan'] });
  runner.project.write({ sudo: '#!/bin/sh\nexit 100\n' }, runner.project.bin);

  const { steps } = ending(1, await runner.dispatch('gantry.yml', { plan: 'plan.md' }));
  expect([steps, refs(runner.hub)]).toEqual([['Set up the sandbox'], 'refs/heads/main']);
});
