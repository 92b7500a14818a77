import { expect, test } from '@jest/globals';
import { header } from '../../pattern/sources.js';
import { cliPath, Project } from '../../support/project.js';

const mine = `${header('main', 'title = "Mine"\ntags = ["quokka"]')}
[patterns.main]
steps = [
  { name = "tests", type = "gate", command = "true" },
  { if = { tests = "red" }, then = "fix" },
]

[patterns.fix]
steps = [{ name = "work", type = "agent", prompt = "execute" }]
`;

const project = new Project({
  '.gantry/patterns/mine.toml': mine,
  '.gantry/patterns/mine.test.toml': '[[scenario]]\nname = "green"\nends = "complete"\n',
  'wrong.toml': mine,
  'wrong.test.toml': '[[scenario]]\nname = "hopeful"\nends = "failure"\n',
  'a, b/broken.toml': mine.replace('"fix" }', '"mned" }'),
});
const pattern = (...args) => project.cli('pattern', ...args);
const inWorkflow = (...args) =>
  project.spawn(process.execPath, [cliPath, 'pattern', ...args], { env: { GITHUB_ACTIONS: 'true' } }).done;

test('check exits with 0, 1 or 2', async () => {
  expect(await pattern('check', 'task')).toMatchObject({ code: 0, stdout: expect.stringContaining('no findings') });

  const { code, stdout } = await pattern('check', 'mine');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^\.gantry\/patterns\/mine\.toml:14: ungated-work\n[^]*Path: tests red > work > complete/);

  expect(await pattern('check', 'a, b/broken.toml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('broken.toml:10: '),
  });
});

test('in a workflow, check annotates the lines and keeps its JSON clean', async () => {
  const found = await inWorkflow('check', 'mine', '--json');
  expect(JSON.parse(found.stdout)).toMatchObject({
    fewest_sessions: 0,
    findings: [{ kind: 'ungated-work', at: 'work' }],
  });
  expect(found.stderr).toMatch(
    /^::error file=\.gantry\/patterns\/mine\.toml,line=14,title=ungated-work::.*%0APath.*\n$/,
  );

  const refused = await inWorkflow('check', './a, b/broken.toml', '--json');
  expect(JSON.parse(refused.stdout).errors).toMatchObject([{ line: 10 }]);
  expect(refused.stderr).toMatch(/^::error file=a%2C b\/broken\.toml,line=10,/);
});

test('test names the branches not taken, and fails for them only when asked', async () => {
  const { code, stdout } = await pattern('test', 'mine');
  expect(code).toBe(0);
  expect(stdout).toContain('mine.toml:10: tests red -> fix');
  expect((await pattern('test', 'mine', '--all-branches')).code).toBe(1);
});

test('test shows what ran in a failing scenario, and how to begin without any', async () => {
  expect(await pattern('test', 'wrong.test.toml')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +hopeful[^]*Ran: tests/),
  });
  project.write({ 'bare.toml': mine });
  expect(await pattern('test', 'bare.toml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bare.test.toml'),
  });
});

test('list finds patterns by a word, from any folder of the repository', async () => {
  const { stdout } = await project.spawn(process.execPath, [cliPath, 'pattern', 'list', 'Quokka', '--json'], {
    cwd: `${project.dir}/a, b`,
  }).done;
  expect(JSON.parse(stdout)).toMatchObject([
    { name: 'mine', tier: 'repository', title: 'Mine', when_to_use: null, tags: ['quokka'] },
  ]);
  expect((await pattern('list')).stdout).toContain('build (bundled, default)');
});

test('show draws either kind of diagram', async () => {
  expect((await pattern('show', 'mine', '--ascii')).stdout).toContain('`- red -> fix');
  expect((await pattern('show', 'mine', '--mermaid')).stdout).toMatch(/^flowchart TD\n/);
});

test('a pattern describes itself, to a person and to a program', async () => {
  const help = await project.cli('--pattern', 'build', '--help');
  expect(help).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/plan_source \(required\)[^]*jobs \(default: 1\)[^]*Example/),
  });
  expect(await project.cli('--help', '--pattern', 'biuld')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"build"'),
  });

  expect(JSON.parse((await pattern('show', 'mine', '--json')).stdout)).toMatchObject({
    title: 'Mine',
    entry: 'main',
    patterns: { fix: { steps: [{ name: 'work', type: 'agent', read_only: false }] } },
  });
});

test("another project can add a pattern, with its prompt, from a folder's index", async () => {
  const publisher = new Project({
    '.gantry/patterns/mine.toml': mine.replace('"execute"', '"own"'),
    '.gantry/agent-prompts/own.md': 'Fix it.\n',
  });
  expect(await publisher.cli('pattern', 'index', '.gantry/patterns')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Unknown prompt "own"'),
  });
  expect(await publisher.cli('pattern', 'index')).toMatchObject({ code: 0 });

  const taker = new Project({});
  await taker.cli('pattern', 'add', `${publisher.dir}/.gantry/index.json`, 'mine', '--write');
  expect(taker.git('ls-files', '--others')).toMatch(/agent-prompts\/own\.md[^]*patterns\/mine\.toml/);
});
