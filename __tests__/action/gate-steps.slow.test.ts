import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { willing } from '../support/scripted-agent.js';
import {
  branches,
  changedFiles,
  expectEnding,
  labelled,
  pushedLedger,
  said,
  stage,
  TRIO_RUN,
} from '../support/staging.js';

const TASK = { plan: 'plan.md', pattern: 'task', decorate: 'false', gate: 'test ! -e broken' };
const REPAIRED = willing({ execute: 'touch broken work.txt', 'prompt:troubleshoot': 'rm broken' });

/** Plays the job that `gantry init` writes: pairs of steps, then the last one. */
async function playJob(hub, given, { pairs = 9, gateEnv = {}, ...options } = {}) {
  const inputs = { ...given, gates: 'steps' };
  const job = hub.openJob(options);
  const gates = [];
  for (let pair = 0; pair < pairs && job.env.GANTRY_NEXT !== 'none'; pair++) {
    await job.action(inputs);
    if (job.env.GANTRY_NEXT === 'gate')
      gates.push({ name: job.env.GANTRY_GATE, ...(await job.run('gantry gate', gateEnv)) });
  }
  const last = await job.action(inputs, { GANTRY_LAST: 'true' });
  return { job, gates, last };
}

const story = (hub, run) =>
  pushedLedger(hub, run).flatMap(({ type, step, outcome, reused }) =>
    type === 'step-started' ? step : type === 'step-ended' ? `${outcome} ${reused ?? ''}` : [],
  );
const verdicts = (hub) => hub.checks.map(({ name, conclusion }) => `${name} ${conclusion}`).sort();

test.concurrent(
  'a red gate step is repaired, and the ledger, commits and checks are those of inline gates',
  async () => {
    const [steps, inline] = await Promise.all([stage(REPAIRED), stage(REPAIRED)]);
    const inputs = { ...TASK, setup: 'echo ran >> $HOME/setup' };
    const { job, gates, last } = await playJob(steps.hub, inputs);
    const { run, branch } = expectEnding(last, 'complete');

    expect(gates.map(({ name, code }) => `${name} ${code}`)).toEqual([
      'Gate: project_baseline 0',
      'Gate: build_gate of task 1',
      'Gate: recovery_gate of task 0',
      'Gate: proof_clean 0',
    ]);
    expect(gates[1].text).toContain('::error title=Gantry::build_gate is not green');
    expect(gates[1].exported).toEqual({ GANTRY_AFTER_GATE: 'Gantry, after a red build_gate' });
    expect(job.env).toMatchObject({ GANTRY_NEXT: 'none', GANTRY_GATE: '' });
    // Once for the work, and once in the proof's fresh clone.
    expect(readFileSync(join(steps.project.home, 'setup'), 'utf8')).toBe('ran\nran\n');

    expectEnding(await inline.hub.job(inputs), 'complete');
    const outcome = ({ hub }) => [story(hub, run), hub.git('log', '--format=%s %T', branch), verdicts(hub)];
    expect(outcome(steps)).toEqual(outcome(inline));
    expect([steps.hub.pulls[0].draft, steps.hub.dispatches]).toEqual([false, []]);
  },
);

test.concurrent("a gate step's secret reaches no agent, no setup and no record, whatever it is called", async () => {
  const secret = 'correct horse 4711';
  const spy = 'env >> "$LOG/seen"';
  const { project, hub } = await stage(
    willing({ execute: `${spy}; touch broken`, 'prompt:troubleshoot': `${spy}; rm broken`, decoration: spy }),
  );
  const inputs = {
    ...TASK,
    decorate: 'true',
    setup: `env >> ${project.log}/seen`,
    gate: 'echo "with $STAGING as $MODE"; [ -n "$STAGING" ] && [ ! -e broken ]',
  };
  const { gates, last } = await playJob(hub, inputs, { gateEnv: { STAGING: secret, MODE: 'troubleshoot' } });
  const outputs = expectEnding(last, 'complete');

  expect(gates[1].text).toContain('with *** as troubleshoot');
  const files = execFileSync('grep', ['-r', '', project.log, outputs['artifacts-dir']], {
    encoding: 'utf8',
    maxBuffer: 1e8,
  });
  expect(files).toContain('with *** as');
  expect(JSON.stringify([files, gates, hub.comments, hub.checks, pushedLedger(hub, outputs.run)])).not.toContain(
    secret,
  );
});

