import { expect, test } from '@jest/globals';
import {
  agentStep,
  changedFiles,
  commented,
  expectEnding,
  pattern,
  pushedLedger,
  said,
  stage,
} from '../support/staging.js';

const FAN = pattern(
  'fan',
  `${agentStep('fan', 'before')}
[[patterns.fan.steps]]
name = "spread"
type = "parallel"
list = { directory = "tasks" }
body = "branch"
runners = "matrix"
${agentStep('fan', 'after')}inputs = ["{{spread.results}}"]
${agentStep('branch', 'work')}outputs = [{ name = "note", path = "note.md" }]
`,
);
const FAN_RUN = { plan: 'plan.md', pattern: 'fan', decorate: 'false' };
const WORK = 'echo done > "$task.txt"; say note "Notes on $task."';

function stageFan(work = WORK, names = ['a', 'b', 'c']) {
  const tasks = Object.fromEntries(names.map((name) => [`tasks/${name}.md`, `Do ${name}.\n`]));
  return stage({ work }, { ...tasks, '.gantry/patterns/fan.toml': FAN });
}

/** Plays the workflow that `gantry init --matrix` writes, and gives each job's result. */
async function playWorkflow(hub, inputs, { runs = () => true, beforeJoin = () => {}, actor = 'writer' } = {}) {
  const options = { runId: hub.nextId(), actor };
  const start = await hub.openJob(options).action({ ...inputs, matrix: 'start' });
  const { run, branches } = start.outputs;
  const labels = JSON.parse(branches ?? '[]');
  const workers = await Promise.all(
    labels.filter(runs).map((label) => hub.openJob(options).action({ run, 'matrix-branch': label })),
  );
  await beforeJoin();
  const join = labels.length > 0 ? await hub.job({ ...inputs, run, matrix: 'join' }, options) : undefined;
  return { start, names: labels.map((label) => label.split(' ')[0]), workers, join };
}

const next = (hub, inputs = {}, options = {}) =>
  playWorkflow(hub, { ...inputs, ...hub.dispatches.at(-1).inputs }, { actor: 'github-actions[bot]', ...options });

test.concurrent("a lost worker's branch alone runs again, and the last job joins them all", async () => {
  const dies = 'if [ $task = b ] && mkdir "$LOG/died"; then kill -9 $PPID; exit; fi';
  const { project, hub } = await stageFan(`${dies}; ${WORK}`);
  const first = await playWorkflow(hub, FAN_RUN, {
    beforeJoin: async () => expectEnding(await hub.job(FAN_RUN), 'skipped'),
  });
  expect(first.names).toEqual(['a', 'b', 'c']);
  expect(first.workers.map(({ code }) => code)).toEqual([0, null, 0]);
  expectEnding(first.join, 'paused');

  const second = await next(hub);
  const { run, branch } = expectEnding(second.join, 'complete');
  expect(second.names).toEqual(['b']);
  expect(project.sessions().sort()).toEqual(['after', 'before', 'work a', 'work b', 'work b', 'work c']);
  expect(changedFiles(hub, branch)).toEqual(['a.txt', 'after.txt', 'b.txt', 'before.txt', 'c.txt']);
  expect(project.prompt('after')).toMatch(/Notes on a[^]*Notes on b[^]*Notes on c/);
  expect(hub.git('ls-tree', '-r', `refs/gantry/${run}/state`).match(/note\.md/g)).toHaveLength(3);
  expect(hub.git('for-each-ref', '--format=%(refname)', 'refs/gantry')).toBe(`refs/gantry/${run}/state`);
  expect([hub.pulls.length, said(hub, /^card/)]).toEqual([1, []]);
});

test.concurrent('a worker that is run again pays for nothing twice', async () => {
  const { project, hub } = await stageFan(WORK, ['a']);
  const { run, branches } = (await hub.openJob({ runId: 77 }).action({ ...FAN_RUN, matrix: 'start' })).outputs;
  const worker = { run, 'matrix-branch': JSON.parse(branches)[0] };
  for (const attempt of [1, 2]) expectEnding(await hub.job(worker, { runId: 77, attempt }), 'paused');
  expectEnding(await hub.job({ run, matrix: 'join' }, { runId: 77, attempt: 2 }), 'complete');
  expectEnding(await hub.job(worker, { runId: 77, attempt: 3 }), 'skipped');
  expect(project.sessions()).toEqual(['before', 'work a', 'after']);
});

test.concurrent('the workers share the budget', async () => {
  const { project, hub } = await stageFan();
  const { names, join } = await playWorkflow(hub, { ...FAN_RUN, 'max-sessions': '3' });
  expectEnding(join, 'paused', 1);
  expect([names, project.sessions().length, hub.dispatches]).toEqual([['a', 'b'], 3, []]);
  expect(join.summary).toContain('max-sessions');
});

test.concurrent('workers that keep dying end in a pause at max-jobs', async () => {
  const { hub } = await stageFan(WORK, ['a']);
  const [inputs, options] = [{ ...FAN_RUN, 'max-jobs': '2' }, { runs: () => false }];
  expectEnding((await playWorkflow(hub, inputs, options)).join, 'paused');
  expectEnding((await next(hub, inputs, options)).join, 'paused', 1);
  expect(hub.dispatches).toHaveLength(1);
});

test.concurrent.each([
  ['a branch that fails', 'exit 1', 'stopped'],
  ['a dead key', 'exit 75', 'paused'],
])('%s halts the run at the join, with the other branches kept', async (_name, failure, status) => {
  const { hub } = await stageFan(`[ $task = a ] || ${failure}; ${WORK}`, ['a', 'b']);
  const { run } = expectEnding((await playWorkflow(hub, FAN_RUN)).join, status, 1);
  expect(pushedLedger(hub, run)).toContainEqual(
    expect.objectContaining({ type: 'task-ended', id: 'a', status: 'done' }),
  );
  expect(hub.dispatches).toEqual([]);
});

test.concurrent('a pause that comes while the workers run is honoured at the join', async () => {
  const { hub } = await stageFan(WORK, ['a']);
  const beforeJoin = () => hub.job({}, commented(hub, '/gantry pause'));
  const { join } = await playWorkflow(hub, FAN_RUN, { runs: () => false, beforeJoin });
  expectEnding(join, 'paused');
  expect([hub.dispatches, said(hub, /^card/).length]).toEqual([[], 1]);
});

test.concurrent('more than 256 branches go in waves', async () => {
  const names = Array.from({ length: 257 }, (_, index) => `t${index + 1}`);
  const { hub } = await stageFan(WORK, names);
  const inputs = { ...FAN_RUN, 'max-sessions': '1000' };
  const first = await playWorkflow(hub, inputs, { runs: (label) => label.startsWith('t1 ') });
  expect(first.names).toEqual(names.slice(0, 256));

  const { outputs } = await hub.job(
    { ...inputs, run: first.start.outputs.run, matrix: 'start' },
    { actor: 'github-actions[bot]' },
  );
  expect(JSON.parse(outputs.branches).map((label) => label.split(' ')[0])).toEqual(names.slice(1));
});

test.concurrent('without the matrix input the branches share one runner', async () => {
  const { hub } = await stageFan();
  const { branch, branches } = expectEnding(await hub.job(FAN_RUN), 'complete');
  expect([changedFiles(hub, branch).length, branches]).toEqual([5, '[]']);
});
