import { expect, test } from '@jest/globals';
import { Hub } from '../support/hub/hub.js';
import { Project } from '../support/project.js';

const refs = (hub) => hub.git('for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/gantry');
const rowOf = (summary, title) => summary.split('\n').find((line) => line.includes(title));

test('with no right to start a job or open a pull request, one job names each fix and cleans up', async () => {
  const hub = await Hub.serve(new Project({ 'a.txt': '' }));
  hub.faults.fail(/^POST .*(dispatches|statuses)/, {
    status: 403,
    message: 'Resource not accessible',
    times: Infinity,
  });
  const message = 'GitHub Actions is not permitted to create or approve pull requests.';
  hub.faults.fail(/^POST \/pulls$/, { status: 403, message, times: Infinity });

  const { code, summary } = await hub.job({ selftest: 'true' });

  expect([code, refs(hub)]).toEqual([1, 'refs/heads/main']);
  expect(rowOf(summary, 'Posting a check')).toContain('✅');
  expect(rowOf(summary, 'A whole run')).toContain('✅');
  expect(rowOf(summary, 'commit status')).toMatch(/❌.*statuses: write/);
  expect(rowOf(summary, 'Handing the run')).toMatch(/❌.*actions: write/);
  expect(rowOf(summary, 'Opening a pull')).toMatch(/❌.*not permitted.*Allow GitHub Actions to create/);
});

test("refused pushes are named, and a real run is never the self-test's to continue", async () => {
  const hub = await Hub.serve(new Project({ 'a.txt': '' }));
  hub.faults.refusePushes();

  const { code, summary } = await hub.job({ selftest: 'true' });
  expect([code, rowOf(summary, 'Pushing a branch')]).toEqual([1, expect.stringMatching(/❌.*GH013/)]);
  expect(rowOf(summary, 'A whole run')).toContain('Not tried');
  expect((await hub.job({ selftest: 'true', run: 'plan-1a2b3c4d' })).code).toBe(2);
});
