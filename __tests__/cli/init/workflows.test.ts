import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { build } from 'esbuild';
import fc from 'fast-check';
import { check } from 'prettier';
import { parse } from 'yaml';
import { holds, interpolate } from '../../../src/cli/init/ci/expressions.js';
import { toYaml } from '../../../src/cli/init/yaml.js';
import { packageRoot, Project } from '../../support/project.js';
import { SHOP } from './sample-ci.js';

async function written(files, ...args) {
  const project = new Project(files);
  const { stdout } = await project.cli('init', ...args);
  const folder = join(project.dir, '.github/workflows');
  const names = readdirSync(folder).filter((name) => name.startsWith('gantry'));
  return {
    project,
    stdout,
    texts: Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')])),
  };
}

/** It imports JSON in a way that only a bundler takes. */
async function gitHubsParser() {
  const contents =
    "export { convertWorkflowTemplate, NoOperationTraceWriter, parseWorkflow } from '@actions/workflow-parser'";
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: packageRoot },
    bundle: true,
    globalName: 'parser',
    write: false,
  });
  const parser = new Function(`${outputFiles[0].text}; return parser`)();
  return async (name, content) => {
    const { context, value } = parser.parseWorkflow({ name, content }, new parser.NoOperationTraceWriter());
    if (value) await parser.convertWorkflowTemplate(context, value);
    return context.errors.getErrors().map(({ message }) => message);
  };
}

test("GitHub's parser and a default Prettier accept every workflow, and the README's", async () => {
  const errorsIn = await gitHubsParser();
  expect(await errorsIn('bad.yml', 'on: push\njobs: { a: { runs-on: x, if: secrets.A, steps: [] } }')).not.toEqual([]);

  const all = ['plan', 'issues', 'goal', 'selftest', '--matrix'];
  const results = await Promise.all([
    written(SHOP, ...all),
    written(SHOP, ...all, '--enterprise-server'),
    written({}, 'goal', '--gates', 'inline', '--goal', "Ann's goal.md", '--gate', `echo "a: b" 'c'`),
  ]);
  const [, readme] = /^```yaml\n(name: Gantry[^]*?)^```/m.exec(readFileSync(join(packageRoot, 'README.md'), 'utf8'));
  const files = [...results.flatMap(({ texts }) => Object.entries(texts)), ['README.yml', readme]];
  expect(files).toHaveLength(8);
  for (const [name, text] of files) {
    expect([name, await errorsIn(name, text), await check(text, { parser: 'yaml' })]).toEqual([name, [], true]);
  }
});

test('any command is written as Prettier would', async () => {
  const command = fc.string({ unit: fc.constantFrom(...`ab "'\\:#-{&$`), maxLength: 10 });
  const isPretty = (gate) => check(toYaml({ gate }, { anchors: true }), { parser: 'yaml' });
  await fc.assert(fc.asyncProperty(command, isPretty), { seed: 1, numRuns: 300 });
});

test('one job hears only the events that are for Gantry, each in a group of its own, on the base branch', async () => {
  const { texts } = await written(SHOP);
  const { on, concurrency, jobs } = parse(texts['gantry.yml']);
  const { steps } = jobs.gantry;
  const [ours, fork] = [{ full_name: 'acme/app' }, { full_name: 'else/app' }];
  const review = (state, ref, repo = ours) => ({ review: { state }, pull_request: { head: { ref, repo } } });
  const ci = (conclusion, head_repository = ours) => ({
    workflow_run: { conclusion, head_branch: 'gantry/a', head_repository },
  });
  // All of `inputs` counts as known, so what an event lacks is null, as it is on GitHub.
  const asInputs = (text) => text.replaceAll('github.', 'inputs.github.');
  const scope = (event_name, event, run_id = 1) => ({
    inputs: { github: { event_name, event, run_id, repository: 'acme/app' } },
  });
  const wanted = (...event: [string, object]) => holds(asInputs(jobs.gantry.if), scope(...event));

  expect([
    wanted('issues', { label: { name: 'gantry:build' } }),
    wanted('issue_comment', { comment: { body: '/gantry add a test' } }),
    wanted('pull_request_review', review('changes_requested', 'gantry/a')),
    wanted('workflow_run', ci('failure')),
    wanted('schedule', {}),
  ]).toEqual(Array(5).fill(true));
  expect([
    wanted('issues', { label: { name: 'bug' } }),
    wanted('issue_comment', { comment: { body: 'Thanks' } }),
    wanted('pull_request_review', review('approved', 'gantry/a')),
    wanted('pull_request_review', review('changes_requested', 'feature')),
    wanted('pull_request_review', review('changes_requested', 'gantry/a', fork)),
    wanted('workflow_run', ci('success')),
    wanted('workflow_run', ci('failure', fork)),
  ]).toEqual(Array(7).fill(false));

  const group = (id) => interpolate(asInputs(concurrency), scope('issue_comment', {}, id));
  expect(group(1)).not.toBe(group(2));
  const until = (name) => interpolate(asInputs(steps.at(-2).with.until), scope(name, {}));
  expect([until('schedule'), until('workflow_run')]).toEqual(['GOAL.md', '']);
  expect(on.workflow_run.workflows).toEqual(['C\\+\\+ and web']);

  expect(steps.filter(({ uses }) => /^(\.|actions\/checkout)/.test(uses ?? ''))).toEqual([
    {
      uses: 'actions/checkout@v7',
      with: { ref: '${{ github.event.pull_request.base.ref }}', 'persist-credentials': false },
    },
  ]);
});

test('doctor tries the commands and variables that init wrote, and both warn that the sandbox hides Docker', async () => {
  const ci = `on: pull_request
jobs:
  test:
    env: { GREETING: hello }
    services: { db: { image: 'redis:8' } }
    steps: [{ run: sh test.sh }]
`;
  const files = {
    '.github/workflows/ci.yml': ci,
    'test.sh': 'echo "$GREETING"; exit 1',
    'requirements.txt': 'testcontainers\n',
  };
  const { project, stdout } = await written(files);
  const warning = /requirements\.txt uses Testcontainers.*gate-containers = true/;
  expect(stdout.replace(/\s+/g, ' ')).toMatch(warning);

  const doctor = async (...args) => {
    const { findings } = JSON.parse((await project.cli('doctor', '--json', '--agent-command', 'true', ...args)).stdout);
    return Object.fromEntries(findings.map((finding) => [finding.subject, finding]));
  };
  expect(await doctor()).toMatchObject({
    workflow: { text: expect.stringContaining('services are not started here: db') },
    docker: { text: expect.stringMatching(warning) },
    gate: { status: 'problem', output: 'hello' },
  });
  const other = await doctor('--gate', 'true', '--gate-containers');
  expect([other.gate.status, other.docker, other.workflow]).toEqual(['ok', undefined, undefined]);
});
