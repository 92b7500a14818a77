import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { agent, each, gate, projectWith, RUN, verdict } from '../support/pattern.js';

const TRIP_WIRE = fileURLToPath(new URL('trip-wire.mjs', import.meta.url));
const IS_SWEEP = process.env.GANTRY_SWEEP === 'all';
const SAMPLE = 4;
const ARGS = RUN.filter((arg) => arg !== '--no-decorate');

// Every behaviour depends on the tree alone, so a session that is run again does the same again.
const SCENARIOS = {
  'a list with a repair, a restore and a conflict at the finish': () =>
    projectWith(
      {
        main: [agent('plan', { outputs: [{ name: 'list', path: 'list/' }] }), each('all', '{{list}}', 'one')],
        one: [agent('work'), gate('check'), { if: { check: 'red' }, then: 'again' }],
        again: [agent('redo', { restore: 'iteration-start' }), gate('recheck')],
      },
      {
        plan: `brief list 1.md One; brief list 2.md Two
          cd "$LOG/../repo"; grep -q theirs shared.txt || { echo theirs > shared.txt; git commit -qam Theirs; }`,
        work: 'echo "$task" >> done.txt; echo ours > shared.txt; [ $task = 1 ] || touch broken',
        redo: 'echo "$task again" >> done.txt',
        resolve_conflicts: 'printf "ours\\ntheirs\\n" > shared.txt',
        decoration: 'echo "Say what changed"',
      },
      { files: { 'shared.txt': 'base\n' } },
    ),
  'an approval and parallel branches': () =>
    projectWith(
      {
        main: [
          agent('draft'),
          { name: 'ask', type: 'approval', question: 'Go?', outputs: [verdict('answer', 'yes')] },
          { name: 'both', type: 'parallel', branches: ['left', 'right'] },
        ],
        left: [agent('one'), gate('check')],
        right: [agent('two')],
      },
      { '*': 'echo line >> "$GANTRY_STEP.txt"' },
    ),
};

/** Runs the CLI, answering the approval, until the run is complete or a process trips. Gives the writes it counted. */
async function runThrough(project, { at, as } = {}) {
  const countFile = join(project.root, 'count');
  let counted = 0;
  for (let args = ARGS; ; args = ['approve', 'yes']) {
    const env = {
      NODE_OPTIONS: `--import=${TRIP_WIRE}`,
      TRIP_AT: at && String(at - counted),
      TRIP_AS: as,
      TRIP_COUNT: countFile,
    };
    const { code, signal, stdout, stderr } = await project.start(args, { env }).done;
    if (signal) return undefined;
    counted += Number(readFileSync(countFile, 'utf8'));
    if (as === 'full' && counted >= at) {
      expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
      return undefined;
    }
    if (code === 0) return counted;
    expect([code, code === 3 ? JSON.parse(stdout).pause.reason : stderr]).toEqual([3, 'approval']);
  }
}

/** The sessions whose end the ledger has, named as the agent names them. */
function recordedSessions(project) {
  const runs = join(project.dir, '.gantry/plan/runs');
  const file =
    existsSync(runs) &&
    readdirSync(runs)
      .map((id) => join(runs, id, 'ledger.jsonl'))
      .find(existsSync);
  const events = file
    ? readFileSync(file, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];
  const ended = events
    .filter(({ type }) => type === 'step-ended')
    .map(({ key }) => events.find((event) => event.key === key));
  return ended
    .filter(({ kind }) => kind === 'agent')
    .map(({ step, task }) => `${step} ${/^\d$/.test(task) ? task : ''}`.trim());
}

const outcomeOf = (project) => ({
  tree: project.git('rev-parse', 'main^{tree}'),
  commits: project.git('rev-list', '--count', 'main'),
  sessions: recordedSessions(project).sort(),
  status: project.git('status', '--porcelain'),
});

describe.each(Object.entries(SCENARIOS))('%s', (_, prepare) => {
  test.concurrent.each([
    ['is killed', undefined],
    ['finds the disk full', 'full'],
  ])(
    'ends the same, and pays for no recorded session again, wherever it %s',
    async (_, as) => {
      const calm = prepare();
      const writes = await runThrough(calm, { at: Infinity, as });
      const all = Array.from({ length: writes }, (_, index) => index + 1);
      const points = IS_SWEEP
        ? all
        : fc.sample(fc.shuffledSubarray(all, { minLength: SAMPLE, maxLength: SAMPLE }), { seed: 1225, numRuns: 1 })[0];

      const expected = outcomeOf(calm);
      const failures = [];
      for (const at of points) {
        const project = prepare();
        try {
          await runThrough(project, { at, as });
          const recorded = recordedSessions(project).sort();
          await runThrough(project);
          expect(outcomeOf(project)).toEqual(expected);
          expect(
            project
              .sessions()
              .filter((each) => recorded.includes(each))
              .sort(),
          ).toEqual(recorded);
        } catch (error) {
          failures.push(`At write ${at} of ${writes}: ${error.message}`);
        }
        await project.close();
      }
      expect(failures.join('\n\n')).toBe('');
    },
    IS_SWEEP ? 7_200_000 : undefined,
  );
});

test('a torn last line and stale git locks do not keep a run from continuing', async () => {
  const project = projectWith({ main: [agent('one'), agent('two')] }, { '*': 'touch "$GANTRY_STEP"' });
  const { run, branch } = await project.run(3, ...RUN, '--max-sessions', '1');
  const ledger = join(project.orchestration(run), 'ledger.jsonl');
  appendFileSync(ledger, '{"type":"step-sta');
  project.write({ [`.git/refs/heads/${branch}.lock`]: '', [`.git/refs/gantry/${run}/state.lock`]: '' });
  const state = join(project.home, '.local/state/gantry');
  const worktrees = join(state, readdirSync(state)[0], run, 'worktrees');
  project.write({ '.git/index.lock': '', '.git/HEAD.lock': '' }, join(worktrees, readdirSync(worktrees)[0]));

  await project.run(0, 'resume', '--max-sessions', '2');
  expect(project.sessions()).toEqual(['one', 'two']);
  expect(project.files('main')).toEqual(expect.arrayContaining(['one', 'two']));
});
