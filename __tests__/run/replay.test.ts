import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { programsOf } from '../../src/catalog/bundle.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';
import { longestStepMs } from '../../src/run/lifecycle/silence.js';
import { agent, gate, patternFile } from '../support/pattern.js';
import { packageRoot, Project } from '../support/project.js';

const MINUTE = 60_000;
const ARGS = ['--pattern', './p.toml', 'plan.md', '--no-decorate'];
const merge = patternFile({ main: [agent('fix')] });

test.each([
  ['another key', (entry) => ({ ...entry, key: '0002-one' }), 'for 0002-one, where the run waits for agent 0001-one'],
  ['another type', (entry) => ({ ...entry, type: 'list-exhausted' }), '"list-exhausted" for 0001-one, where'],
  ['another thread', (entry) => ({ ...entry, thread: '0001.1' }), 'no branch 0001.1 is open'],
])('a ledger whose event has %s is refused, and nothing is paid for again', async (_name, change, cause) => {
  const project = new Project({
    'plan.md': 'Build it.\n',
    'p.toml': patternFile({ main: [agent('one'), agent('two')] }),
  });
  const { run } = await project.run(3, ...ARGS, '--max-sessions', '1');
  const entries = project.ledger(run).map((entry) => (entry.type === 'step-ended' ? change(entry) : entry));
  writeFileSync(
    join(project.orchestration(run), 'ledger.jsonl'),
    entries.map((each) => `${JSON.stringify(each)}\n`).join(''),
  );
  project.git('update-ref', '-d', `refs/gantry/${run}/state`);

  const { stderr } = await project.run(2, ...ARGS, '--max-sessions', '9');
  expect(stderr).toContain(`The ledger of ${run} does not fit its pattern at line 4.`);
  expect(stderr).toContain(cause);
  expect(project.sessions()).toEqual(['one']);
});

test("a frozen pattern loads even where it breaks one of today's rules", () => {
  const text = readFileSync(join(packageRoot, '__tests__/pattern/fixtures/refused/scope.toml'), 'utf8');
  expect(programsOf({ patterns: { old: text, merge }, prompts: {} }, 'old').main.name).toBe('old');
});

test.each([
  ['the longer default', [agent('work')], {}, 60],
  ["a step's own timeout", [agent('work', { timeout: '3h' })], {}, 180],
  ["a gate's retries", [gate('check', 'true', { timeout: '50m' })], { gateRetries: 2 }, 150],
  ['setup', [agent('work')], { setup: 'make' }, 120],
])('a job may be silent for as long as %s allows', (_name, steps, settings, minutes) => {
  const programs = programsOf({ patterns: { p: patternFile({ main: steps }), merge }, prompts: {} }, 'p');
  expect(longestStepMs(programs, { ...DEFAULT_SETTINGS, ...settings })).toBe(minutes * MINUTE);
});
