import { expect, test } from '@jest/globals';
import {
  agentStep,
  changedFiles,
  commented,
  EAGER,
  expectEnding,
  HELD,
  pattern,
  release,
  said,
  stage,
  TRIO_RUN,
  until,
  WRITE,
} from '../support/staging.js';

const FAILS_ONCE = { two: `[ $nth != 1 ] || exit 1; ${WRITE}` };
const replies = (hub) => said(hub, /^(comment|stranger)-/);

test.concurrent('only a writer, through the workflow that owns the run, resumes it', async () => {
  const { project, hub } = await stage(FAILS_ONCE);
  await hub.job(TRIO_RUN);
  const command = '/gantry resume Use the staging database.';

  expectEnding(await hub.job({}, commented(hub, command, { actor: 'triager' })), 'skipped');
  expectEnding(await hub.job({}, { ...commented(hub, command), workflow: 'gantry-goal.yml' }), 'skipped');
  expectEnding(await hub.job({}, commented(hub, `Try this:\n${command}`)), 'skipped');
  expect([project.count('two'), hub.reactions, replies(hub)]).toEqual([1, [], []]);

  const event = commented(hub, command);
  expectEnding(await hub.job({}, event), 'complete');
  expect(hub.reactions).toEqual([{ comment: event.payload.comment.id, content: 'eyes' }]);
  expect(project.prompt('two', 2)).toContain('Use the staging database.');
});

test.concurrent('a raised budget outlasts the input, and the step that crossed it is not paid for again', async () => {
  const { project, hub } = await stage(FAILS_ONCE);
  const inputs = { ...TRIO_RUN, 'max-sessions': '1' };
  expectEnding(await hub.job(inputs), 'paused', 1);
  expect(said(hub, /^card/)[0]).toContain('/gantry resume max-sessions=2');

  expectEnding(await hub.job(inputs, commented(hub, '/gantry resume max-sessions=4')), 'stopped', 1);
  expectEnding(await hub.job(inputs, commented(hub, '/gantry resume')), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'two', 'three']);
});

test.concurrent('what cannot be done gets one reply that says what can', async () => {
  const { project, hub } = await stage(FAILS_ONCE);
  await hub.job(TRIO_RUN);
  const help = commented(hub, '/gantry continue');
  for (const event of [help, help]) expectEnding(await hub.job({}, event), 'skipped');
  for (const body of ['/gantry resume max-sessions=lots', '/gantry approve', '/gantry revise Tidy up.']) {
    expect((await hub.job({}, commented(hub, body))).code).toBe(2);
  }
  const stray = commented(hub, '/gantry resume', { on: 9 });
  await Promise.all(['gantry.yml', 'gantry-goal.yml'].map((workflow) => hub.job({}, { ...stray, workflow })));

  const advice = [
    /`\/gantry resume \[note\]`/,
    /takes a number/,
    /asked no question/,
    /not complete/,
    /add the label `gantry`/,
  ];
  expect(replies(hub)).toEqual(advice.map((each) => expect.stringMatching(each)));
  expect(project.sessions()).toEqual(['one', 'two']);
});

test.concurrent("a fork's pull request is no run's, whatever its branch is called", async () => {
  const { project, hub } = await stage(FAILS_ONCE);
  await hub.job(TRIO_RUN);
  hub.pulls.push({ ...hub.pulls[0], number: 101, head: { ...hub.pulls[0].head, repo: { full_name: 'fork/app' } } });
  expectEnding(await hub.job({}, commented(hub, '/gantry resume')), 'skipped');
  expect(project.count('two')).toBe(1);
});

test.concurrent.each([
  ['pause', 'paused', 0],
  ['abort', 'stopped', 1],
])('%s reaches a running job at its next boundary, and a resume undoes it', async (verb, status, code) => {
  const { project, hub } = await stage({ two: HELD });
  const running = hub.startJob(TRIO_RUN, EAGER);
  await project.waitFor('begun');
  await until(() => hub.pulls.length > 0);

  expect((await hub.job({}, commented(hub, '/gantry resume'))).code).toBe(2);
  expect(replies(hub)).toEqual([expect.stringContaining('still going')]);
  expectEnding(await hub.job({}, commented(hub, `/gantry ${verb}`)), status);
  release(project);
  const { branch } = expectEnding(await running.done, status, code);
  expect(changedFiles(hub, branch)).toEqual(['one.txt', 'two.txt']);

  expectEnding(await hub.job({}, commented(hub, '/gantry resume')), 'complete');
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
});

test.concurrent('abort ends a run that no job holds, with no setup and no agent', async () => {
  const { hub } = await stage();
  await hub.job({ ...TRIO_RUN, 'max-sessions': '1' });
  const inputs = { 'agent-command': '', setup: 'exit 1' };
  expectEnding(await hub.job(inputs, commented(hub, '/gantry abort Not needed after all.')), 'stopped');
  expect(said(hub, /^card/).at(-1)).toMatch(/aborted[^]*Not needed after all/);
});

const ASKING = pattern(
  'asking',
  `${agentStep('asking', 'draft')}
[[patterns.asking.steps]]
name = "ask"
type = "approval"
question = "Ship it?"
outputs = [{ name = "answer", path = "answer.txt", values = ["yes", "no"] }, { name = "why", path = "why.md" }]
${agentStep('asking', 'ship')}inputs = ["{{why}}"]
`,
);

test.concurrent('an approval takes only a word of its vocabulary, from a writer', async () => {
  const { project, hub } = await stage({}, { '.gantry/patterns/asking.toml': ASKING });
  const inputs = { ...TRIO_RUN, pattern: 'asking' };
  const { run } = expectEnding(await hub.job(inputs), 'paused');
  const state = hub.resolve(`refs/gantry/${run}/state`);

  expectEnding(await hub.job(inputs), 'paused');
  expectEnding(await hub.job({}, commented(hub, '/gantry approve yes', { actor: 'triager' })), 'skipped');
  for (const body of ['/gantry approve maybe', '/gantry resume']) await hub.job({}, commented(hub, body));
  expect(replies(hub)).toEqual(
    [/write access/, /maybe[^]*yes/, /waits for an answer/].map((each) => expect.stringMatching(each)),
  );
  expect([hub.resolve(`refs/gantry/${run}/state`), said(hub, /^card/).length]).toEqual([state, 1]);

  expectEnding(await hub.job({}, commented(hub, '/gantry approve yes But keep it small.')), 'complete');
  expect(project.prompt('ship')).toContain('But keep it small.');
});
