import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parseObjection } from '../../src/prompt/steering.js';
import { agent, gate, projectWith, RUN } from '../support/pattern.js';

test.concurrent('notes reach every later session, whether the run was live or paused', async () => {
  const project = projectWith(
    { main: [agent('one'), agent('two'), agent('three')] },
    { one: 'touch "$LOG/begun"; await_file released' },
  );
  const { done } = project.start([...RUN, '--max-sessions', '2']);
  await project.waitFor('begun');
  expect((await project.cli('note', 'Keep the alias.')).code).toBe(0);
  project.write({ released: '' }, project.log);
  expect((await done).code).toBe(3);

  expect((await project.cli('note', 'plan.md', ' ')).text).toContain('The note is empty');
  expect((await project.cli('note', 'plan.md', 'Use port 5433.')).stdout).toContain('gantry resume');
  await project.run(0, 'resume', '--max-sessions', '3');
  expect(project.prompt('two')).toContain('Keep the alias.');
  expect(project.prompt('three')).toMatch(/Keep the alias\.\n- Use port 5433\./);
  expect((await project.cli('note', 'Too late.')).code).toBe(2);
});

test.concurrent(
  'a coach sees the work so far, and its objection reaches builders and the report, but no judge',
  async () => {
    const steps = [agent('one', { coach: { every: '0.1s' } }), agent('two'), agent('judge', { judges: true })];
    const project = projectWith(
      { main: steps },
      {
        one: 'echo "a plugin system" > extra.txt; until grep -q objection "$GANTRY_ORCHESTRATION/ledger.jsonl"; do sleep 0.05; done',
        decoration: `[ "$GANTRY_PROMPT" = coach ] && grep -q '^+a plugin system' && echo 'Objection: Drop the plugins.'`,
      },
    );
    expect(await project.run(0, ...RUN)).toMatchObject({ green: true, sessions: 3 });
    expect(['two', 'judge'].map((step) => project.prompt(step).includes('Drop the plugins.'))).toEqual([true, false]);
    expect(project.files('main')).toContain('extra.txt');
    expect(readFileSync((await project.cli('report')).stdout.trim(), 'utf8')).toMatch(
      /The coach objected.*Drop the plugins/,
    );
  },
);

test.each([
  ['OK', undefined],
  ['I have no objection: it is fine.', undefined],
  ['Objection: none.', undefined],
  ['**Objection:** Drop it.', 'Drop it.'],
])("the coach's reply %j is the objection %j", (reply, objection) => {
  expect(parseObjection(reply)).toBe(objection);
});

test.concurrent("a state ref keeps the ends of a noisy gate's output, and this machine keeps its middle", async () => {
  const project = projectWith({ main: [gate('noisy', 'seq 100000')] });
  const { run } = await project.run(0, ...RUN);
  const { key } = project.ledger(run).find(({ step }) => step === 'noisy');
  const shared = project.git('show', `refs/gantry/${run}/state:${join('_steps', `${key}.log`)}`);
  expect(shared).toMatch(/^1\n[^]{30000,34000}\n100000$/);
  expect((await project.cli('log', '1')).stdout).toContain('\n50000\n');
});
