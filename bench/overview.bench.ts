import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from '@jest/globals';
import { agent, each, gate, projectWith, taskFile } from '../__tests__/support/pattern.js';
import { Project } from '../__tests__/support/project.js';
import { storeRuns } from '../__tests__/support/stored-runs.js';
import { launchChromium } from '../scripts/chromium.js';
import { print, seconds, timedGantry } from './measure.js';

test('list', async () => {
  const project = new Project({ 'plan.md': 'Build it.\n' });
  const origin = join(project.root, 'origin.git');
  project.git('clone', '--quiet', '--bare', '-c', 'uploadpack.allowFilter=true', '.', origin);
  project.git('remote', 'add', 'origin', origin);
  const run = (_, n) => ({ id: `plan-${String(n).padStart(8, '0')}`, sessions: 20, log: `run ${n}\n`.repeat(10_000) });
  storeRuns(project, origin, Array.from({ length: 1000 }, run));

  const first = await timedGantry(project, ['runs', '--json']);
  const again = await timedGantry(project, ['runs', '--json']);
  print(
    `\`gantry runs\`, ${JSON.parse(first.stdout).length} runs on origin`,
    seconds(first.ms),
    `${seconds(again.ms)} the next time`,
  );
});

test('report', async () => {
  const tasks = Array.from({ length: 200 }, (_, n) => [
    `list/${n}.md`,
    taskFile('true', 'Do this task. '.repeat(1000)),
  ]);
  const project = projectWith(
    {
      main: [each('all', '{{plan_source}}', 'one')],
      one: [agent('work', { prompt: '{{task.prompt}}' }), gate('check', 'seq 5000')],
    },
    { work: 'seq -f "line %g of the work" 500 | tee "$task.txt"' },
    { files: Object.fromEntries(tasks) },
  );
  await project.run(0, '--pattern', './p.toml', 'list', '--no-decorate', '--max-sessions', '200');
  const written = await timedGantry(project, ['report']);
  const file = written.stdout.trim();

  const browser = await launchChromium();
  project.onClose(() => browser.close());
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(pathToFileURL(file).href);
  await page.screenshot();
  const opened = `${seconds(performance.now() - start)} to open; ${(statSync(file).size / 1e6).toFixed(0)} MB`;
  print('`gantry report`, 200 sessions', `${seconds(written.ms)} to write`, opened);
});
