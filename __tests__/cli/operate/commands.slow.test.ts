import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, projectWith } from '../../support/pattern.js';
import { willing } from '../../support/scripted-agent.js';
import { HELD, release } from '../../support/staging.js';
import { ASKING, TRIO_ARGS, trioProject } from '../fixtures.js';

async function heldRun() {
  const project = trioProject({ two: HELD });
  const running = project.start(TRIO_ARGS);
  await project.waitFor('begun');
  return { project, ...running };
}

test('status follows a live run, and pause lets its step end', async () => {
  const { project, done } = await heldRun();
  expect((await project.cli('status')).stdout).toMatch(/✓ one .*\n▸ two [^]*Running/);
  expect((await project.cli(...TRIO_ARGS, '--restart')).stderr).toContain('Or end it: gantry abort');

  expect((await project.cli('pause')).stdout).toContain('will pause');
  release(project);
  expect(JSON.parse((await done).stdout).pause.reason).toBe('operator');

  expect((await project.cli('resume', 'plan.md', '--note', 'Mind the gap.')).code).toBe(0);
  expect(project.sessions()).toEqual(['one', 'two', 'three']);
  expect(project.prompt('three')).toContain('Mind the gap.');
  expect((await project.cli('abort')).stderr).toContain('is complete, so there is nothing to abort');
});

test("while the run's branch is checked out, resume takes the fix that was committed there", async () => {
  const project = trioProject({ three: 'touch broken' });
  const { branch } = await project.run(1, ...TRIO_ARGS);
  project.git('switch', '--quiet', branch);

  project.git('rm', '--quiet', 'broken');
  project.git('commit', '--quiet', '-m', 'Repair');

  expect(await project.run(0, 'resume')).toMatchObject({ status: 'complete', sessions: 3 });
  expect(project.git('status', '--porcelain')).toBe('');
});

test('status names the parallel tasks that have yet to start', async () => {
  const steps = [{ name: 'all', type: 'parallel', list: { directory: '{{plan_source}}' }, body: 'body', limit: 2 }];
  const tasks = Object.fromEntries(['a', 'b', 'c'].map((name) => [`tasks/${name}.md`, 'Do it.']));
  const project = projectWith(
    { main: steps, body: [agent('work')] },
    { work: `touch "$LOG/$task"; ${HELD}` },
    { files: tasks },
  );
  const { done } = project.start(['--pattern', './p.toml', 'tasks']);
  await Promise.all(['a', 'b'].map((name) => project.waitFor(name)));

  const { stdout } = await project.cli('status');
  release(project);
  await done;
  expect(stdout.match(/^[●○] (∥ )?[abc]\b/gm).sort()).toEqual(['○ c', '● ∥ a', '● ∥ b']);
});

test('abort ends a live run at once', async () => {
  const { project, done } = await heldRun();
  expect((await project.cli('abort')).stdout).toContain('is stopped');

  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout).stop.kind]).toEqual([1, 'aborted']);
  expect(project.files('main')).not.toContain('one.txt');
});

test('a run whose process was killed is unfinished, and can be aborted', async () => {
  const { project, child, done } = await heldRun();
  child.kill('SIGKILL');
  await done;
  expect((await project.cli('status')).stdout).toMatch(/Unfinished[^]*gantry resume/);
  expect((await project.cli('pause')).stdout).toContain('nothing to pause');

  await project.cli('abort');
  expect(JSON.parse((await project.cli('status', '--json')).stdout).stop.kind).toBe('aborted');
});

test('among several runs, status lists them, resume asks which, and approve finds the one that waits', async () => {
  const project = trioProject({}, { 'other.md': '# Other\n', '.gantry/patterns/asking.toml': ASKING });
  await project.run(3, ...TRIO_ARGS, '--max-sessions', '0');
  const { run } = await project.run(3, '--pattern', 'asking', 'other.md');

  expect((await project.cli('status')).stdout).toMatch(/other-\w+ +paused \(approval\).*\nplan-\w+ +paused \(budget\)/);
  expect((await project.cli('resume')).stderr).toMatch(/several runs[^]*other-[^]*plan-/);
  expect((await project.cli('approve', 'plan.md')).stderr).toContain('not waiting for an answer');
  expect((await project.cli('approve', 'perhaps')).stderr).toContain('yes, no');

  expect((await project.cli('approve', 'no')).code).toBe(0);
  expect(project.ledger(run).find(({ outputs }) => outputs?.answer)).toMatchObject({
    by: 'Tester',
    outputs: { answer: { value: 'no' } },
  });
  expect(project.sessions()).toEqual([]);
});

test("log lists the steps, and shows one's exact prompt and output", async () => {
  const project = trioProject({ two: 'echo "I did the second part."' });
  await project.run(0, ...TRIO_ARGS);
  expect((await project.cli('log')).stdout).toMatch(/^1 ✓ one.*\n2 ✓ two.*\n3 ✓ three.*\n4 ✓ judge green/);

  const { stdout } = await project.cli('log', 'plan.md', 'two');
  expect(stdout).toContain(project.prompt('two').trim());
  expect(stdout).toMatch(/Output ──\nI did the second part\./);
  expect((await project.cli('log', '2')).stdout).toBe(stdout);
  expect((await project.cli('log', 'jugde')).stderr).toContain('Did you mean "judge"?');
});

test('repair writes the missing review summaries once, and changes nothing else', async () => {
  const project = trioProject().agent(willing({ decoration: 'cat >> "$LOG/asked"; echo "Found nothing amiss."' }));
  const { stderr, ...before } = await project.run(0, '--pattern', 'task', 'plan.md', '--gate', 'true', '--no-decorate');

  expect((await project.cli('repair')).stdout).toContain('Found nothing amiss.');
  expect(project.lines('asked')).toContain('Verdict: complete');
  expect((await project.cli('log', 'review')).stdout).toMatch(/Summary ──\nFound nothing amiss\./);
  expect((await project.cli('repair')).stdout).toContain('No review');
  expect(JSON.parse((await project.cli('status', '--json')).stdout)).toEqual(before);
});

test('a run keeps the global mirror, an edit there is what runs, and config reset undoes it', async () => {
  const project = trioProject();
  const mirrored = join(project.home, '.config/gantry/agent-prompts/execute.md');
  await project.run(3, ...TRIO_ARGS, '--max-sessions', '0');
  const shipped = readFileSync(mirrored, 'utf8');

  project.write({ '.config/gantry/agent-prompts/execute.md': `${shipped}\nWhistle while you work.\n` }, project.home);
  await project.run(0, ...TRIO_ARGS, '--restart');
  expect(project.prompt('one')).toContain('Whistle while you work.');

  expect((await project.cli('config', 'reset')).code).toBe(0);
  expect(readFileSync(mirrored, 'utf8')).toBe(shipped);
});
