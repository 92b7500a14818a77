import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { willing } from '../../support/scripted-agent.js';
import { Model, MODEL_KEY } from '../support/model.js';
import { install } from '../support/tools.js';
import { ending, Runner } from './runner.js';

const conclusions = (hub, name) => hub.checks.filter((check) => check.name === name).map((check) => check.conclusion);

test('a dispatched plan becomes a ready pull request through the real Claude Code CLI', async () => {
  const runner = await Runner.start({ init: ['plan', '--gates', 'inline'], scripted: false });
  const { project, hub } = runner;
  install(project.agent(willing()), 'claude');
  const model = await Model.serve(project);
  runner.env = model.address('claude');

  const { text, id } = ending(0, await runner.dispatch('gantry.yml', { plan: 'plan.md' }));

  const [pull] = hub.pulls;
  expect(hub.pulls).toEqual([expect.objectContaining({ draft: false, body: expect.stringContaining('✅ Complete') })]);
  expect(hub.git('diff', '--name-only', 'main', pull.head.ref)).toBe('01-alpha.txt\n02-beta.txt');
  expect(hub.git('log', '--format=%(trailers:key=Gantry-Task,valueonly,separator=)', `main..${pull.head.ref}`)).toBe(
    '01-base/02-beta\n01-base/01-alpha',
  );
  for (const step of ['build_gate', 'review']) {
    expect(conclusions(hub, `gantry / ${step}`)).toEqual(['success', 'success']);
  }
  expect(hub.checks.at(-1)).toMatchObject({
    name: 'gantry',
    conclusion: 'success',
    head_sha: hub.resolve(pull.head.ref),
  });
  expect(hub.comments.map(({ body }) => body)).toEqual([
    expect.stringMatching(/✅ Complete[^]*3 of 3 tasks done · \d+ sessions, \$/),
    expect.stringMatching(/Read 01-alpha\.[^]*Read 02-beta\./),
  ]);

  expect(text).toContain('run in a bubblewrap sandbox');
  expect(model.turns.some(({ prompt }) => prompt.includes('Let people find their notes.'))).toBe(true);
  expect(project.lines('sudo').join('\n')).toMatch(
    /install .*bubblewrap\nsysctl .*apparmor_restrict_unprivileged_userns=0/,
  );
  expect(readdirSync(join(runner.uploads, `${id}-gantry-1`), { recursive: true }).join()).toContain('ledger.jsonl');
  expect(text + JSON.stringify([hub.pulls, hub.comments, hub.checks])).not.toContain(MODEL_KEY);
});

test('a gate step holds a secret that no agent sees, a red gate is repaired, and the job passes', async () => {
  const secret = 'staging-password-9f27c1';
  const runner = await Runner.start({
    init: ['plan'],
    files: { 'test.sh': 'echo "using $DATABASE_PASSWORD"; [ -n "$DATABASE_PASSWORD" ] && [ ! -e broken ]\n' },
    edit: (workflow) =>
      workflow.replace(
        /( +)run: exec gantry gate\n/,
        "$&$1env: { DATABASE_PASSWORD: '${{ secrets.DATABASE_PASSWORD }}' }\n",
      ),
  });
  const { project, hub } = runner;
  runner.secrets.DATABASE_PASSWORD = secret;
  project.agent(
    willing({
      'prompt:execute': 'env >> "$LOG/seen"; echo built > "$task.txt"; [ $nth != 1 ] || touch broken',
      troubleshoot: 'env >> "$LOG/seen"; rm broken',
    }),
  );

  const { steps, text } = ending(0, await runner.dispatch('gantry.yml', { plan: 'plan.md' }));

  expect([hub.pulls[0].draft, hub.dispatches, project.count('troubleshoot')]).toEqual([false, [], 1]);
  expect(conclusions(hub, 'gantry / build_gate')).toEqual(['failure', 'success']);
  expect(steps.filter((name) => /\bred\b/.test(name))).toHaveLength(1);
  expect(text).toMatch(/::error.*build_gate/);

  expect(project.lines('seen')).toContainEqual(expect.stringMatching(/^GANTRY_STEP=troubleshoot/));
  expect(project.prompt('troubleshoot')).toContain('using ');
  const state = hub.git('log', '--patch', '--glob=refs/gantry');
  const everything = [project.lines('seen'), project.prompt('troubleshoot'), state, hub.comments, hub.checks];
  expect(JSON.stringify(everything)).not.toContain(secret);
});

test('when the pairs of steps run out, a second job finishes the run', async () => {
  const runner = await Runner.start({ init: ['plan', '--pairs', '2'] });
  const { project, hub } = runner;
  project.agent(willing());

  ending(0, await runner.dispatch('gantry.yml', { plan: 'plan.md' }));
  expect([hub.pulls[0].draft, hub.dispatches.length]).toEqual([true, 1]);

  const later = await runner.followDispatches();
  expect(later.map((result) => ending(0, result).code)).toEqual([0]);
  expect([hub.pulls.length, hub.pulls[0].draft, hub.comments.length]).toEqual([1, false, 2]);
  expect([project.count('plan_milestones'), project.count('execute')]).toEqual([1, 2]);
  expect(conclusions(hub, 'gantry / build_gate')).toEqual(['success', 'success']);
});

test('the action runs from a bare checkout, with nothing installed', async () => {
  const { project, hub, action } = await Runner.start({ init: ['plan'] });
  project.agent(willing());
  expect(existsSync(join(action, 'node_modules'))).toBe(false);

  const { code, outputs } = await hub.job(
    { plan: 'plan.md', pattern: 'task', gate: 'sh test.sh' },
    { actionRoot: action },
  );
  expect([code, outputs.status, hub.pulls[0].draft]).toEqual([0, 'complete', false]);
});
