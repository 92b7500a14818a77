import { expect, test } from '@jest/globals';
import { agent, projectWith, RUN } from '../../support/pattern.js';
import { cliPath } from '../../support/project.js';
import { Model, MODELS } from '../support/model.js';
import { install } from '../support/tools.js';

test("a note and a coach's objection reach a running Claude Code session, and the coach's cost counts", async () => {
  const project = projectWith({ main: [agent('work', { coach: { every: '1s' } })] });
  install(project, 'claude');
  const untilBoth = `for type in noted objection; do until grep -q "\\"$type\\"" "$GANTRY_ORCHESTRATION/ledger.jsonl"; do sleep 0.1; done; done; sleep 1`;
  const model = await Model.serve(project, ({ oneShot, history }) => {
    if (oneShot) return { say: 'Objection: Drop the plugins.' };
    const isFirst = model.turns.filter((turn) => !turn.oneShot).length === 1;
    if (isFirst) return { run: `touch work.txt ${project.log}/begun; ${untilBoth}` };
    return {
      say: ['Keep the alias.', 'Drop the plugins.'].filter((text) => history.includes(text)).join(' ') || 'Nothing.',
    };
  });

  const args = [cliPath, ...RUN, '--agent', 'claude', '--model', MODELS.claude, '--sandbox', 'off', '--json'];
  const { done } = project.spawn(process.execPath, args, { env: model.env('claude') });
  await project.waitFor('begun');
  expect((await project.cli('note', 'Keep the alias.')).code).toBe(0);

  const run = JSON.parse((await done).stdout);
  const session = project.ledger(run.run).find(({ type }) => type === 'step-ended');
  expect(run).toMatchObject({ status: 'complete', sessions: 1 });
  expect(session.excerpt).toBe('Keep the alias. Drop the plugins.');
  expect(run.cost_usd).toBeGreaterThan(session.costUsd + 1e-5);
});
