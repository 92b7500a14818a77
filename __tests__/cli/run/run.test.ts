import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { cliPath, Project } from '../../support/project.js';
import { HELD, release, TRIO } from '../../support/staging.js';
import { SAYING, TRIO_ARGS, trioProject } from '../fixtures.js';

const lastSettings = (project, run) => project.ledger(run).findLast(({ type }) => type === 'opened').settings;

test('a run says what it will do, and the same plan again starts nothing', async () => {
  const project = trioProject();
  project.write({ 'draft.txt': 'Not committed.' });
  const { stderr, ...first } = await project.run(0, ...TRIO_ARGS, '--max-cost-usd', '7.5');
  expect(stderr).toMatch(/Pattern +trio\nAgent +bash .*\nBudget +200 sessions, \$7\.50\nFinish +fast-forwards main/);
  expect(stderr).toContain('will not see 1 uncommitted change.');
  expect(first).toMatchObject({
    status: 'complete',
    green: true,
    sessions: 3,
    cost_usd: null,
    stop: null,
    pause: null,
  });
  expect(first.head).toBe(project.git('rev-parse', 'main'));
  expect(JSON.parse((await project.cli('status', '--json')).stdout)).toEqual(first);

  project.write({ 'plan.md': '\ufeff# Build it\r\n' });
  const again = await project.run(0, ...TRIO_ARGS);
  expect([again.run, project.sessions().length]).toEqual([first.run, 3]);
  expect(again.stderr).toMatch(/complete already.*--restart/);
});

test('a plan is the same run however its accents are encoded', async () => {
  const project = trioProject();
  project.write({ 'plan.md': '# Café\n'.normalize('NFC') });
  const first = await project.run(0, ...TRIO_ARGS);
  project.write({ 'plan.md': '# Café\n'.normalize('NFD') });
  expect((await project.run(0, ...TRIO_ARGS)).run).toBe(first.run);
});

test('a stopped run shows its card again, and --restart or an edited plan begins another', async () => {
  const project = trioProject({ three: '[ "$nth" -gt 1 ] || touch broken' });
  const { run } = await project.run(1, ...TRIO_ARGS);

  const again = await project.cli(...TRIO_ARGS);
  expect([again.code, project.count('one')]).toEqual([1, 1]);
  expect(again.stdout).toMatch(new RegExp(`Stopped: Step judge failed[^]*gantry resume ${run}\n$`));

  expect((await project.run(0, ...TRIO_ARGS, '--restart')).run).toBe(`${run}-2`);
  expect((await project.run(0, ...TRIO_ARGS)).run).toBe(`${run}-2`);

  project.write({ 'plan.md': '# Build more\n' });
  expect((await project.run(0, ...TRIO_ARGS)).run).not.toContain(run);
  expect((await project.cli('status', run)).stdout).toContain('Stopped');
});

test('the latest word wins: a flag, then an edit to the configuration file, then what the run remembers', async () => {
  const config = 'max-sessions = 1\ngate-retries = 2\nfinish = "branch"\nprotect = ["plan.md"]\n';
  const project = trioProject({}, { '.gantry/config.toml': config });
  const { run, stderr } = await project.run(3, ...TRIO_ARGS, '--gate-retries', '1', '--copy', 'a', '--copy', 'b');
  expect(stderr).toContain(`gantry resume ${run} --max-sessions 2`);

  project.write({ '.gantry/config.toml': 'max-sessions = 1\ngate-retries = 5\nfinish = "branch"\n' });
  const { code, stdout } = await project.cli('--pattern', 'trio', 'plan.md', '--max-sessions', '9');
  expect([code, project.sessions()]).toEqual([0, ['one', 'two', 'three']]);
  expect(stdout).toContain(`git merge gantry/${run}`);
  expect(lastSettings(project, run)).toMatchObject({
    maxSessions: 9,
    gateRetries: 5,
    protect: [],
    copy: ['a', 'b'],
    decorate: false,
  });
});

