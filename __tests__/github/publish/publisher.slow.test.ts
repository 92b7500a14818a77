import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { connect } from '../../../src/github/client.js';
import { fixedToken } from '../../../src/github/credentials.js';
import { emptyMemory } from '../../../src/github/publish/memory.js';
import { Reconciler } from '../../../src/github/publish/reconciler.js';
import { marker } from '../../../src/report/markdown/marker.js';
import { TOKEN } from '../../support/hub/hub.js';
import { RUN } from '../../support/story.js';
import { Publishing, until } from './publishing.js';

const FROM_ISSUE = { origin: { issue: 7 } };
const COMMENTS = ['100 progress', '100 reviews-1', '7 link'];
const CHECKS = [
  ...['gantry / build_gate success 1', 'gantry / review success 1'],
  ...['gantry / build_gate success 2', 'gantry / review success 2', 'gantry success 2'],
];

const isWrite = ({ method, body }) => method !== 'GET' && !body.query?.startsWith('query');

async function finished() {
  const run = await Publishing.of(FROM_ISSUE);
  run.story.gate(undefined);
  run.tasks('one', 'two').complete();
  return run;
}

function expectPublished(run) {
  expect(run.hub.pulls).toEqual([expect.objectContaining({ draft: false, title: 'Add search' })]);
  expect([run.comments.toSorted(), run.checks]).toEqual([COMMENTS, CHECKS]);
}

describe('a green run', () => {
  test('is a ready pull request with its comments, and checks on the commits judged but not on the base', async () => {
    const run = await finished();
    const { pullRequest } = await run.publish();
    expectPublished(run);
    expect(run.hub.pulls[0].body).toContain('Closes #7.');
    expect(run.hub.comments.find(({ issue }) => issue === 7).body).toContain(pullRequest.url);
    expect(run.warnings).toEqual([]);
  });

  test('is not changed by another job, which lists the checks of one commit', async () => {
    const run = await finished();
    await run.publish();
    const requests = await run.requestsOf(() => run.publish());
    expect(requests.filter(isWrite)).toEqual([]);
    expect(requests.filter(({ path }) => path.endsWith('/check-runs'))).toHaveLength(1);
  });

  test.each([/^POST \/pulls/, /^POST \/issues\/100/, /^POST \/issues\/7/, /^POST \/check-runs/, /^POST \/graphql/])(
    'doubles nothing when the reply to %s is lost',
    async (pattern) => {
      const run = await finished();
      run.hub.faults.loseReply(pattern, { times: 2 });
      await run.publish();
      expectPublished(run);
    },
  );

  test('outlasts server errors and a rate limit', async () => {
    const run = await finished();
    run.hub.faults.fail(/^POST \/check-runs/, { times: 2 });
    run.hub.faults.rateLimit(/^POST \/pulls/);
    await run.publish();
    expectPublished(run);
  });

  test('is caught up by the next job after an outage', async () => {
    const run = await Publishing.of(FROM_ISSUE);
    run.tasks('one');
    await run.publish();
    run.tasks('two').complete();
    const end = run.hub.faults.fail(/^(POST|PATCH) \/(?!graphql)/, { status: 429, times: Infinity });
    await run.publish({ patienceMs: 0 });
    expect(run.warnings).toEqual([expect.stringContaining('The reports on GitHub are behind')]);

    end();
    await run.publish();
    expectPublished(run);
    expect(run.hub.comments[1].body).toContain('Read two.');
  });
});

