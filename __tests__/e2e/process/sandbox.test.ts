import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { launcher } from '../../../src/process/launch.js';
import { Redactor } from '../../../src/process/redactor.js';
import { openSandbox } from '../../../src/process/sandbox.js';
import { Project } from '../../support/project.js';
import { install } from '../support/tools.js';

/** A home folder laid out like a hosted runner's, where the workspace, the actions and the runner's files all lie. */
function runner() {
  const project = new Project();
  install(project, 'bwrap');
  const inHome = (path) => join(project.home, path);
  project.write(
    {
      'work/app/app/.git/config': '',
      'work/app/app/node_modules/.bin/jest': '',
      'work/_actions/other/index.js': '',
      'work/_temp/_runner_file_commands/set_env_1': 'private',
      'work/_temp/git-credentials-1.config': 'private',
      'work/_temp/run/ledger.jsonl': '',
      'work/_temp/run/outputs/.keep': '',
      'work/_temp/run/private/key': 'private',
      'tools/node/bin/node': '',
      '.npmrc': '',
      '.config/git/config': '',
    },
    project.home,
  );
  const workspace = inHome('work/app/app');
  Object.assign(project.env, {
    GITHUB_ACTIONS: 'true',
    GITHUB_ENV: inHome('work/_temp/_runner_file_commands/set_env_1'),
    RUNNER_TEMP: inHome('work/_temp'),
    RUNNER_TOOL_CACHE: inHome('tools'),
    RUNNER_WORKSPACE: inHome('work/app'),
    UV_CACHE_DIR: inHome('work/_temp/uv-cache'),
    PATH: [inHome('.local/bin'), join(workspace, 'node_modules/.bin'), project.env.PATH].join(':'),
  });
  const access = {
    writable: [workspace, inHome('work/_temp/run/outputs'), inHome('not/there')],
    readOnly: [join(workspace, '.git')],
    hidden: [inHome('work/_temp/run/private')],
  };

  async function run(script, { signal = new AbortController().signal, mode = 'required' } = {}) {
    const sandbox = (await openSandbox(mode, project.env))?.allowing({ privateFiles: join(project.root, 'private') });
    const launch = launcher({ redactor: new Redactor([]), sandbox, access, registry: inHome('children') });
    const lines = [];
    const ending = await launch({
      command: 'bash',
      args: ['-c', script],
      cwd: workspace,
      env: { ...project.env, LOG: project.log },
      signal,
      onLine: (line) => lines.push(line),
    });
    return { ...ending, text: lines.join('\n') };
  }
  return { project, run };
}

describe('a child in the sandbox', () => {
  test.each([
    'file.txt',
    'node_modules/.bin/new',
    '~/work/_temp/run/outputs/verdict',
    '~/work/_temp/uv-cache/wheel',
    '~/.cache/entry',
    '$LOG/in-the-temporary-folder',
  ])('can write %s', async (path) => {
    expect(await runner().run(`echo x > ${path}`)).toEqual({ kind: 'exited', code: 0, text: '' });
  });

  test.each([
    '.git/config',
    '~/work/_temp/run/ledger.jsonl',
    '~/work/_temp/_runner_file_commands/set_env_2',
    '~/work/_actions/other/index.js',
    '~/tools/node/bin/node',
    '~/.local/bin/git',
    '~/.gitconfig',
    '~/.npmrc',
    '~/.config/git/config',
  ])('cannot write %s', async (path) => {
    expect((await runner().run(`echo x >> ${path}`)).text).toContain('Read-only file system');
  });

  test.each(['.zshrc', '.config/systemd/user/job.service'])(
    'sees a ~/%s that it makes, which nothing outside does',
    async (path) => {
      const { project, run } = runner();
      await run(`mkdir -p "$(dirname ~/${path})"; echo x > ~/${path}`);

      expect([(await run(`cat ~/${path}`)).text, existsSync(join(project.home, path))]).toEqual(['x', false]);
    },
  );

  test('cannot write elsewhere on the machine', async () => {
    const { project, run } = runner();
    const elsewhere = mkdtempSync('/var/tmp/gantry-test-');
    project.onClose(() => rmSync(elsewhere, { recursive: true }));

    expect((await run(`touch ${elsewhere}/file`)).text).toContain('Read-only file system');
  });

  test.each(['~/.local', '~/.config', '~/work'])('cannot move %s aside to put another in its place', async (path) => {
    expect((await runner().run(`mv ${path} ${path}.old`)).text).toContain('busy');
  });

  test("sees neither the runner's files, checkout's credentials nor what is hidden", async () => {
    const script = 'grep -rl private ~/work 2>/dev/null; ls -A ~/children';
    const { run } = runner();

    expect((await run(script, { mode: 'off' })).text).toMatch(/set_env_1/);
    expect((await run(script)).text).toBe('');
  });

  test('sees only its own processes, and can gain no privileges', async () => {
    const { text } = await runner().run('cat /proc/[0-9]*/comm; grep -E "NoNewPrivs|CapPrm" /proc/self/status');

    expect(text).toMatch(/^bwrap\nbash\nCapPrm:\s+0+b?\nNoNewPrivs:\s+1$/);
  });

  test("reaches an ordinary socket, but not a container engine's", async () => {
    const { project, run } = runner();
    const socket = join(project.log, 'engine.sock');
    const server = createServer((client) => client.end()).listen(socket);
    project.onClose(() => server.close());
    await once(server, 'listening');
    const connect = `node -e 'net.connect("${socket}").on("error", () => process.exit(7))'`;

    expect((await run(connect)).code).toBe(0);
    project.env.DOCKER_HOST = `unix://${socket}`;
    expect((await run(connect)).code).toBe(7);
  });

  test('leaves nothing behind, even with setsid and an empty environment', async () => {
    const { project, run } = runner();

    await run(`setsid env -i flock "$LOG/lock" sh -c "touch $LOG/held; sleep 60" &
      until [ -e "$LOG/held" ]; do sleep 0.01; done`);

    expect((await project.spawn('flock', ['--wait', '30', join(project.log, 'lock'), 'true']).done).code).toBe(0);
  });

  test('gets its moment to tidy up when it is interrupted', async () => {
    const { project, run } = runner();
    const controller = new AbortController();
    const script = `trap 'sleep 0.05; echo tidy > "$LOG/tidy"; exit' TERM; touch "$LOG/ready"; sleep 600 & wait`;

    const ending = run(script, { signal: controller.signal });
    await project.waitFor('ready');
    controller.abort();

    expect(await ending).toMatchObject({ kind: 'interrupted' });
    expect(readFileSync(join(project.log, 'tidy'), 'utf8')).toBe('tidy\n');
  });
});

test("opening it adds nothing to a person's own home folder", async () => {
  const project = new Project();
  install(project, 'bwrap');

  expect(await openSandbox('auto', project.env)).toBeDefined();
  expect(existsSync(join(project.home, '.npmrc'))).toBe(false);
});
