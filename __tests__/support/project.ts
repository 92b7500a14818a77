import { execFileSync, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from '@jest/globals';
import { agentScript } from './scripted-agent.js';

export const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
export const cliPath = join(packageRoot, 'dist/cli/index.js');

const gitPath = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
const projects = [];

afterAll(async () => {
  for (const project of projects.splice(0)) await project.close();
});

/** A scratch git repository with a home and a `PATH` of its own, in which the bundled CLI runs a scripted agent. */
export class Project {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'gantry-test-')));
  dir = join(this.root, 'repo');
  home = join(this.root, 'home');
  bin = join(this.root, 'bin');
  /** Where the scripted agent keeps its records. Its scripts know this as `$LOG`. */
  log = join(this.root, 'log');
  agentCommand = `bash ${join(this.root, 'agent.sh')}`;
  env = {
    PATH: `${this.bin}:/usr/bin:/bin`,
    HOME: this.home,
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  #closers = [];

  /** Commits `files`, if there are any, as the first commit on `main`. */
  constructor(files = undefined) {
    projects.push(this);
    for (const directory of [this.dir, this.home, this.bin, this.log]) mkdirSync(directory);
    symlinkSync(process.execPath, join(this.bin, 'node'));
    symlinkSync(gitPath, join(this.bin, 'git'));
    // Should the system's folders hold a real agent, these stand in its way.
    for (const name of ['claude', 'codex', 'opencode']) {
      if (existsSync(`/usr/bin/${name}`)) this.write({ [name]: '#!/bin/sh\nexit 127\n' }, this.bin);
    }
    // The action installs an agent that it lacks, and a real one may run only where the network is cut off.
    this.write({ npm: '#!/bin/sh\nexit 1\n' }, this.bin);
    this.write({ '.gitconfig': '[user]\nname = Tester\nemail = tester@example.invalid\n' }, this.home);
    this.git('init', '--quiet', '--initial-branch=main', '--template=');
    this.agent({});
    if (files) this.commit(files);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** A file that begins with `#!` is made executable. */
  write(files, base = this.dir) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(base, path)), { recursive: true });
      writeFileSync(join(base, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  commit(files, message = 'Prepare the project') {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }

  files(revision) {
    return this.git('ls-tree', '-r', '-z', '--name-only', revision).split('\0').filter(Boolean);
  }

  /** Sets what the agent does: see `agentScript`. */
  agent(behaviours) {
    writeFileSync(join(this.root, 'agent.sh'), agentScript(this.log, behaviours));
    return this;
  }

  /** The lines of a file in `$LOG`. */
  lines(name) {
    const path = join(this.log, name);
    return existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
  }

  /** Each session that the agent saw, as "step" or "step task". */
  sessions() {
    return this.lines('sessions').map((line) => line.trim());
  }

  count(step) {
    return this.sessions().filter((session) => session.split(' ')[0] === step).length;
  }

  prompt(step, nth = 1) {
    return readFileSync(join(this.log, `${step}.${nth}.prompt`), 'utf8');
  }

  /** The orchestration directory of a local run. */
  orchestration(run) {
    return join(this.dir, '.gantry', run.replace(/-[0-9a-f]{8}(-\d+)?$/, ''), 'runs', run);
  }

  ledger(run) {
    const lines = readFileSync(join(this.orchestration(run), 'ledger.jsonl'), 'utf8')
      .trimEnd()
      .split('\n');
    return lines.map((line) => JSON.parse(line));
  }

  /** `done` gives the exit code or signal, and the output. */
  spawn(command, args, { cwd = this.dir, env = {} } = {}) {
    const child = spawn(command, args, { cwd, env: { ...this.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    this.onClose(() => child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
    }
    const done = new Promise((resolve) => {
      child.on('close', (code, signal) => resolve({ code, signal, ...output, text: output.stdout + output.stderr }));
    });
    return { child, output, done };
  }

  /** Any command line, with nothing added. */
  cli(...args) {
    return this.spawn(process.execPath, [cliPath, ...args]).done;
  }

  /** Starts a run, or `resume`, with the scripted agent and `--json`. */
  start(args, options = {}) {
    return this.spawn(process.execPath, [cliPath, ...args, '--agent-command', this.agentCommand, '--json'], options);
  }

  /** Runs to the end, insists on the exit code, and gives the `--json` object with `stderr` beside its keys. */
  async run(expectedCode, ...args) {
    const { code, stdout, stderr } = await this.start(args).done;
    if (code !== expectedCode) throw new Error(`gantry exited with ${code}, not ${expectedCode}\n${stderr}\n${stdout}`);
    return { ...(code === 2 ? {} : JSON.parse(stdout)), stderr };
  }

  /** Waits until a script has created this file in `$LOG`. */
  async waitFor(name) {
    while (!existsSync(join(this.log, name))) await new Promise((resolve) => setTimeout(resolve, 20));
  }

  onClose(closer) {
    this.#closers.push(closer);
  }

  async close() {
    for (const closer of this.#closers.splice(0)) await closer();
    if (!process.env.GANTRY_KEEP_SCRATCH) rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
