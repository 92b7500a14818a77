import { describe, expect, test } from '@jest/globals';
import { Project } from '../support/project.js';
import { willing } from '../support/scripted-agent.js';

const GATE =
  '[ -n "$GANTRY_PROOF" ] || echo ran >> "$HOME/../log/gates"; [ ! -e broken ] || { echo "the build is broken"; exit 1; }';
const MENDER = { 'prompt:execute': 'rm -f broken; echo built > "$task.txt"' };

const projectWith = (agent = {}, files = {}) =>
  new Project({ 'plan.md': 'Add search.\n', ...files }).agent(willing(agent));
const steps = (project) => project.sessions().map((session) => session.split(' ')[0]);

describe('build', () => {
  const build = (project, code, ...args) => project.run(code, 'plan.md', '--gate', GATE, '--no-decorate', ...args);

  test('a given gate serves at every level, and never runs twice on one tree', async () => {
    const project = projectWith();
    await build(project, 0);
    expect(steps(project).join(' ')).toBe(
      'plan_milestones brief_environment plan_sprints execute review execute review milestone_review',
    );
    expect(project.lines('gates')).toHaveLength(3);
  });

  test("a task is titled by its brief's heading", async () => {
    const project = projectWith({ plan_sprints: `brief sprints 01.md $'# Index the pages\\n\\nAll of them.'` });
    expect((await build(project, 0)).tasks.at(-1).title).toBe('Index the pages');
  });

  test('a red project costs no session, and the stop names the way on', async () => {
    const project = projectWith({}, { broken: '' });
    expect((await build(project, 1)).stop).toMatchObject({
      kind: 'authored',
      note: expect.stringContaining('allow-red'),
    });
    expect(project.sessions()).toEqual([]);
  });

  test('with allow-red, the planner is shown what fails', async () => {
    const project = projectWith(MENDER, { broken: '' });
    await build(project, 0, '--param', 'baseline', 'allow-red');
    expect(project.prompt('plan_milestones')).toContain('```\nthe build is broken\n');
  });

  test('a misspelt option costs no session', async () => {
    const project = projectWith();
    expect((await build(project, 1, '--param', 'approve_plan', 'true')).stop.note).toContain('(it is `true`)');
    expect(project.sessions()).toEqual([]);
  });

  test("with approve_plan, a person's note and the old draft go back to the planner", async () => {
    const project = projectWith({
      plan_milestones: `cat "$GANTRY_ORCHESTRATION"/state/draft-milestones/* >> "$LOG/drafts"
        brief milestones "0$nth.md" "Draft $nth"; say plan_scope work`,
    });
    expect((await build(project, 3, '--param', 'approve_plan', 'yes')).pause.reason).toBe('approval');
    await project.run(3, 'approve', 'revise', '--note', 'Leave out $HOME.');
    expect(project.prompt('plan_milestones', 2)).toMatch(/## Feedback on the plan[^]*Leave out \$HOME\./);
    expect([steps(project), project.lines('drafts')]).toEqual([['plan_milestones', 'plan_milestones'], ['Draft 1']]);

    const { tasks } = await project.run(0, 'approve', 'yes');
    expect(tasks[0].id).toBe('02');
  });
});

describe('task', () => {
  const task = (project, code, ...args) => project.run(code, '--pattern', 'task', 'plan.md', '--no-decorate', ...args);

  test('is two sessions with a given gate, and both see the plan', async () => {
    const project = projectWith();
    await task(project, 0, '--gate', GATE);
    expect(steps(project)).toEqual(['execute', 'review']);
    for (const step of ['execute', 'review']) expect(project.prompt(step)).toContain('Add search.');
  });

  test('writes a gate when it has none', async () => {
    const project = projectWith();
    await task(project, 0);
    expect(steps(project)).toEqual(['author_project_gate', 'execute', 'review']);
    expect(project.prompt('author_project_gate')).toContain('Add search.');
  });

  test('retries from a clean tree with the reason, and resumes without a baseline', async () => {
    const project = projectWith({
      execute: '[ ! -e broken ] || echo $nth >> "$LOG/dirty"; if [ $nth -lt 3 ]; then touch broken; else rm broken; fi',
      troubleshoot: 'say troubleshoot_verdict retry; say troubleshoot_note "Wrong table."',
    });
    expect((await task(project, 1, '--gate', GATE)).stop.note).toContain('Attempt 2');
    expect(project.prompt('execute', 2)).toContain('Wrong table.');
    await project.run(0, 'resume');
    expect(project.lines('dirty')).toEqual(['3']);
  });

  test("a reviewer's breaking edit can be reverted", async () => {
    const project = projectWith({
      review: 'touch broken; say review_verdict complete',
      troubleshoot: 'say troubleshoot_revert revert',
    });
    await task(project, 0, '--gate', GATE);
    expect(project.files('main')).toEqual(['plan.md', 'task.txt']);
  });

  test('a silent reviewer is a failure, and only the review runs again', async () => {
    const project = projectWith({ review: '[ $nth = 1 ] || say review_verdict complete' });
    expect((await task(project, 1, '--gate', GATE)).stop.kind).toBe('failure');
    expect(project.prompt('write_handover')).toMatch(/Kind of stop: failure[^]*review_verdict/);
    await project.run(0, 'resume');
    expect(steps(project)).toEqual(['execute', 'review', 'write_handover', 'review']);
  });
});

test('revise starts from a red tree', async () => {
  const project = projectWith(MENDER, { broken: '' });
  await project.run(0, '--pattern', 'revise', 'plan.md', '--gate', GATE, '--no-decorate');
  expect([steps(project), project.lines('gates').length]).toEqual([['execute', 'review'], 1]);
});

describe('until', () => {
  const until = (project, code, ...args) =>
    project.run(code, '--until', 'plan.md', '--gate', GATE, '--no-decorate', ...args);
  const planner = { plan_the_gap: 'say gap_plan "Close gap $nth."; say gap_plan_scope work' };

  test('a given check that holds costs no session', async () => {
    const project = projectWith();
    await until(project, 0, '--goal-check', 'touch litter');
    expect([project.sessions(), project.files('main')]).toEqual([[], ['plan.md']]);
  });

  test("the check's report goes to the planner, and its plan is built", async () => {
    const project = projectWith({ ...planner, author_check: `tool goal_check 'ls 02-beta.txt || exit 7'` });
    await until(project, 0);
    expect(project.prompt('plan_the_gap')).toMatch(/02-beta\.txt[^]*exited with code 7/);
    expect(project.prompt('plan_milestones')).toContain('```\nClose gap 1.\n```');
  });

  test("the project's own script can be the check, and no session may change it", async () => {
    const project = projectWith(
      { ...planner, execute: `printf '#!/bin/sh\\n' > 'my check'` },
      { 'my check': '#!/bin/sh\nexit 1\n' },
    );
    expect((await until(project, 1, '--param', 'check', 'my check')).stop.kind).toBe('integrity');
    expect(project.count('author_check')).toBe(0);
  });

  test('a resume after the ceiling gives as many cycles again', async () => {
    const project = projectWith(planner);
    await until(project, 1, '--goal-check', 'false', '--param', 'max_cycles', '1');
    await project.run(1, 'resume');
    expect(project.count('plan_the_gap')).toBe(2);
  });
});

describe('merge', () => {
  /** The home branch changes `shared.txt` while the task does. */
  function conflicted(agent) {
    const project = projectWith({}, { 'shared.txt': 'base\n' });
    const execute = `echo ours > shared.txt; cd '${project.dir}' && echo theirs > shared.txt && git commit -qam Theirs`;
    return project.agent(willing({ execute, ...agent }));
  }
  const finish = (project) => project.run(0, '--pattern', 'task', 'plan.md', '--gate', GATE, '--no-decorate');
  const KEEP_BOTH = `printf 'ours\\ntheirs\\n' > shared.txt`;

  test('a dropped side is restored by a resolver who is shown the reason', async () => {
    const project = conflicted({
      resolve_conflicts: 'echo ours > shared.txt',
      adjudicate_merge: 'say merge_verdict rejected; say merge_note "Their line is gone."',
      restore_lost_work: KEEP_BOTH,
    });
    await finish(project);
    expect(project.prompt('restore_lost_work')).toMatch(/The adjudicator said:\n\nTheir line is gone\./);
    expect(project.git('show', 'main:shared.txt')).toBe('ours\ntheirs');
  });

  test('an adjudicator can accept one side', async () => {
    const project = conflicted({
      resolve_conflicts: 'echo ours > shared.txt',
      adjudicate_merge: 'say merge_verdict accepted',
    });
    await finish(project);
    expect(project.git('show', 'main:shared.txt')).toBe('ours');
  });

  test('a merged tree that is red is repaired', async () => {
    const project = conflicted({ resolve_conflicts: `${KEEP_BOTH}; touch broken`, repair_merged_tree: 'rm broken' });
    await finish(project);
    expect(project.prompt('repair_merged_tree')).toContain('```\nthe build is broken\n');
    expect(project.files('main')).toEqual(['plan.md', 'shared.txt']);
  });
});
