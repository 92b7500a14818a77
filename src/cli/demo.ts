import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { createRepository } from '../git/create.js';
import { Refusal } from '../pattern/refusal.js';
import { quoteWord } from '../pattern/shell.js';
import { columns, indented, wrapped } from '../report/terminal/style.js';
import type { Context } from './context.js';
import { runRequest } from './run/start.js';
import { Screen } from './screen.js';

const INTRODUCTION =
  'This is the real engine, with real git and real tests, on a small project made for the purpose. Only the agent ' +
  'is a script, so no key and no network are needed. Its first try has a bug, for the tests to catch.';

/** Seconds that each scripted session lasts, where someone is watching. */
const PACE = '0.3';

const SCREEN_VARIABLES = ['TERM', 'NO_COLOR', 'FORCE_COLOR', 'GITHUB_ACTIONS'];

export function mountDemo(program: Command, context: Context): void {
  program
    .command('demo')
    .summary('watch a run on a scratch project; needs no key')
    .description(INTRODUCTION)
    .argument('[folder]', 'where to make the project (default: a new temporary folder)')
    .option('--json', 'print the result as one JSON object')
    .action((folder: string | undefined, { json = false }: { json?: boolean }) => demo(context, folder, { json }));
}

async function demo(context: Context, folder: string | undefined, { json }: { json: boolean }): Promise<void> {
  const screen = new Screen(context, 'stderr');
  const project = folder === undefined ? temporaryFolder('gantry-demo-') : emptyFolder(context, folder);
  const home = temporaryFolder('gantry-demo-home-');
  // A home of its own keeps the user's git settings and edited patterns out of the demo, and the demo out of them.
  const env = {
    HOME: home,
    PATH: [dirname(process.execPath), context.env.PATH].join(delimiter),
    GIT_CONFIG_NOSYSTEM: '1',
    GANTRY_DEMO_PACE: screen.isTerminal ? PACE : '0',
    ...Object.fromEntries(SCREEN_VARIABLES.map((name) => [name, context.env[name]])),
  };
  const inProject = { ...context, cwd: project, env };

  try {
    await createProject(inProject);
    screen.print([...wrapped(INTRODUCTION, screen.style.width), '']);

    const agentCommand = `bash ${quoteWord(join(context.packageRoot, 'demo', 'scripted-agent.sh'))}`;

    const settings = { agentCommand, gate: 'node --test --test-reporter=spec' };
    await runRequest(inProject, { plan: 'plan.md' }, { settings, json, verbose: false, restart: false });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }

  const tour = [
    ['git log --stat', '# a commit for each session'],
    ['gantry log', '# every step, the red gate too'],
    ['gantry log troubleshoot', '# what the repair was told'],
  ];
  screen.print(['', 'Have a look around:', ...indented([`cd ${quoteWord(project)}`, ...columns(tour)])]);
}

async function createProject({ packageRoot, cwd, env }: Context): Promise<void> {
  cpSync(join(packageRoot, 'demo', 'project'), cwd, { recursive: true });
  await createRepository(cwd, env, {
    name: 'Gantry demo',
    email: 'demo@example.invalid',
    message: 'Start a bill splitter',
  });
}

function temporaryFolder(prefix: string): string {
  return realpathSync(mkdtempSync(join(tmpdir(), prefix)));
}

function emptyFolder({ cwd }: Context, folder: string): string {
  const path = resolve(cwd, folder);
  if (existsSync(path) && (!statSync(path).isDirectory() || readdirSync(path).length > 0)) {
    throw new Refusal(`${folder} is in use. Name a new or empty folder, or none.`);
  }
  mkdirSync(path, { recursive: true });
  return realpathSync(path);
}
