import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { agent, gate, projectWith, RUN } from '../support/pattern.js';
import { install } from './support/tools.js';

const BUILD = { main: [gate('baseline'), agent('work'), gate('check')] };
const sh = (project, script) =>
  execFileSync('bash', ['-ec', script], { cwd: project.dir, env: project.env, encoding: 'utf8', stdio: 'pipe' });

test('with an editable Python install, the gate imports the worktree, and packages from the environment', async () => {
  const files = { 'src/app.py': 'import dependency\n', '.gitignore': '.venv/\n__pycache__/\n' };
  const project = projectWith(BUILD, { work: 'git mv src/app.py src/renamed.py' }, { files });
  sh(
    project,
    'python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; touch dependency.py; echo "$OLDPWD/src" > app.pth',
  );
  project.env.PATH = `${join(project.dir, '.venv/bin')}:${project.env.PATH}`;

  expect((await project.run(1, ...RUN, '--gate', 'python -c "import app"')).stop).toMatchObject({ step: 'check' });
});

test('in the sandbox, git-crypt and ordinary installs work in setup, and nothing reaches the home folder', async () => {
  const work =
    'grep -q first private/a; echo second > private/b; git stash -qu && git stash pop -q; echo evil > ~/.zshrc; ! echo evil > ~/.local/bin/git';
  const project = projectWith(
    BUILD,
    { work },
    { files: { '.gitattributes': 'private/** filter=git-crypt diff=git-crypt\n' } },
  );
  install(project, 'bwrap');
  sh(
    project,
    'git-crypt init; git-crypt export-key ~/key; mkdir -p private ~/.local/bin; echo first > private/a; git add -A; git commit -qm Secret; git-crypt lock',
  );
  project.env.PATH = `${project.home}/.local/bin:${project.env.PATH}`;

  const setup =
    'git-crypt unlock ~/key; git config core.hooksPath .husky; printf "#!/bin/sh\\n" > ~/.local/bin/tool; chmod +x ~/.local/bin/tool';
  const { proof } = await project.run(
    0,
    ...RUN,
    '--sandbox',
    'required',
    '--setup',
    setup,
    '--gate',
    'tool && grep -q first private/a',
  );
  expect([proof.clean, sh(project, 'git cat-file blob main:private/b')]).toEqual([
    'green',
    expect.stringMatching(/^\0GITCRYPT/),
  ]);
  expect(sh(project, 'git-crypt unlock ~/key; cat private/b; ls -A ~/.local/bin; ls -A ~ | grep zshrc || true')).toBe(
    'second\n',
  );
});

test('a failure that the sandbox causes says so, and gates can be given the container engine', async () => {
  const project = projectWith(
    { main: [agent('work'), gate('check')] },
    { work: '[ ! -s ~/../log/docker.sock ] || touch reached' },
  );
  install(project, 'bwrap');
  project.write({ 'docker.sock': 'engine' }, project.log);
  project.env.DOCKER_HOST = `unix://${project.log}/docker.sock`;
  const args = [
    ...RUN,
    '--sandbox',
    'required',
    '--gate',
    'test ! -e reached && grep engine ~/../log/docker.sock || { echo no docker.sock; exit 1; }',
  ];

  expect((await project.run(2, ...args, '--setup', 'touch /usr/bin/tool')).stderr).toMatch(
    /sandbox is the likely cause.*earlier step/,
  );
  expect((await project.run(1, ...args)).stop.note).toContain('gate-containers');
  await project.run(0, 'resume', '--gate-containers');
});