describe('the pull request', () => {
  test('waits for the first pushed commit, and so do its checks', async () => {
    const run = await Publishing.of();
    run.story.task('one', run.commit('one'));
    await run.publish();
    expect([run.hub.pulls, run.checks]).toEqual([[], []]);
    run.push();
    await run.publish();
    expect([run.hub.pulls[0].draft, run.checks.length]).toEqual([true, 2]);
  });

  test.each([
    ['a stop', (story) => story.stop(), 'gantry failure 1', ['100 card-1']],
    ['a pause', (story) => story.pause('provider'), 'gantry action_required 1', ['100 card-1']],
    ['a deadline', (story) => story.pause('deadline'), 'gantry action_required 1', []],
    ['a gate step', (story) => story.pause('gate'), 'gantry / review success 1', []],
    ['failed tasks', (story) => story.complete(false), 'gantry failure 1', []],
  ])('stays a draft after %s', async (name, end, lastCheck, cards) => {
    const run = await Publishing.of();
    end(run.tasks('one'));
    await run.publish();
    await run.publish();
    expect([run.hub.pulls[0].draft, run.checks.at(-1), run.comments.slice(2)]).toEqual([true, lastCheck, cards]);
  });

  test('is neither ready nor green while the last commit is not pushed', async () => {
    const run = await Publishing.of();
    run.tasks('one').task('two', run.commit('two')).complete();
    await run.publish();
    expect([run.hub.pulls[0].draft, run.checks]).toEqual([true, CHECKS.slice(0, 2)]);
  });

  test('is an ordinary one where there are no drafts', async () => {
    const run = await finished();
    run.hub.settings.drafts = false;
    await run.publish();
    expectPublished(run);
  });

  test('gives way to a compare link where it is not permitted', async () => {
    const run = await finished();
    run.hub.settings.pullRequests = false;
    const { links } = await run.publish();
    expect(links.compare.url).toBe(`${run.hub.url}/acme/app/compare/main...gantry/${RUN}?expand=1`);
    expect(run.warnings).toEqual([expect.stringContaining('Allow GitHub Actions to create and approve pull requests')]);
    expect([run.comments, run.checks]).toEqual([['7 link'], CHECKS]);
    expect(run.hub.comments[0].body).toContain(links.compare.url);
  });

  test('is seen to be closed while the run continues, and is not opened again', async () => {
    const run = await Publishing.of();
    const publisher = run.job();
    publisher.update(run.tasks('one').view, run.pushed);
    await until(() => publisher.pullRequest);
    run.hub.closePull(100);
    publisher.update(run.tasks('two').view, run.pushed);
    await until(() => publisher.pullRequest.state === 'closed');
    await publisher.flush();
    await run.publish();
    expect(run.hub.pulls).toHaveLength(1);
  });

  test('keeps what a person wrote around the description', async () => {
    const run = await Publishing.of();
    run.tasks('one');
    await run.publish();
    const [pull] = run.hub.pulls;
    pull.body = `Look at the index first.\n\n${pull.body}\n\nThanks.`.replaceAll('\n', '\r\n');
    run.story.complete();
    await run.publish();
    expect(pull.body).toMatch(/^Look at the index first\.[^]*✅ Complete[^]*2 sessions, \$0\.30[^]*Thanks\.$/);
  });

  test('is a draft while a revision works on it, and without the first run keeps its description', async () => {
    const first = await finished();
    await first.publish();
    const [pull] = first.hub.pulls;
    const { body } = pull;
    const started = { run: 'revise-00000000', base: first.pushed.at(-1), origin: { revises: RUN } };
    const revision = await Publishing.of(started, first.hub);
    revision.tasks('fix');
    await revision.publish();
    first.pushed.push(...revision.pushed);
    await first.publish();
    expect(pull.draft).toBe(true);

    revision.story.complete();
    await revision.publish();
    expect([pull.draft, pull.body, first.comments.slice(3)]).toEqual([false, body, ['100 progress', '100 reviews-1']]);
  });
});

describe('comments', () => {
  test("are found on a later page, and a stranger's copy of the marker is not ours", async () => {
    const run = await Publishing.of();
    const forged = run.hub.comment(100, 'stranger', `${marker({ run: RUN, slot: 'progress' })}\nMine`);
    for (let index = 0; index < 150; index++) run.hub.comment(100, 'writer', 'Any news?');
    run.tasks('one');
    await run.publish();
    run.tasks('two');
    await run.publish();
    expect(forged.body).toMatch(/Mine$/);
    expect(run.comments.slice(151)).toEqual(['100 progress', '100 reviews-1']);
    expect(run.hub.comments[151].body).toContain('2 of 2 tasks done');
  });

  test('come back when a person deletes one', async () => {
    const run = await Publishing.of();
    run.tasks('one');
    const publisher = await run.publish();
    run.hub.comments.shift();
    publisher.update(run.tasks('two').view, run.pushed);
    await publisher.flush();
    expect(run.comments).toEqual(['100 reviews-1', '100 progress']);
  });

  test('of two runs on one issue are kept apart, and cards go there while there is no pull request', async () => {
    const one = await Publishing.of(FROM_ISSUE);
    const other = await Publishing.of({ ...FROM_ISSUE, run: `${RUN}-2` }, one.hub);
    for (const { story } of [one, other]) story.stop();
    for (const run of [one, other, one]) await run.publish();
    one.story.resume('writer').stop();
    await one.publish();
    expect(one.comments).toEqual(['7 card-1', '7 card-1', '7 card-2']);
  });

  test('on a schedule say the same trouble once, and nothing of the cycle ceiling', async () => {
    const run = await Publishing.of({ origin: { trigger: 'schedule' } });
    const story = run.tasks('one');
    const nights = [
      () => story.stop({ resume: 'entry' }),
      () => story.resume().pause('provider'),
      () => story.resume().pause('provider'),
      () => story.resume('writer').pause('provider'),
      () => story.resume().stop(),
    ];
    for (const night of nights) {
      night();
      await run.publish();
    }
    expect(run.comments.slice(2)).toEqual(['100 card-2', '100 card-4', '100 card-5']);
  });
});

