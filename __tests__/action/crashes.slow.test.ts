import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { willing } from '../support/scripted-agent.js';
import { changedFiles, EAGER, expectEnding, labelled, pushedLedger, stage, until } from '../support/staging.js';

const INPUTS = { gate: 'true', decorate: 'false' };
/** More than a job of this run makes. A point that is never reached kills nothing. */
const MOST_REQUESTS = 48;
const SAMPLE = 6;

const everyPoint = Array.from({ length: MOST_REQUESTS }, (_, index) => [
  [index + 1, 'before'],
  [index + 1, 'after'],
]).flat();
const early = everyPoint.slice(0, MOST_REQUESTS);
const [sample] = fc.sample(fc.subarray(early, { minLength: SAMPLE, maxLength: SAMPLE }), { seed: 5, numRuns: 1 });

test.concurrent.each(process.env.GANTRY_SWEEP === 'all' ? everyPoint : sample)(
  'a job that is killed at push or API call %i, %s it takes effect, is made good from a fresh clone',
  async (point, moment) => {
    const { project, hub } = await stage(willing());
    // Each job has a token of its own, so that nothing which outlives the dead one can still write.
    const start = () =>
      hub.startJob({ ...INPUTS, 'github-token': hub.tokens.mint().token }, { ...labelled(), ...EAGER });
    const first = start();
    let seen = 0;
    hub.onRequest(({ line, method }) => {
      const counts = line === 'git push' ? method === 'POST' : line !== 'git fetch';
      if (!counts || ++seen !== point) return;
      first.child.kill('SIGKILL');
      if (moment === 'before') hub.faults.fail({ test: (each) => each === line });
    });
    await first.done;
    seen = Infinity;
    await until(() => [...hub.requests, ...hub.gitRequests].every(({ status }) => status));
    hub.expireTokens();
    const recorded = recordedSessions(hub);

    const { branch } = expectEnding(await start().done, 'complete');
    expect(recorded.map((step) => project.count(step))).toEqual(recorded.map(() => 1));
    expect(changedFiles(hub, branch)).toEqual(['task.txt']);
    expect(hub.git('rev-list', '--count', `main..${branch}`)).toBe('1');
    expect(hub.pulls).toMatchObject([{ draft: false, body: expect.stringContaining('passes on a fresh clone') }]);
    expect(hub.comments.map(({ body }) => /slot=(\S+)/.exec(body)[1]).sort()).toEqual([
      'link',
      'progress',
      'reviews-1',
    ]);
    // These two get no check when an earlier gate's result serves, which depends on where the job died.
    expect(
      hub.checks
        .map(({ name }) => name)
        .filter((name) => !/verify|proof/.test(name))
        .sort(),
    ).toEqual(['gantry', 'gantry / build_gate', 'gantry / review']);
  },
);

/** The steps whose sessions GitHub has on record. */
function recordedSessions(hub) {
  const run = hub.git('for-each-ref', '--format=%(refname)', 'refs/gantry/*/state').split('/')[2];
  const ledger = run ? pushedLedger(hub, run) : [];
  const ended = ledger.filter(({ type }) => type === 'step-ended').map(({ key }) => key);
  return ledger.filter(({ kind, key }) => kind === 'agent' && ended.includes(key)).map(({ step }) => step);
}
