import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { launchChromium } from '../../scripts/chromium.js';
import { agent, gate, projectWith, RUN, stop } from '../support/pattern.js';

const MARKUP = '</pre></script><img src=x onerror="document.title=1">';

test('the page shows a run, its branches and its path, searches it, and fits any screen', async () => {
  const project = projectWith(
    {
      main: [
        { name: 'both', type: 'parallel', branches: ['left', 'right'] },
        gate('check', 'echo "1 + 1 = $((4 - 1))"; false'),
        { type: 'if', if: { check: 'red' }, then: 'give_up', else: 'polish' },
      ],
      left: [agent('build_left')],
      right: [agent('build_right')],
      give_up: [stop('The sum is wrong.')],
      polish: [agent('never')],
    },
    {
      '*': `touch "$LOG/$GANTRY_STEP"; await_file build_left; await_file build_right; tee "$GANTRY_STEP.txt" <<< '${MARKUP}${'x'.repeat(400)}'`,
    },
  );
  await project.run(1, ...RUN);
  const address = pathToFileURL((await project.cli('report')).stdout.trim()).href;

  const browser = await launchChromium();
  project.onClose(() => browser.close());
  const page = await browser.newPage();
  const events = [];
  page.on('pageerror', (error) => events.push(error.message));
  page.on('request', (request) => events.push(request.url()));
  await page.goto(address);

  expect(await page.innerText('header')).toMatch(/Stopped[^]*The sum is wrong\.[^]*gantry resume/);
  expect(await page.locator('.pattern[open] > summary b').allInnerTexts()).toEqual([
    'main',
    'left',
    'right',
    'give_up',
  ]);
  const [left, right] = await Promise.all([0, 1].map((nth) => page.locator('.bar.session').nth(nth).boundingBox()));
  expect([left.y === right.y, left.x < right.x + right.width && right.x < left.x + left.width]).toEqual([false, true]);

  await page.fill('input', '1 + 1 = 3');
  await page.locator('output:not(:empty)').waitFor();
  expect(await page.innerText('output')).toBe('1 of 4 steps');
  expect(await page.locator('.step:visible').innerText()).toContain('1 + 1 = 3');
  await page.locator('.bar.session').first().click();
  expect(await page.locator('#step-1 .added').innerText()).toContain(MARKUP);
  expect([await page.locator('img').count(), events]).toEqual([0, [address]]);

  const backgrounds = new Set();
  for (const [width, colorScheme] of [
    [1280, 'light'],
    [360, 'dark'],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
    backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
  }
  expect(backgrounds.size).toBe(2);
});
