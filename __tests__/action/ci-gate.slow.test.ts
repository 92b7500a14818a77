import { expect, test } from '@jest/globals';
import { CiRun } from '../support/hub/ci.js';
import { willing } from '../support/scripted-agent.js';
import { commented, continuation, expectEnding, said, stage, until } from '../support/staging.js';

const INPUTS = { gate: 'true', decorate: 'false', proof: 'false', 'ci-workflow': 'ci.yml' };
const REQUEST = { ...INPUTS, prompt: 'Add search.' };
const CI = 'on:\n  pull_request:\n  workflow_dispatch:\njobs:\n  lint: { steps: [{ run: npm run lint }] }\n';

const staged = (execute = 'echo $nth >> work.txt', ci = CI) =>
  stage(willing({ 'prompt:execute': execute }), { '.github/workflows/ci.yml': ci });
const dispatched = (hub) => hub.dispatches.filter(({ workflow }) => workflow === 'ci.yml');

async function nthCiRun(hub, nth) {
  await until(() => dispatched(hub).length === nth);
  return new CiRun(hub, dispatched(hub).at(-1).ref, 'workflow_dispatch');
}

test.concurrent('red is repaired once, and only green makes the pull request ready', async () => {
  const { project, hub } = await staged();
  const job = hub.job(REQUEST);
  const red = (await nthCiRun(hub, 1)).end('failure', { printed: 'rule 4711 is broken' });
  const second = await nthCiRun(hub, 2);
  expectEnding(await hub.job(INPUTS, red), 'skipped');
  expect(hub.pulls[0].draft).toBe(true);
  second.end('success');

  expectEnding(await job, 'complete');
  expect([project.count('execute'), hub.pulls[0].draft]).toEqual([2, false]);
  expect(project.prompt('execute', 2)).toContain('rule 4711');
  expect(hub.checks.filter(({ name }) => name === 'gantry').map(({ conclusion }) => conclusion)).toEqual([
    'failure',
    'success',
  ]);
});

test.concurrent('waiting survives a hand-over, and red that is not repaired asks for a person', async () => {
  const { project, hub } = await staged();
  const inputs = { ...INPUTS, 'max-ci-repairs': '0' };
  const waiting = hub.startJob({ ...REQUEST, ...inputs });
  const ci = await nthCiRun(hub, 1);
  await until(() => waiting.output.stdout.includes('Waiting for ci.yml'));
  waiting.child.kill('SIGINT');
  const { run } = expectEnding(await waiting.done, 'paused');
  expectEnding(await hub.job({ ...inputs, run, 'job-timeout': '0.01s' }), 'paused');

  ci.end('failure');
  expectEnding(await continuation(hub, inputs), 'stopped', 1);
  expect([dispatched(hub).length, hub.pulls[0].draft]).toEqual([1, true]);
  expect(said(hub, /^ci-/)).toEqual([expect.stringContaining('CI is red')]);

  // A person runs the failed job again, and it passes.
  ci.end('success');
  expectEnding(await hub.job(inputs, commented(hub, '/gantry update')), 'complete');
  expect([dispatched(hub).length, hub.pulls[0].draft, project.count('execute')]).toEqual([1, false, 1]);
});

test.concurrent('a branch that changes .github/ is not dispatched', async () => {
  const { hub } = await staged('echo changed > .github/setup.sh');
  expectEnding(await hub.job(REQUEST), 'paused', 1);
  expect([hub.dispatches, hub.pulls[0].draft]).toEqual([[], true]);
  expect(said(hub, /^card/)[0]).toMatch(/secrets: \.github\/setup\.sh/);
});

test.concurrent('a workflow that takes no dispatch is refused before any session', async () => {
  const { project, hub } = await staged('', CI.replace('  workflow_dispatch:\n', ''));
  const { code, text } = await hub.job(REQUEST);
  expect([code, project.sessions(), text]).toEqual([2, [], expect.stringContaining('takes no dispatch')]);
});
