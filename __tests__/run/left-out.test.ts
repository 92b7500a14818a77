import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, projectWith, RUN } from '../support/pattern.js';

const SECRET = 'dummy-0123456789abcdef';

test('all that a session wrote and no commit has is kept as a copy that the report names', async () => {
  const work = `echo stashed >> plan.md; git stash -q
    mkdir -p web/src web/.deps/a web/.deps/b lib
    for n in $(seq 25); do echo $n > web/src/$n.js; done
    for n in $(seq 600); do echo $n > web/.deps/a/$n; echo $n > web/.deps/b/$n; done
    echo "token = $API_TOKEN" > auth.test.js
    truncate -s 101M large.bin
    echo ignored > lib/sum.js; touch debug.log`;
  const project = projectWith({ main: [agent('work')] }, { work }, { files: { '.gitignore': 'lib/\n*.log\n' } });
  project.env.API_TOKEN = SECRET;
  const { run, callouts } = await project.run(0, ...RUN);

  const copies = Object.fromEntries(
    callouts.map(({ subject, detail }) => [subject, join(project.orchestration(run), /_local\S+/.exec(detail)[0])]),
  );
  const read = (subject, inner = '') => readFileSync(join(copies[subject], inner), 'utf8');
  expect(Object.keys(copies).sort()).toEqual(['.git', 'auth.test.js', 'large.bin', 'lib/sum.js', 'web/.deps/']);
  expect([read('auth.test.js'), read('lib/sum.js'), read('web/.deps/', 'b/600')]).toEqual([
    `token = ${SECRET}\n`,
    'ignored\n',
    '600\n',
  ]);
  expect(read('.git')).toContain('+stashed');
  expect(project.files('main').filter((path) => path.startsWith('web/'))).toHaveLength(25);
});

test("a large protected file comes back whole, and a read-only session's changes are kept", async () => {
  const steps = [agent('look', { read_only: true }), agent('work')];
  const behaviours = { look: 'echo idea > notes.txt', work: 'pwd > "$LOG/worktree"; echo x >> data.db' };
  const project = projectWith({ main: steps }, behaviours, { files: { '.gitignore': 'data.db\n' } });
  const { run, stop, warnings } = await project.run(
    1,
    ...RUN,
    '--protect',
    'data.db',
    '--protect',
    '*.tset.js',
    '--setup',
    'seq 300000 > data.db',
  );

  expect([stop.kind, warnings]).toEqual(['integrity', [expect.stringContaining('"*.tset.js" matches no file')]]);
  expect(readFileSync(join(project.lines('worktree')[0], 'data.db'), 'utf8')).toMatch(/^1\n[^]*\n300000\n$/);
  expect(readFileSync(join(project.orchestration(run), '_patches/0001-look.read-only.patch'), 'utf8')).toContain(
    '+idea',
  );
});