test('--agent sets a remembered agent command aside', async () => {
  const project = trioProject();
  await project.run(3, ...TRIO_ARGS, '--max-sessions', '0');

  const { code, stderr } = await project.cli('resume', '--agent', 'codex', '--max-sessions', '9');
  expect([code, project.sessions()]).toEqual([2, []]);
  expect(stderr).toContain('codex');
});

test('other parameters for an unfinished run are refused, naming the restart option', async () => {
  const project = trioProject();
  const args = ['--pattern', 'task', 'plan.md', '--gate', 'true', '--max-sessions', '0'];
  await project.run(3, ...args);
  await project.run(3, ...args, '--param', 'baseline', 'require');

  const { stderr } = await project.run(2, ...args, '--param', 'baseline=allow-red');
  expect(stderr).toMatch(/another value for baseline[^]*restart/);
});

test("a user's pattern claims a flag, needs no agent, and gets its parameters as they were typed", async () => {
  const project = new Project({ '.gantry/patterns/saying.toml': SAYING });
  expect((await project.cli('--help')).stdout).toMatch(/--say <word>[^]*Write this word down/);

  await project.cli('--say', 'a=b $HOME');
  await project.cli('--pattern', 'saying', '--param', 'word', '--json', 'other.txt');
  expect([project.git('show', 'main:said.txt'), project.git('show', 'main:other.txt')]).toEqual([
    'a=b $HOME',
    '--json',
  ]);
});

test("from a subfolder, a plan with an unusual name finds its project tier's default pattern", async () => {
  const asDefault = TRIO.replace('[header]', '[header]\ndefault = true');
  const project = trioProject(
    {},
    { 'docs/Café plan.MD': 'Build it', '.gantry/Café-plan/patterns/mine.toml': asDefault },
  );
  mkdirSync(join(project.dir, 'src'));

  const { stdout } = await project.start(['../docs/Café plan.MD'], { cwd: join(project.dir, 'src') }).done;
  expect(JSON.parse(stdout)).toMatchObject({ pattern: 'mine', status: 'complete' });
  expect((await project.cli('status', 'docs/Café plan.MD')).stdout).toContain('Complete');
  expect((await project.cli('triage', 'docs/Café plan.MD')).stdout).toMatch(/under mine, from the project tier/);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s pauses, and the same command continues', async (signal) => {
  const project = trioProject({ two: `echo half > half.txt; ${HELD}` });
  const { child, done } = project.start(TRIO_ARGS);
  await project.waitFor('begun');
  child.kill(signal);

  const { code, stdout, stderr } = await done;
  expect([code, JSON.parse(stdout).pause.reason]).toEqual([3, 'signal']);
  expect(stderr).toMatch(/kept as a patch:\n +\.gantry\/plan\/runs\/.*\.patch/);

  release(project);
  await project.run(0, ...TRIO_ARGS);
  expect(project.sessions()).toEqual(['one', 'two', 'two', 'three']);
});

test('a run outlives a reader that goes away', async () => {
  const project = trioProject();
  const { child, done } = project.start(TRIO_ARGS);
  child.stderr.destroy();

  expect(JSON.parse((await done).stdout).status).toBe('complete');
});

test("inside a workflow, an agent's words are no workflow command and no terminal escape", async () => {
  const words = String.raw`printf '\n::error::one\n  ::add-mask::two\nx ##[error]three\033[2J\n'`;
  const project = trioProject({ one: `${words}; ${words} >&2; exit 1` });
  const inWorkflow = { env: { GITHUB_ACTIONS: 'true' } };

  const run = await project.start([...TRIO_ARGS, '--verbose'], inWorkflow).done;
  const log = await project.spawn(process.execPath, [cliPath, 'log', 'one'], inWorkflow).done;
  for (const { text } of [run, log]) {
    expect(text).toMatch(/error.*one[^]*three/);
    expect(text).not.toMatch(/^\s*::|##\[/m);
    expect(text).not.toContain('\x1b');
  }
});
