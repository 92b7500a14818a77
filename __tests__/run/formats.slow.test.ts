import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { LEDGER_FORMAT } from '../../src/ledger/format.js';
import { Hub } from '../support/hub/hub.js';
import { packageRoot, Project } from '../support/project.js';
import { willing } from '../support/scripted-agent.js';
import { commented, expectEnding } from '../support/staging.js';

const FIXTURES = join(packageRoot, '__tests__/run/fixtures');
const GATE = 'test ! -e broken';
const PULL = 100;

const AGENT = willing({
  build_task: 'echo built > "$task.txt"',
  restore_lost_work: String.raw`printf 'ours\ntheirs\n' > shared.txt`,
  'prompt:execute': 'echo built > "${task:-$GANTRY_STEP}.txt"',
  decoration: 'echo "Write a file"',
});

/**
 * One row for each bundle: see the README beside them.
 *
 *   run       which run, if the bundle has several
 *   stored    what `status --json` shows before anything continues
 *   tasks     each task's id and status at that point
 *   cli       the command line that continues the run, or
 *   action    the job that does, against the stand-in for GitHub
 *   sessions  all that continuing may pay for; `atOnce` when their order is free
 *   files     the final tree of `main`, or of the run's branch after the Action
 *   also      whatever else the stored run has to remember
 */