test.concurrent('when the pairs run out, a new job continues at once, and max-jobs does not count it', async () => {
  const { project, hub } = await stage(REPAIRED);
  const inputs = { ...TASK, 'max-jobs': '1' };
  let { last } = await playJob(hub, inputs, { pairs: 1, ...labelled() });
  while (last.outputs.status === 'paused' && last.code === 0) {
    // The earlier job is still in progress, as it may be on GitHub.
    ({ last } = await playJob(
      hub,
      { ...inputs, ...hub.dispatches.at(-1).inputs },
      { pairs: 1, actor: 'github-actions[bot]' },
    ));
  }
  expectEnding(last, 'complete');
  expect([hub.dispatches.length, project.sessions().length, said(hub, /^card/)]).toEqual([2, 3, []]);
});

test.concurrent('no result is no verdict, and a workflow without a gate step starts no endless jobs', async () => {
  const { hub } = await stage();
  const inputs = { ...TRIO_RUN, gates: 'steps' };
  const job = hub.openJob();
  for (let time = 0; time < 2; time++) expect((await job.action(inputs)).exported.GANTRY_GATE).toBe('Gate: judge');
  expectEnding(await hub.job(TRIO_RUN), 'skipped');

  const last = await job.action(inputs, { GANTRY_LAST: 'true' });
  expectEnding(last, 'paused', 1);
  expect(last.text).toContain('`gantry gate` must follow');
  expect([hub.dispatches, verdicts(hub)]).toEqual([[], ['gantry action_required']]);
});

test.concurrent('a gate step judges the commit, once, whatever a step between has done to the files', async () => {
  const { hub } = await stage({ three: 'touch broken' });
  const inputs = { ...TRIO_RUN, gates: 'steps' };
  const job = hub.openJob();
  await job.action(inputs);
  expect((await job.run('rm broken; gantry gate')).code).toBe(1);
  expect(await job.run('gantry gate')).toMatchObject({ code: 2, text: expect.stringContaining('No gate is due') });

  expectEnding(await job.action(inputs), 'stopped', 1);
  expect(expectEnding(await job.action(inputs, { GANTRY_LAST: 'true' }), 'stopped', 1)['pr-number']).toBe('100');
  expect(changedFiles(hub, branches(hub)[0])).toContain('broken');
});

test.concurrent("a goal's check is a step too, and a goal that holds leaves no trace", async () => {
  const { project, hub } = await stage({ author_check: `tool goal_check '[ -n "$STAGING" ]'` });
  const inputs = { until: 'plan.md', setup: '[ -z "$STAGING" ]' };
  const night = () => playJob(hub, inputs, { event: 'schedule', gateEnv: { STAGING: 'x' } });
  expectEnding((await night()).last, 'complete');
  const refs = hub.git('for-each-ref');

  const { gates, last } = await night();
  expectEnding(last, 'complete');
  expect(gates.map(({ name }) => name)).toEqual(['Gate: run_check']);
  expect([hub.git('for-each-ref'), project.sessions()]).toEqual([refs, ['author_check']]);
});

test.concurrent('an event that is not for us ends the steps', async () => {
  const { hub } = await stage();
  const { job, last } = await playJob(hub, {}, labelled({ label: 'bug' }));
  expectEnding(last, 'skipped');
  expect(job.env.GANTRY_NEXT).toBe('none');
});