test('a token that may not create checks is warned once, and the rest is published', async () => {
  const run = await finished();
  await run.publish({ token: run.hub.tokens.personal('writer') });
  expect(run.warnings).toEqual([expect.stringContaining('`checks: write`')]);
  expect([run.hub.pulls[0].draft, run.comments]).toEqual([false, COMMENTS]);
});

test('a gate that a lost runner judged, and that runs again, has one check', async () => {
  const lost = await Publishing.of();
  const commit = lost.push(lost.commit('one'));
  lost.story.session('one', commit).gate('one');
  await lost.publish();

  const next = Object.assign(await Publishing.of({}, lost.hub), { pushed: lost.pushed });
  next.story.session('one', commit);
  const publisher = await next.publish();
  publisher.update(next.story.gate('one').view, next.pushed);
  await publisher.flush();
  expect(next.checks).toEqual(['gantry / build_gate success 1']);
});

test('updates continue while GitHub hangs, and a flush with a time limit gives up', async () => {
  const run = await Publishing.of();
  let release;
  const hanging = new Promise((resolve) => (release = resolve));
  run.hub.onRequest(() => hanging);
  const publisher = run.job();
  publisher.update(run.tasks('one').view, run.pushed);
  await until(() => run.hub.requests.length > 0);
  publisher.update(run.tasks('two').view, run.pushed);
  await publisher.flush({ withinMs: 10 });
  expect([run.hub.requests.length, run.warnings]).toEqual([1, [expect.stringContaining('the job is ending')]]);

  release();
  await publisher.flush();
  expect(run.checks).toEqual(CHECKS.slice(0, 4));
});

test('with gates as steps, the next use of the action asks for nothing that the last one knew', async () => {
  const run = await Publishing.of();
  const memoryFile = join(run.hub.project.root, 'published');
  const useOfAction = (task) => {
    run.tasks(task).pause('gate');
    return run.requestsOf(() => run.publish({ memoryFile }));
  };
  await useOfAction('one');
  const reads = (await useOfAction('two')).filter((request) => !isWrite(request));
  expect(reads.map(({ line }) => line)).toEqual(['GET /pulls']);

  // One that posts and then dies leaves nothing for the next to trust.
  const dying = run.job({ memoryFile });
  dying.update(run.tasks('three').view, run.pushed);
  await until(() => run.checks.length === 6);
  await useOfAction('four');
  expect([run.checks.length, run.comments]).toEqual([8, ['100 progress', '100 reviews-1']]);
});

test('100 slow tasks, published after every event, take at most 6 requests each', async () => {
  const run = await Publishing.of(FROM_ISSUE);
  const { story, hub } = run;
  const github = connect(hub.address, fixedToken(TOKEN));
  const reconciler = new Reconciler({ github, base: 'main', startsCi: false, onWarning: () => {} }, emptyMemory());
  const pass = async (final = false) => {
    const failures = await reconciler.reconcile({
      view: story.view,
      pushed: run.pushed,
      final,
      shouldYield: () => false,
    });
    expect(failures).toEqual([]);
  };
  const step = async (name, kind, task, result) => {
    const { end } = story.begin(name, kind, { task });
    await pass();
    end(result());
    await pass();
  };

  for (let index = 1; index <= 100; index++) {
    const task = `task-${index}`;
    story.startTask(task);
    await step('execute', 'agent', task, () => ({ commit: run.push(run.commit(task)) }));
    await step('build_gate', 'gate', task, () => ({}));
    await step('review', 'agent', task, () => ({ verdict: { value: 'complete', passed: true, note: 'Fine.' } }));
    await step('verify_review_edits', 'gate', task, () => ({ reused: true }));
    story.endTask(task);
  }
  expect(hub.comments[0].body).toContain('**Now:** `review` in `task-100`');
  story.complete();
  await pass(true);
  expect([hub.checks.length, hub.pulls[0].draft]).toEqual([201, false]);
  expect(hub.requests.length).toBeLessThanOrEqual(600);
});
