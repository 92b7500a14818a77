import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { examine } from '../../../src/cli/init/examine.js';
import { Project } from '../../support/project.js';
import { SHOP } from './sample-ci.js';

const CHECKOUT = { uses: 'actions/checkout@v7' };

function examined(files) {
  const project = new Project();
  project.write(files);
  const { ci, project: found } = examine(project.dir);
  return {
    ...found,
    ...found.inputs,
    steps: found.steps.map(({ step }) => step),
    leftOut: ci.leftOut,
    dir: project.dir,
  };
}

/** A string stands for a step that runs it. */
function job(steps, rest = {}) {
  return { 'runs-on': 'ubuntu-latest', ...rest, steps: steps.map((run) => (typeof run === 'string' ? { run } : run)) };
}

const ci = (jobs, on: unknown = 'pull_request') => ({ '.github/workflows/ci.yml': stringify({ on, jobs }) });

test('takes what a pull request must pass, and names the rest', () => {
  const shop = examined(SHOP);
  expect(shop).toMatchObject({
    env: { TZ: 'UTC', PGHOST: 'localhost' },
    services: { db: { image: 'postgres:17', ports: ['5432:5432'] } },
    submodules: 'recursive',
    watched: ['C++ and web'],
    setup:
      '(cd api && export PGPORT=5432 && pip install -r requirements.txt)\n(cd web && export TZ=Asia/Tokyo && npm ci)',
    gate:
      '(cd api && export PGPORT=5432 && mypy . && pytest --quiet)\n' +
      '(export TZ=Asia/Tokyo && cd web && npm run lint && npm test)',
  });
  expect(shop.steps).toEqual([
    { uses: 'actions/setup-python@v6', with: { 'python-version': '3.13' } },
    { run: 'sudo apt-get install -y libpq-dev', 'working-directory': 'api' },
    { uses: 'actions/setup-node@v6', with: { 'node-version': '22' } },
    expect.objectContaining({ id: 'where' }),
    {
      uses: 'actions/cache/restore@v5',
      with: { path: '${{ steps.where.outputs.dir }}', key: "npm-22-${{ hashFiles('**/package-lock.json') }}" },
    },
  ]);
  expect(shop.leftOut).toEqual(
    [
      /PAYMENTS_KEY.*secret/,
      /acme\/visual-diff/,
      /torn\.yml.*cannot be read/,
      /mac.*Linux/,
      /staging.*deployment/,
      /deploy\.yml.*deployment/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a file saved with a BOM and CRLF gives the same', () => {
  const saved = Object.entries(SHOP).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
  expect({ ...examined(Object.fromEntries(saved)), dir: '' }).toEqual({ ...examined(SHOP), dir: '' });
});

test.each([
  [
    'a build comes before the tests that wait for it',
    { test: job(['npm test'], { needs: 'build' }), build: job(['npm run build']) },
    'npm run build\nnpm test',
  ],
  [
    'each project of a matrix is checked',
    {
      test: job([{ run: 'go test ./...', 'working-directory': '${{ matrix.which }}' }], {
        strategy: { matrix: { go: [1, 2], which: ['a', 'b'] } },
      }),
    },
    '(cd a && go test ./...)\n(cd b && go test ./...)',
  ],
  [
    'every shard runs',
    { test: job(['jest --shard=${{ matrix.shard }}/2'], { strategy: { matrix: { shard: [1, 2] } } }) },
    'jest --shard=2/2\njest --shard=1/2',
  ],
  [
    'an excluded cell is not chosen',
    {
      test: job(['tox -e ${{ matrix.env }}'], {
        strategy: { matrix: { py: [12, 13], exclude: [{ py: 13 }], include: [{ py: 12, env: 'py312' }] } },
      }),
    },
    'tox -e py312',
  ],
  [
    'a job stops before it publishes',
    { ci: job(['npm test', 'npm publish --tag pr', 'npm run test:published']) },
    'npm test',
  ],
  [
    'a job that builds and deploys gives nothing',
    { site: job(['npm run lint', 'npm run build', './deploy.sh']) },
    undefined,
  ],
  [
    'a migration is no deployment',
    { test: job(['npx prisma migrate deploy', 'npm test']) },
    'npx prisma migrate deploy\nnpm test',
  ],
  ["a project's own script is its test", { linux: job([CHECKOUT, '.ci/run']) }, '.ci/run'],
  ['a copy of the project is made anew', { test: job(['pip install .[dev]', 'pytest']) }, 'pip install .[dev]\npytest'],
  [
    'a command that needs a running job is not guessed',
    { test: job(['make lint', 'make test N=${{ steps.n.outputs.n }}']) },
    'make lint',
  ],
  [
    'a nightly toolchain is left out',
    {
      test: job([{ uses: 'dtolnay/rust-toolchain@stable' }, 'cargo test']),
      miri: job([{ uses: 'dtolnay/rust-toolchain@nightly' }, 'cargo miri test']),
    },
    'cargo test',
  ],
  [
    'one odd job does not cost the others',
    {
      odd: { steps: 'none' },
      made: job(['x test'], { strategy: { matrix: '${{ fromJSON(needs.a.outputs.b) }}' } }),
      test: job(['make test']),
    },
    'make test',
  ],
])('%s', (_title, jobs, gate) => {
  expect(examined(ci(jobs)).gate).toBe(gate);
});

test('tests that need root are named, and an action that gives a toolchain its version stays', () => {
  const versions = { id: 'read', uses: 'acme/versions@v1' };
  const go = { uses: 'actions/setup-go@v6', with: { 'go-version': '${{ steps.read.outputs.go }}' } };
  const { steps, leftOut } = examined(ci({ test: job([versions, go, 'make test', 'sudo -E make root-test']) }));
  expect([steps, leftOut]).toEqual([[versions, go], [expect.stringMatching(/root-test.*needs root/)]]);
});

test('a job whose only check cannot be taken names that step', () => {
  const jobs = { lint: job([{ uses: 'acme/linter@v1' }]), test: job(['make test N=${{ needs.count.outputs.n }}']) };
  expect(examined(ci(jobs)).leftOut).toEqual([
    expect.stringMatching(/acme\/linter.*only commands/),
    expect.stringMatching(/make test.*needs `needs.count/),
  ]);
});

test('a called workflow is read with its inputs', () => {
  const called = {
    on: { workflow_call: { inputs: { target: { default: 'all' } } } },
    jobs: { run: job(['make test-${{ inputs.target }}']) },
  };
  const caller = ci({
    a: { uses: './.github/workflows/shared.yml' },
    b: { uses: './.github/workflows/shared.yml', with: { target: 'b' } },
  });
  expect(examined({ ...caller, '.github/workflows/shared.yml': stringify(called) }).gate).toBe(
    'make test-all\nmake test-b',
  );
});

test.each([
  ['pull_request', 'make test'],
  ['push', 'make test'],
  [{ push: { branches: ['main'] } }, undefined],
  [{ push: { tags: ['v*'] } }, undefined],
  [{ pull_request: { types: ['closed'] } }, undefined],
])('a workflow on %j gives the gate %j', (on, gate) => {
  expect(examined(ci({ test: job(['make test']) }, on)).gate).toBe(gate);
});

test("where the CI runs no tests, the project's files add them", () => {
  const files = {
    ...ci({ lint: job(['go vet ./...']), test: { uses: 'acme/ci/.github/workflows/go.yml@v1' } }),
    'go.mod': '',
  };
  expect(examined(files)).toMatchObject({ setup: 'go mod download', gate: 'go vet ./...\ngo test ./...' });
});

test('a tool that needs the packages gets them before its step, and a download stays whole', () => {
  const download = 'curl -O https://example.invalid/tool\nsudo mv tool /usr/local/bin';
  const { steps, setup } = examined(
    ci({ test: job([download, 'npm ci', 'npx playwright install --with-deps', 'npm test']) }),
  );
  expect([steps.map(({ run }) => run), setup]).toEqual([
    [download, 'npm ci', 'npx playwright install --with-deps'],
    'npm ci',
  ]);
});

test.each([
  ['sh red-test && echo fine', 1],
  ['sh red-test && echo fine || false', 1],
  ['(sh red-test) && echo fine', 1],
  ['for each in a b; do\n  sh red-test\ndone', 1],
  ['cat > made <<END\n  text\nEND\nsh green-test\ntest "$(cat made)" = "  text"', 0],
  ['if true; then sh green-test; exit 0; fi', 0],
  ['cd sub\nexport ONLY=here\nsh ../green-test', 0],
  ['sh "${{ github.workspace }}/green-test"', 0],
])('the step %j ends the gate with %i, and leaves the next step as it was', (script, status) => {
  const files = { 'red-test': 'exit 1', 'green-test': '', 'last-test': '[ -z "$ONLY" ] && echo last', 'sub/file': '' };
  const { gate, dir } = examined({ ...files, ...ci({ test: job([script, 'sh last-test']) }) });
  const result = spawnSync('bash', ['-eo', 'pipefail', '-c', gate], { cwd: dir, encoding: 'utf8' });
  expect([result.status, result.stdout]).toEqual([status, status === 0 ? 'last\n' : '']);
});
