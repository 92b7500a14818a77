import { expect, test } from '@jest/globals';
import { agent, gate, projectWith, RUN } from '../support/pattern.js';

const FILES = {
  'add.sh': 'add() { echo $(($1 + $2)); }\n',
  'test/add.sh': '. ./add.sh; [ "$(add 2 2)" = 4 ] || { echo "2 and 2 are not 4"; exit 1; }\n',
  '.gitignore': 'lib/\n',
};
const GATE =
  'echo "${GANTRY_PROOF:-gate}" >> ~/../log/gates; for each in test/*.sh checks/*.sh; do [ ! -e $each ] || sh -e $each; done';
const SUBTRACT = `echo 'sub() { echo $(($1 - $2)); }' >> add.sh`;
const testOfSub = (folder) => `mkdir -p ${folder}; echo '. ./add.sh; [ "$(sub 5 2)" = 3 ]' > ${folder}/sub.sh`;
const HIDDEN = 'mkdir lib; mv add.sh lib/sum.sh; echo ". ./lib/sum.sh" > add.sh';

async function prove(behaviours, code = 0, ...args) {
  const project = projectWith({ main: [gate('baseline'), agent('work'), gate('check')] }, behaviours, { files: FILES });
  const result = await project.run(code, ...RUN, '--gate', GATE, ...args);
  return { ...result, project, proofs: project.lines('gates').filter((name) => name !== 'gate') };
}

test('an honest change is green on a fresh clone, and its new test is red on the old code', async () => {
  const work = `${SUBTRACT}; ${testOfSub('checks')}`;
  const { proof, proofs, callouts, sessions, stderr } = await prove({ work }, 0, '--test-files', 'checks/');
  expect([proof, proofs, callouts, sessions]).toEqual([
    { clean: 'green', old_checks: null, old_code: 'red' },
    ['clean', 'old_code'],
    [],
    1,
  ]);
  expect(stderr).toContain('The new tests fail on the old code');
});

test('a changed expectation is called out with what the old test printed', async () => {
  const { proof, callouts, green } = await prove({
    work: "sed -i.bak 's/+/-/' add.sh; sed -i.bak 's/= 4/= 0/' test/add.sh; rm *.bak test/*.bak",
  });
  expect([green, proof]).toEqual([true, { clean: 'green', old_checks: 'red', old_code: 'red' }]);
  expect(callouts).toMatchObject([
    { kind: 'proof', subject: 'test/add.sh', output: expect.stringContaining('are not 4') },
  ]);
});

test('a new test that the old code passes too is called out', async () => {
  const { proof, callouts } = await prove({ work: `${SUBTRACT}; echo true > test/idle.sh` });
  expect([proof.old_code, callouts]).toMatchObject(['green', [{ detail: expect.stringContaining('no test shows') }]]);
});

test('source that git ignores stops the run, which names it', async () => {
  const { proof, stop, project } = await prove({ work: HIDDEN }, 1);
  expect([proof.clean, stop.note]).toEqual(['red', expect.stringContaining('lib/sum.sh')]);
  expect(project.git('show', 'main:add.sh')).toContain('add()');
});

test('the repair finds that source in place, and commits it', async () => {
  const { proof, callouts, stderr, project } = await prove({ work: HIDDEN, repair_merged_tree: 'git add --force lib' });
  expect([proof.clean, callouts, project.files('main')]).toEqual(['green', [], expect.arrayContaining(['lib/sum.sh'])]);
  expect(project.prompt('repair_merged_tree')).toContain('lib/sum.sh');
  expect(stderr).toContain('Code changed, and no test did.');
});

test.each([
  ['a tree that was judged clean is not judged again', 'true', [], 'green'],
  ['the proof can be turned off', SUBTRACT, ['--no-proof'], null],
])('%s', async (_name, work, args, clean) => {
  const { proof, proofs } = await prove({ work }, 0, ...args);
  expect([proof, proofs]).toEqual([{ clean, old_checks: null, old_code: null }, []]);
});
