import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Hub } from '../support/hub/hub.js';
import { agent, gate, projectWith, RUN } from '../support/pattern.js';
import { continuation, expectEnding } from '../support/staging.js';
import { costing, KEY, print, result, says, standIn } from './stand-in.js';

const NOTES = { name: 'notes', path: 'notes.md', required: true };
const WORK = { main: [agent('work', { outputs: [NOTES] })] };
const HALF = `echo half > half.txt; echo begun > "$GANTRY_OUTPUT_NOTES"; ${print(says('Half way'))}`;
const REST = `head -n 1 > "$LOG/prompt"; cp half.txt rest.txt; ${print(result(costing(0.8)))}`;
const INPUTS = {
  plan: 'plan.md',
  pattern: './p.toml',
  decorate: 'false',
  'agent-command': '',
  'anthropic-api-key': KEY,
};

function letAnHourPass(project) {
  project.write({ 'later.cjs': 'const { now } = Date; Date.now = () => now() + 3700_000;' }, project.root);
  project.env.NODE_OPTIONS = `--require ${join(project.root, 'later.cjs')}`;
}

function limitedFor(seconds) {
  const event = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + ${seconds}))'}}`;
  const error = says('Come back later', { error: 'rate_limit' });
  return `echo '${event}'; ${print(error, result({ is_error: true, result: 'Come back later', ...costing(0.5) }))}; exit 1`;
}

async function gantry(project, ...args) {
  project.env.ANTHROPIC_API_KEY = KEY;
  const { stdout, stderr } = await project.cli(...args, '--agent', 'claude', '--json');
  return { ...JSON.parse(stdout), stderr };
}

test.concurrent(
  'a limit is waited out, and the conversation continues with its files and is paid for once',
  async () => {
    const project = projectWith(WORK);
    standIn(project, 'claude', `${HALF}; echo $ANTHROPIC_API_KEY >&2; ${limitedFor(2)}`, REST);

    const run = await gantry(project, ...RUN);

    expect(run).toMatchObject({ status: 'complete', sessions: 1, cost_usd: 0.8 });
    expect(project.lines('args')[1]).toMatch(/--max-budget-usd 49\.5 .*--resume=s1$/);
    expect(project.git('show', 'main:rest.txt')).toBe('half');

    const { key } = project.ledger(run.run).find(({ type }) => type === 'step-started');
    const text = readFileSync(join(project.orchestration(run.run), `_local/transcripts/${key}.jsonl`), 'utf8');
    const lines = text
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ type }) => type === 'gantry.session')).toHaveLength(2);
    expect(lines).toEqual(
      expect.arrayContaining([says('Half way'), { type: 'gantry.output', stream: 'stderr', text: '***' }]),
    );
    expect(project.files(`refs/gantry/${run.run}/state`).join()).not.toContain('transcripts');
  },
);

test.concurrent('a job without the time pauses, and a later night takes the work over by itself', async () => {
  const project = projectWith(WORK);
  const hub = await Hub.serve(project);
  const night = (more) => hub.job({ ...INPUTS, ...more }, { event: 'schedule', env: { ANTHROPIC_BASE_URL: hub.url } });
  standIn(project, 'claude', `${HALF}; ${limitedFor(3600)}`);

  const paused = await night({ 'job-timeout': '30m' });

  expect(paused.outputs.status).toBe('paused');
  expect(paused.summary).toMatch(/The limit resets at .* UTC/);
  expectEnding(await night(), 'skipped');
  expect(project.lines('args')).toHaveLength(1);

  standIn(project, 'claude', '', 'echo No conversation found >&2; exit 1', REST);
  letAnHourPass(project);
  const { branch } = expectEnding(await night(), 'complete');
  expect(hub.git('show', `${branch}:rest.txt`)).toBe('half');
  expect(project.lines('prompt').join()).toMatch(/Its unfinished work is in the worktree/);
  expect(hub.dispatches).toEqual([]);
});

test.concurrent('a scheduled job has a run that it did not begin continue, once its limit has reset', async () => {
  const project = projectWith(WORK).agent({ '*': 'echo nightly > "$GANTRY_OUTPUT_NOTES"' });
  project.commit({ 'nightly.md': 'Something else.\n' });
  const hub = await Hub.serve(project);
  const env = { ANTHROPIC_BASE_URL: hub.url };
  const night = () => hub.job({ plan: 'nightly.md', pattern: './p.toml', decorate: 'false' }, { event: 'schedule' });
  standIn(project, 'claude', `${HALF}; ${limitedFor(3600)}`, REST);
  const { run } = expectEnding(await hub.job({ ...INPUTS, 'job-timeout': '30m' }, { env }), 'paused', 1);

  expectEnding(await night(), 'complete');
  expect(hub.dispatches).toEqual([]);

  letAnHourPass(project);
  expectEnding(await night(), 'complete');
  expect(hub.dispatches).toEqual([{ workflow: 'gantry.yml', ref: 'main', inputs: { run } }]);
  const { branch } = expectEnding(await continuation(hub, { ...INPUTS, plan: '' }, { env }), 'complete');
  expect(hub.git('show', `${branch}:rest.txt`)).toBe('half');
});

test.concurrent(
  "a stage's fallback model, effort and arguments are used, and what a person should know is said",
  async () => {
    const config =
      '[stages.execute]\nmodel = "house-model"\nfallback-model = "sonnet"\neffort = "high"\nargs = ["--max-turns", "9"]\n';
    const patterns = { main: [agent('work'), gate('check', 'env > "$LOG/gate"')] };
    const project = projectWith(patterns, {}, { files: { '.gantry/config.toml': config } });
    const denials = [{ tool_name: 'mcp__db__drop', tool_input: {} }];
    standIn(
      project,
      'claude',
      print(says('No such model', { error: 'model_not_found' }), result({ is_error: true })),
      print(result({ permission_denials: denials })),
    );
    Object.assign(project.env, {
      LOG: project.log,
      CLAUDE_CODE_USE_BEDROCK: '1',
      AWS_SESSION_TOKEN: 'for-the-agent',
      AWS_PROFILE: 'shared',
    });

    const run = await gantry(project, ...RUN, '--gate-env', 'AWS_PROFILE');

    expect(project.lines('args')).toEqual([
      expect.stringMatching(/--model house-model --fallback-model sonnet --effort high .* --max-turns 9$/),
      expect.stringMatching(/--model sonnet --effort high/),
    ]);
    expect(run.warnings).toContainEqual(expect.stringContaining('No price is known for the model house-model'));
    expect(run.callouts).toMatchObject([{ kind: 'denied', subject: 'mcp__db__drop' }]);
    expect(project.lines('gate').filter((line) => line.startsWith('AWS_'))).toEqual(['AWS_PROFILE=shared']);
  },
);
