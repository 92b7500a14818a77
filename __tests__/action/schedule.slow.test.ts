import { expect, test } from '@jest/globals';
import { willing } from '../support/scripted-agent.js';
import { branches, changedFiles, commented, expectEnding, said, stage } from '../support/staging.js';

const GOAL = { until: 'plan.md', gate: 'true', params: 'max_cycles=1', decorate: 'false' };
const NIGHT = { event: 'schedule' };
/** The gap plan, the milestones, the environment, the tasks, one task, and the review. */
const CYCLE = 6;

/** The goal holds while there is no `slip-*` file. A cycle removes one, and the planner gives up on `stuck`. */
const NIGHT_SHIFT = willing({
  author_check: "tool goal_check '! ls slip-* 2>/dev/null'",
  plan_the_gap: '[ -e stuck ] && say gap_plan_scope none || { say gap_plan Fix; say gap_plan_scope work; }',
  'prompt:write-sprints': "brief sprints 01-fix.md 'Fix one'",
  'prompt:execute': 'rm "$(ls slip-* | head -n 1)"',
});

test.concurrent(
  'one goal, night after night',
  async () => {
    const { project, hub } = await stage(NIGHT_SHIFT);
    const tally = () => ({
      sessions: project.sessions().length,
      pulls: hub.pulls.length,
      cards: said(hub, /^card/).length,
      comments: hub.comments.length,
      refs: hub.git('for-each-ref', 'refs/gantry').split('\n').filter(Boolean).length,
    });
    /** Plays nights that all end alike, and gives what they added. */
    async function nights(count, status, code = 0) {
      const before = tally();
      for (let night = 0; night < count; night++) expectEnding(await hub.job(GOAL, NIGHT), status, code);
      const added = Object.entries(tally()).map(([name, total]) => [name, total - before[name]]);
      return Object.fromEntries(added.filter(([, more]) => more !== 0));
    }
    const NEW_PULL = { sessions: CYCLE, pulls: 1, comments: 2, refs: 1 };

    // It holds. The check is written once.
    expect(await nights(1, 'complete')).toEqual({ sessions: 1, refs: 1 });
    expect(await nights(2, 'complete')).toEqual({});
    expect(branches(hub)).toEqual([]);

    // It slips, and the pull request waits.
    hub.pushAs('main', { 'slip-1': '' });
    expect(await nights(1, 'complete')).toEqual(NEW_PULL);
    expect(hub.pulls[0]).toMatchObject({ draft: false, body: expect.stringContaining('! ls slip-*') });
    expect(await nights(2, 'skipped')).toEqual({});

    // It is merged.
    hub.mergePull(100);
    expect(await nights(2, 'complete')).toEqual({});

    // It slips by more than one night's cycles, and the base moves meanwhile.
    hub.pushAs('main', { 'slip-2': '', 'slip-3': '' });
    expect(await nights(1, 'stopped')).toEqual(NEW_PULL);
    const moved = hub.pushAs('main', { 'news.txt': '' });
    expect(await nights(1, 'complete')).toEqual({ sessions: CYCLE });
    expect(hub.git('rev-list', `${hub.pulls[1].head.ref}^`)).toContain(moved);

    // That pull request is closed unmerged, then reopened and merged.
    hub.closePull(101);
    expect(await nights(2, 'skipped')).toEqual({});
    hub.mergePull(101);
    expect(await nights(2, 'complete')).toEqual({});

    // It stops, and is tried again only when the base has moved.
    hub.pushAs('main', { 'slip-4': '', stuck: '' });
    expect(await nights(1, 'stopped', 1)).toEqual({ sessions: 1, refs: 1 });
    expect(await nights(2, 'skipped')).toEqual({});
    hub.pushAs('main', { 'news.txt': 'more' });
    expect(await nights(1, 'stopped', 1)).toEqual({ sessions: 1 });
    expect(branches(hub)).toHaveLength(2);
    expect(await nights(2, 'skipped')).toEqual({});
    hub.pushAs('main', { '.gitignore': '' }, 'Unstick');
    project.agent({ ...NIGHT_SHIFT, plan_the_gap: 'say gap_plan Fix; say gap_plan_scope work' });
    expect(await nights(1, 'complete')).toEqual({ ...NEW_PULL, refs: undefined });

    expect(project.count('author_check')).toBe(1);
    expect(changedFiles(hub, hub.pulls[2].head.ref)).toEqual(['slip-4']);
  },
  900_000,
);

test.concurrent('each night has its own budget, and a run that a person paused waits for one', async () => {
  const { project, hub } = await stage(NIGHT_SHIFT, { 'slip-1': '' });
  const inputs = { ...GOAL, 'max-sessions': '6' };
  expectEnding(await hub.job(inputs, NIGHT), 'paused', 1);
  expectEnding(await hub.job(inputs, commented(hub, '/gantry pause')), 'paused');
  expectEnding(await hub.job(inputs, NIGHT), 'skipped');
  expectEnding(await hub.job(inputs, commented(hub, '/gantry resume')), 'paused', 1);
  expect(project.sessions()).toHaveLength(6);

  expectEnding(await hub.job(inputs, NIGHT), 'complete');
  expect(project.sessions()).toHaveLength(1 + CYCLE);
});

test.concurrent('a goal that still holds costs nothing though the project is red, and its check is shown', async () => {
  const { project, hub } = await stage(NIGHT_SHIFT);
  const inputs = { ...GOAL, gate: 'test ! -e broken' };
  const { run } = expectEnding(await hub.job(inputs, NIGHT), 'complete');
  hub.pushAs('main', { broken: '' });

  const night = await hub.job(inputs, NIGHT);
  expect(expectEnding(night, 'complete').run).toBe(run);
  expect([night.summary, project.sessions()]).toEqual([
    expect.stringMatching(/goal holds[^]*! ls slip-\*/),
    ['author_check'],
  ]);
});
