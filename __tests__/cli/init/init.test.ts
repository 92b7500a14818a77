import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { examine } from '../../../src/cli/init/examine.js';
import { toYaml } from '../../../src/cli/init/yaml.js';
import { cliPath, packageRoot, Project } from '../../support/project.js';

const NODE = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'package-lock.json': '{}' };

async function initialised(files, ...args) {
  const project = new Project();
  project.write(files);
  const result = await project.cli('init', ...args);
  const directory = join(project.dir, '.github/workflows');
  const text = (name = 'gantry.yml') => readFileSync(join(directory, name), 'utf8');
  const steps = () => parse(text()).jobs.gantry.steps;
  return { project, ...result, written: existsSync(directory) ? readdirSync(directory) : [], text, steps };
}

test('says what it found, and names the secret, the setting and the missing goal', async () => {
  const { code, stdout, written } = await initialised(NODE);
  expect([code, written]).toEqual([0, ['gantry.yml']]);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /setup npm ci gate npm test.*Replace OWNER.*ANTHROPIC_API_KEY.*Allow GitHub Actions to create.*Write GOAL\.md/,
  );
});

test('passes only inputs that the action has', async () => {
  const { project, text } = await initialised({ ...NODE, '.nvmrc': 'v22\n' }, 'plan', 'issues', 'goal', '--matrix');
  const known = Object.keys(parse(readFileSync(join(packageRoot, 'action.yml'), 'utf8')).inputs);
  const steps = readdirSync(join(project.dir, '.github/workflows'))
    .flatMap((name) => Object.values(parse(text(name)).jobs))
    .flatMap((job) => job.steps);
  const given = steps.filter(({ uses }) => uses === 'OWNER/gantry@main').flatMap((step) => Object.keys(step.with));
  expect(known).toEqual(expect.arrayContaining(given));
  expect(steps).toContainEqual({ uses: 'actions/setup-node@v6', with: { 'node-version': '22' } });
});

test('overwrites nothing without --force, and a second time changes nothing', async () => {
  const { project, code, stderr, written, text } = await initialised({ '.github/workflows/gantry.yml': 'mine\n' });
  expect([code, written, text()]).toEqual([2, ['gantry.yml'], 'mine\n']);
  expect(stderr).toMatch(/gantry\.yml.*--force/);

  expect((await project.cli('init', '--force')).code).toBe(0);
  expect(text()).toMatch(/^name: Gantry\n/);
  expect(await project.cli('init')).toMatchObject({ code: 0, stdout: expect.not.stringContaining('Wrote') });
});

test('flags win over the proposal, and the configuration is left to speak for itself', async () => {
  const files = { ...NODE, '.gantry/config.toml': 'setup = "make deps"\nagent = "codex"\n' };
  const gate = 'echo "a: b" # c';
  const { steps, stdout } = await initialised(
    files,
    'plan',
    '--gates',
    'inline',
    '--gate',
    gate,
    '--action',
    'acme/ci@v2',
  );
  expect(steps().find(({ uses }) => uses === 'acme/ci@v2').with).toEqual({
    plan: '${{ inputs.plan }}',
    prompt: '${{ inputs.prompt }}',
    run: '${{ inputs.run }}',
    gate,
    sandbox: 'required',
    'openai-api-key': '${{ secrets.OPENAI_API_KEY }}',
  });
  expect(stdout).toContain('make deps (from .gantry/config.toml)');
  expect(stdout).not.toContain('OWNER');
});

test('for Enterprise Server, the same steps are written out with no anchor', async () => {
  const files = { ...NODE, '.gantry/config.toml': 'sandbox = "auto"\n' };
  const [usual, server] = [await initialised(files), await initialised(files, '--enterprise-server')];
  expect(server.text()).not.toMatch(/[&*](agent|gate|inputs)|sudo/);
  expect(server.steps().slice(0, -1)).toEqual(usual.steps().slice(1, -1));
  expect(server.steps().at(-1).uses).toBe('actions/upload-artifact@v3.2.2');
});

test("writes at the repository's root from any folder, and refuses outside one", async () => {
  const project = new Project(NODE);
  mkdirSync(join(project.dir, 'src'));
  const from = (cwd) => project.spawn(process.execPath, [cliPath, 'init', 'issues'], { cwd }).done;
  expect((await from(join(project.dir, 'src'))).code).toBe(0);
  expect(readdirSync(join(project.dir, '.github/workflows'))).toEqual(['gantry-issues.yml']);
  expect(await from(project.home)).toMatchObject({ code: 2, stderr: expect.stringContaining('not in a git repo') });
});

test.each([
  [{}, ['--action', 'gantry'], /owner\/repo@ref/],
  [{}, ['--pairs', '0'], /whole number/],
  [{ 'package.json': '{ "scripts": ' }, [], /package\.json is not valid JSON/],
])('refuses %j with %j', async (files, args, message) => {
  expect(await initialised(files, ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
    written: [],
  });
});

test.each([
  [{ 'package.json': `\ufeff${NODE['package.json']}\r\n` }, 'npm install', 'npm test'],
  [{ ...NODE, 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  [{ ...NODE, 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', 'yarn test'],
  [{ 'package.json': '{ "scripts": { "test": "echo no test specified && exit 1" } }' }, 'npm install', undefined],
  [{ 'package.json': '{}', 'go.mod': '' }, 'go mod download', 'go test ./...'],
  [{ 'tests/test_sum.py': '' }, expect.stringMatching(/install pytest$/), expect.stringMatching(/pytest$/)],
  [{ 'pyproject.toml': '[project]\n', 'uv.lock': '' }, 'uv sync --locked', 'uv run pytest'],
  [
    { 'requirements.txt': '' },
    expect.stringMatching(/install -r requirements.txt pytest$/),
    expect.stringMatching(/pytest$/),
  ],
  [{ Makefile: 'all:\n\ncheck: all\n' }, undefined, 'make check'],
  [{}, undefined, undefined],
  [{ ...NODE, 'go.mod': '' }, 'npm ci\ngo mod download', 'npm test\ngo test ./...'],
  [
    { 'services/api/go.mod': '', 'web/package.json': NODE['package.json'], 'examples/go.mod': '' },
    '(cd services/api && go mod download)\n(cd web && npm install)',
    '(cd services/api && go test ./...)\n(cd web && npm test)',
  ],
  [{ ...NODE, 'packages/a/package.json': NODE['package.json'], 'b/package.json': '{' }, 'npm ci', 'npm test'],
  [
    { 'package.json': '{}', 'pnpm-lock.yaml': '', 'pnpm-workspace.yaml': '', 'a/package.json': NODE['package.json'] },
    'pnpm install --frozen-lockfile',
    '(cd a && pnpm test)',
  ],
])('proposes commands for %j', (files, setup, gate) => {
  const project = new Project();
  project.write(files);
  const { inputs } = examine(project.dir).project;
  expect([inputs.setup, inputs.gate]).toEqual([setup, gate]);
});

test('any command reads back from the workflow as it was given', () => {
  const command = fc.oneof(fc.string(), fc.constantFrom('true', 'No', '.5', '.inf', '1.20', './run', 'a #b', 'a: b'));
  fc.assert(
    fc.property(command, (text) => parse(toYaml({ gate: text }, { anchors: true })).gate === text),
    { seed: 1, numRuns: 2000 },
  );
});