const RUNS = {
  'format-1/build': {
    stored: { status: 'paused', sessions: 9, pause: { reason: 'budget' } },
    tasks: ['01-base running', '01-base/01-alpha done', '01-base/02-beta running'],
    cli: ['resume', '--max-sessions', '20'],
    sessions: ['review 02-beta', 'milestone_review 01-base'],
    files: ['01-alpha.txt', '02-beta.txt', 'plan.md'],
    also: ({ project }) => expect(project.prompt('review')).toContain('Try again.'),
  },
  'format-1/parallel': {
    stored: { status: 'paused', sessions: 6, pause: { reason: 'signal' } },
    tasks: ['left done', 'middle running', 'right running'],
    cli: ['resume'],
    // The signal cut `middle_two` and `right_one` short, so they are still owed.
    sessions: ['middle_two', 'right_one', 'right_two', 'wrap_up'],
    atOnce: true,
    files: [
      'bin/gate',
      'left_one.txt',
      'left_two.txt',
      'middle_one.txt',
      'middle_two.txt',
      'p.toml',
      'plan.md',
      'prepare.txt',
      'right_one.txt',
      'right_two.txt',
      'wrap_up.txt',
    ],
  },
  'format-1/merge-repair': {
    stored: { status: 'paused', sessions: 4, pause: { reason: 'budget' } },
    tasks: ['task done'],
    cli: ['resume', '--max-sessions', '20'],
    sessions: ['restore_lost_work'],
    // The first repair session wrote `resolved.txt`, and no branch holds that yet.
    files: ['plan.md', 'resolved.txt', 'shared.txt'],
    also({ project }) {
      expect(project.prompt('restore_lost_work')).toContain('Their line is gone.');
      expect(project.git('show', 'main:shared.txt')).toBe('ours\ntheirs');
    },
  },
  'format-1/approval': {
    stored: {
      status: 'paused',
      sessions: 1,
      pause: { reason: 'approval', question: { step: 'approve_milestones', values: ['yes', 'revise', 'no'] } },
    },
    tasks: [],
    cli: ['approve', 'yes'],
    sessions: [
      'brief_environment 01-base',
      'plan_sprints 01-base',
      'execute 01-alpha',
      'review 01-alpha',
      'execute 02-beta',
      'review 02-beta',
      'milestone_review 01-base',
    ],
    files: ['01-alpha.txt', '02-beta.txt', 'plan.md'],
  },
  'format-1/map': {
    stored: { status: 'paused', sessions: 3, pause: { reason: 'budget' } },
    tasks: ['a done', 'b done', 'c running', 'd running'],
    cli: ['resume', '--max-sessions', '20'],
    sessions: ['build_task c', 'build_task d'],
    atOnce: true,
    files: ['a.txt', 'b.txt', 'c.txt', 'd.txt', 'plan.md'],
  },
  'format-1/until': {
    stored: { status: 'paused', sessions: 13, pause: { reason: 'budget' } },
    tasks: ['01-base done', '01-base/01-alpha done', '01-base@2 running', '01-base@2/01-gamma running'],
    cli: ['resume', '--max-sessions', '20'],
    sessions: ['review 01-gamma', 'execute 02-delta', 'review 02-delta', 'milestone_review 01-base'],
    files: ['01-alpha.txt', '01-gamma.txt', '02-delta.txt', 'plan.md'],
  },
  'format-1/stop': {
    stored: { status: 'stopped', sessions: 9, stop: { kind: 'failure', step: 'milestone_review' } },
    tasks: ['01-base failed', '01-base/01-alpha done', '01-base/02-beta done'],
    cli: ['resume'],
    // This is the session that failed.
    sessions: ['milestone_review 01-base'],
    files: ['01-alpha.txt', '02-beta.txt', 'plan.md'],
  },
  'format-1/interrupted': {
    stored: { status: 'paused', sessions: 6, pause: { reason: 'signal' }, title: 'The base' },
    tasks: ['01-base running', '01-base/01-alpha done', '01-base/02-beta running'],
    cli: ['resume'],
    // The signal cut `execute` short. What it had written, `half.txt`, is kept as a patch and not in the tree.
    sessions: ['execute 02-beta', 'review 02-beta', 'milestone_review 01-base'],
    files: ['01-alpha.txt', '02-beta.txt', 'plan.md'],
    also({ project, before }) {
      const { patch } = before.map((line) => JSON.parse(line)).find(({ type }) => type === 'step-interrupted');
      expect(project.prompt('execute')).toContain(patch);
    },
  },
  'format-1/finishing': {
    stored: { status: 'paused', sessions: 2, pause: { reason: 'signal' } },
    tasks: ['task done'],
    cli: ['resume'],
    sessions: [],
    files: ['plan.md', 'task.txt', 'theirs.txt'],
    also: ({ project }) => expect(project.lines('tested')).toEqual(['plan.md', 'task.txt', 'theirs.txt']),
  },
  'format-1/complete': {
    stored: { status: 'complete', green: true, sessions: 2 },
    tasks: ['task done'],
    cli: ['--pattern', 'task', 'plan.md'],
    sessions: [],
    files: ['plan.md', 'task.txt'],
    also: ({ before, after }) => expect(after).toEqual(before),
  },
  'format-1/action': {
    stored: { status: 'paused', sessions: 1, pause: { reason: 'budget' } },
    tasks: ['task running'],
    action: resumeByComment,
    sessions: ['review task'],
    files: ['.gantry/patterns/trio.toml', 'plan.md', 'task.txt'],
    also: ({ hub }) => expect(hub.pull(PULL).body).toContain('Closes #7'),
  },
  'format-1/action-steps': {
    stored: { status: 'paused', sessions: 1, pause: { reason: 'gate' } },
    tasks: ['task running'],
    async action(hub, run) {
      const inputs = { run, plan: 'plan.md', pattern: 'task', gate: GATE, decorate: 'false', gates: 'steps' };
      const job = hub.openJob({ actor: 'github-actions[bot]' });
      await job.action(inputs);
      expect(job.env.GANTRY_NEXT).toBe('gate');
      expect((await job.run('gantry gate')).code).toBe(0);
      return job.action(inputs, { GANTRY_LAST: 'true' });
    },
    sessions: ['review task'],
    files: ['.gantry/patterns/trio.toml', 'plan.md', 'task.txt'],
  },
  'format-2/proof': {
    stored: { status: 'paused', sessions: 2, pause: { reason: 'signal' }, proof: { clean: 'green', old_code: null } },
    tasks: ['task done'],
    cli: ['resume'],
    sessions: [],
    files: ['plan.md', 'task.txt', 'test/task.sh'],
    // Only `old_code` is still owed, and it runs without the new code.
    also: ({ project }) => expect(project.lines('tested')).toEqual(['plan.md', 'test']),
  },
  'format-2/needs': {
    stored: { status: 'paused', sessions: 7, pause: { reason: 'budget' } },
    tasks: ['01-base running', '01-base/a done', '01-base/b running', '01-base/c running'],
    cli: ['resume', '--max-sessions', '20'],
    sessions: ['review b', 'review c', 'milestone_review 01-base'],
    atOnce: true,
    files: ['a.txt', 'b.txt', 'c.txt', 'plan.md'],
    also: ({ project }) => expect(project.prompt('milestone_review')).toContain('Keep it short.'),
  },
  'format-2/single': {
    stored: { status: 'paused', sessions: 3, pause: { reason: 'budget' } },
    tasks: ['task done'],
    cli: ['resume', '--max-sessions', '20'],
    sessions: [
      'plan_milestones',
      'brief_environment 01-base',
      'plan_sprints 01-base',
      'execute 01-alpha',
      'review 01-alpha',
      'execute 02-beta',
      'review 02-beta',
      'milestone_review 01-base',
    ],
    files: ['01-alpha.txt', '02-beta.txt', 'half.txt', 'plan.md'],
    also: ({ project }) => expect(project.prompt('plan_milestones')).toContain('The ranking.'),
  },
  'format-2/action': {
    stored: { status: 'paused', sessions: 1, pause: { reason: 'budget' } },
    tasks: ['task running'],
    action: resumeByComment,
    sessions: ['review task'],
    files: ['.gantry/patterns/trio.toml', 'plan.md', 'task.txt'],
  },
  'format-2/revision': {
    run: 'revise-100-c37951bc',
    stored: { status: 'paused', sessions: 1, pause: { reason: 'budget' } },
    tasks: ['task running'],
    action: resumeByComment,
    sessions: ['review task'],
    files: ['.gantry/patterns/trio.toml', 'plan.md', 'turn-1.txt', 'turn-2.txt'],
  },
};

