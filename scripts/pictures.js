// Makes docs/live-tree.svg, docs/report.png and docs/stop-card.txt from real runs of the bundled CLI on the demo's
// project. It needs `chromium` on the PATH.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.js';
import { terminalSvg } from './terminal-svg.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'gantry-pictures-'));
const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' };

const AS_TERMINAL = 'data:text/javascript,Object.assign(process.stderr, { isTTY: true, columns: 80, rows: 24 })';
const ERASE_LINE = '\x1b[2K';
const HANDOVER =
  'The shares of a $10.00 bill for three add up to $9.99. The plan does not say who pays the odd cent. Decide that, and the rest is one line in src/split.js.';

try {
  writeFileSync(join(root, 'docs/live-tree.svg'), terminalSvg(liveTree(), 'The live task tree of gantry demo'));
  writeFileSync(join(root, 'docs/report.png'), await reportPicture());
  writeFileSync(join(root, 'docs/stop-card.txt'), stopCard());
} finally {
  rmSync(scratch, { recursive: true });
}

/** The demo's screen while its red gate is being repaired. */
function liveTree() {
  const { stderr } = gantry(['demo', join(scratch, 'demo')], { nodeOptions: ['--import', AS_TERMINAL] });
  const frame = stderr.split(ERASE_LINE).findLast((text) => text.includes('the lost cent'));
  if (!frame) throw new Error(`The demo showed no repair:\n${stderr.slice(-1000)}`);
  return frame.split('\n').slice(0, -1);
}

/** The top of the page of the run that `liveTree` made. */
async function reportPicture() {
  const file = join(scratch, 'report.html');
  gantry(['report', '--out', file], { cwd: join(scratch, 'demo') });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 960, height: 640 }, deviceScaleFactor: 1.5 });
    await page.goto(pathToFileURL(file).href);
    return await page.screenshot();
  } finally {
    await browser.close();
  }
}

/** The same project, with an agent that hands the red gate over instead of repairing it. */
function stopCard() {
  const cwd = join(scratch, 'stop');
  cpSync(join(root, 'demo/project'), cwd, { recursive: true });
  const git = (...args) => execFileSync('git', args, { cwd, env });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('-c', 'user.name=Demo', '-c', 'user.email=demo@example.invalid', 'commit', '--quiet', '--message=Start');

  const agent = `[ "$GANTRY_PROMPT" = troubleshoot ] || exec bash "$DEMO_AGENT"
    echo handover > "$GANTRY_OUTPUT_TROUBLESHOOT_VERDICT"
    echo "$HANDOVER" > "$GANTRY_OUTPUT_HANDOVER_DOCUMENT"`;
  const gate = `node --test --test-reporter=tap | grep -E '^(not )?ok|^ +(expected|actual):'`;
  const variables = { DEMO_AGENT: join(root, 'demo/scripted-agent.sh'), HANDOVER };
  const { status, stdout, stderr } = gantry(['plan.md', '--gate', gate, '--agent-command', agent], { cwd, variables });
  if (status !== 1) throw new Error(`The run did not stop:\n${stderr}`);
  return stdout.slice(stdout.indexOf('✗ Stopped'));
}

function gantry(args, { cwd = scratch, nodeOptions = [], variables = {} }) {
  const command = [...nodeOptions, join(root, 'dist/cli/index.js'), ...args];
  return spawnSync(process.execPath, command, { cwd, env: { ...env, ...variables }, encoding: 'utf8' });
}
