import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { checkAgent } from '../../agent/check.js';
import { openAgentSandbox } from '../../agent/environment.js';
import { CONFIG_FILE, readConfig } from '../../catalog/config.js';
import { DEFAULT_SETTINGS, type Settings } from '../../options/settings.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Environment } from '../../process/child.js';
import { quoted } from '../../report/terminal/lines.js';
import { indented, printable, type Style } from '../../report/terminal/style.js';
import { layerSettings } from '../../run/lifecycle/options.js';
import { openLocalStorage } from '../../run/store/storage.js';
import { counted, shortCommit } from '../../text/format.js';
import { openCatalog } from '../catalog.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { containerWarning } from '../init/containers.js';
import { addRunOptions, readRunOptions, type RunOptions } from '../run/options.js';
import { agentsInUse, startingPoint } from '../run/preflight.js';
import { pausingOnSignals } from '../run/signals.js';
import { Screen } from '../screen.js';
import { type Finding, trySetupAndGate } from './trial.js';
import type { WorkflowSettings } from './workflow.js';

const SUBJECT_COLUMNS = 9;

export function mountDoctor(program: Command, context: Context): void {
  const command = program
    .command('doctor')
    .summary('check that a run could start here')
    .description(
      'Looks at git, the agent and its key, then runs the setup and the gate on your last commit, in a scratch ' +
        'worktree. Without --gate it takes them from the workflow or the configuration. It spends no session. Exits with 1 if something would keep a run from starting.',
    )
    .addHelpText('after', examples({ 'gantry doctor --setup "npm ci" --gate "npm test"': '' }));
  addRunOptions(command, { hidden: true }).action(() => doctor(context, readRunOptions(command)));
}

async function doctor(context: Context, options: RunOptions): Promise<void> {
  const screen = new Screen(context, 'stdout');
  const findings: Finding[] = [];
  await pausingOnSignals(async (signal) => {
    for await (const finding of examine(context, options.settings, signal)) {
      findings.push(finding);
      if (!options.json) screen.print(findingLines(finding, screen.style));
    }
  });

  const problems = findings.filter(({ status }) => status === 'problem').length;
  if (options.json) screen.printJson({ ok: problems === 0, findings });
  else screen.print(['', problems === 0 ? 'A run could start here.' : `${counted(problems, 'problem')} to fix first.`]);
  if (problems > 0) context.setExitCode(1);
}

async function* examine(context: Context, flags: Partial<Settings>, signal: AbortSignal): AsyncGenerator<Finding> {
  const { cwd, env } = context;
  const storage = yield* attempt('git', () => openLocalStorage(cwd, env));
  const start = storage && (yield* attempt('git', () => startingPoint(storage.repository)));
  if (start)
    yield ok('git', `a run would start from ${start.home ?? 'a detached HEAD'}, at ${shortCommit(start.base)}`);

  const root = storage?.repository.root ?? cwd;
  const config = yield* attempt('config', () => readConfig(root));
  if (config && existsSync(join(root, CONFIG_FILE))) yield ok('config', CONFIG_FILE);
  const workflow = flags.gate === undefined ? yield* examineWorkflow(root) : undefined;
  // The workflow's sandbox is for GitHub's runners, and this machine may have none.
  const { sandbox, ...commands } = workflow?.settings ?? {};
  const settings = layerSettings(DEFAULT_SETTINGS, config ?? {}, commands, flags);

  const catalog = openCatalog(context, { repositoryRoot: root });
  const loaded = yield* attempt('pattern', () => catalog.bundle(catalog.defaultPattern(), cwd));
  if (loaded) yield ok('pattern', `${loaded.name} loads, with its prompts`);

  yield* examineAgents(settings, env);
  const confined = yield* attempt('sandbox', async () => ({ sandbox: await openAgentSandbox(settings.sandbox, env) }));
  if (confined?.sandbox) yield ok('sandbox', 'bubblewrap');
  else if (confined) yield { status: 'note', subject: 'sandbox', text: 'none: agents and gates have all your rights' };

  const asked = { ...settings, sandbox: flags.sandbox ?? sandbox ?? config?.sandbox };
  const warning = storage && (await containerWarning(root, env, asked));
  if (warning) yield { status: 'note', subject: 'docker', text: warning };

  if (storage && start && confined) {
    const conditions = { ...confined, base: start.base, settings, env: { ...env, ...workflow?.env }, signal };
    yield* trySetupAndGate(storage, conditions);
  }
}

async function* examineWorkflow(root: string): AsyncGenerator<Finding, WorkflowSettings | undefined> {
  const { findWorkflow } = await import('./workflow.js');
  const { found, unreadable = [] } = (yield* attempt('workflow', () => findWorkflow(root))) ?? {};
  for (const text of unreadable) yield { status: 'note', subject: 'workflow', text };
  if (!found) return undefined;

  const { path, settings, services } = found;
  const lines = [
    path,
    (settings.setup ?? settings.gate) &&
      `Its commands are tried below. A run on this machine takes its own, from the flags or ${CONFIG_FILE}.`,
    services.length > 0 && `Its services are not started here: ${services.join(', ')}. The gate may need them.`,
  ];
  yield ok('workflow', lines.filter(Boolean).join('\n'));
  return found;
}

async function* examineAgents(settings: Settings, env: Environment): AsyncGenerator<Finding> {
  if (settings.agentCommand) yield { status: 'note', subject: 'agent', text: `${settings.agentCommand} (not tried)` };

  for (const name of (yield* attempt('agent', () => agentsInUse(settings, env))) ?? []) {
    const { version, credential, problem } = await checkAgent(name, env);
    const key = credential === 'login' ? 'logged in' : `with ${credential}`;
    yield problem
      ? { status: 'problem', subject: 'agent', text: problem }
      : ok('agent', `${name} ${version}, ${key} (not tried with the provider)`);
  }
}

/** What would refuse a run is a finding here, so that one look shows all that is wrong. */
async function* attempt<Value>(
  subject: string,
  work: () => Value | Promise<Value>,
): AsyncGenerator<Finding, Value | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    yield { status: 'problem', subject, text: error.message };
    return undefined;
  }
}

function ok(subject: string, text: string): Finding {
  return { status: 'ok', subject, text };
}

function findingLines({ status, subject, text, output }: Finding, style: Style): string[] {
  const { paint } = style;
  const mark = { ok: paint.green('✓'), note: paint.dim('–'), problem: paint.red('✗') }[status];
  const [first = '', ...rest] = printable(text).split('\n');
  const margin = ' '.repeat(SUBJECT_COLUMNS + 2);
  return [
    `${mark} ${subject.padEnd(SUBJECT_COLUMNS)}${first}`,
    ...indented(rest, margin),
    ...indented(output ? quoted(output, style) : [], margin.slice(2)),
  ];
}