const folders = Array.from({ length: LEDGER_FORMAT }, (_, index) => `format-${index + 1}`);

test('there are recorded runs of every format', () => {
  expect(readdirSync(FIXTURES).sort()).toEqual(['README.md', ...folders].sort());
  for (const folder of folders) expect(readdirSync(join(FIXTURES, folder))).not.toEqual([]);
});

test('every recorded run has a row', () => {
  const bundles = folders.flatMap((folder) => readdirSync(join(FIXTURES, folder)).map((file) => `${folder}/${file}`));
  expect(bundles.sort()).toEqual(
    Object.keys(RUNS)
      .map((name) => `${name}.bundle`)
      .sort(),
  );
});

test.each(Object.entries(RUNS))('%s opens whole, and reaches its end with no session repeated', async (name, row) => {
  const bundle = join(FIXTURES, `${name}.bundle`);
  const project = projectFrom(bundle);
  const stored = JSON.parse((await project.cli('status', ...(row.run ? [row.run] : []), '--json')).stdout);
  expect(stored).toMatchObject(row.stored);
  expect(stored.tasks.map(({ id, status }) => `${id} ${status}`)).toEqual(row.tasks);

  const hub = row.action && (await hubFrom(bundle, project, stored));
  const keeper = hub ?? project;
  const ledger = () => keeper.git('show', `refs/gantry/${stored.run}/state:ledger.jsonl`).split('\n');
  const before = ledger();

  if (hub) {
    expectEnding(await row.action(hub, stored.run), 'complete');
    expect(hub.pulls).toMatchObject([{ number: PULL, draft: false }]);
  } else {
    const sessions = stored.sessions + row.sessions.length;
    expect(await project.run(0, ...row.cli)).toMatchObject({
      run: stored.run,
      status: 'complete',
      green: true,
      sessions,
    });
  }

  const ordered = (sessions) => (row.atOnce ? sessions.toSorted() : sessions);
  expect(ordered(project.sessions())).toEqual(ordered(row.sessions));
  expect(keeper.git('ls-tree', '-r', '--name-only', hub ? stored.branch : 'main').split('\n')).toEqual(row.files);

  const after = ledger();
  expect(after.slice(0, before.length)).toEqual(before);
  row.also?.({ project, hub, before, after });
});

/** The workflow still has the inputs that the run began with. */
function resumeByComment(hub) {
  const inputs = { gate: GATE, decorate: 'false', 'max-sessions': '1' };
  return hub.job(inputs, commented(hub, '/gantry resume max-sessions=20', { on: PULL }));
}

function projectFrom(bundle) {
  const project = new Project().agent(AGENT);
  // `npm test` is one run's gate. Anything else would be the Action installing a real agent.
  project.write({ npm: `#!/bin/sh\n[ "$*" = test ] && ls >> '${project.log}/tested'\n` }, project.bin);
  project.git('fetch', '--quiet', '--update-head-ok', bundle, 'refs/*:refs/*');
  project.git('reset', '--quiet', '--hard');
  return project;
}

/** A bundle cannot hold the draft pull request that the first job opened, so it is put back here. */
async function hubFrom(bundle, project, { run, branch, title }) {
  const hub = await Hub.serve(project);
  hub.git('fetch', '--quiet', bundle, 'refs/gantry/*:refs/gantry/*');
  hub.pulls.push({
    number: PULL,
    node_id: `PR_${PULL}`,
    html_url: `${hub.url}/acme/app/pull/${PULL}`,
    state: 'open',
    draft: true,
    merged: false,
    merged_at: null,
    title,
    body: `<!-- gantry run=${run} slot=description -->\n<!-- gantry end -->`,
    user: { login: 'github-actions[bot]' },
    head: { ref: branch, repo: hub.repository },
    base: { ref: hub.base, repo: hub.repository },
  });
  return hub;
}
