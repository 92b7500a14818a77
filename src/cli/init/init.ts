import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { readConfig } from '../../catalog/config.js';
import { checkoutRoot } from '../../git/user-checkout.js';
import { AGENT_NAMES } from '../../options/values.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { adviceLines } from './advice.js';
import { type Choices, DEFAULT_CHOICES } from './choices.js';
import { survey } from './survey.js';
import { type WorkflowKind, WORKFLOWS } from './workflows.js';

type Options = Partial<Choices> & { readonly matrix?: boolean; readonly force?: boolean };

const DIRECTORY = '.github/workflows';
const USUAL_KINDS: readonly WorkflowKind[] = ['plan', 'issues', 'goal'];
const MOST_PAIRS = 100;

const EXAMPLES = `
Examples:
  gantry init --action acme/gantry@v1    a plan, labelled issues and a nightly goal
  gantry init issues --gate "make test"  only labelled issues
  gantry init --gates inline             one step, with each gate as a log group
  gantry init --matrix                   one runner for each task`;

export function mountInit(program: Command, context: Context): void {
  program
    .command('init')
    .summary('write GitHub workflows for this project')
    .description(`Works out how the project is installed and tested, and writes workflows to ${DIRECTORY}.`)
    .addArgument(new Argument('[workflows...]', 'which to write; by default all three').choices(USUAL_KINDS))
    .option('--action <owner/repo@ref>', `where the action is (default: ${DEFAULT_CHOICES.action})`, parseAction)
    .addOption(new Option('--agent <name>', 'whose key the workflows pass (default: claude)').choices(AGENT_NAMES))
    .option('--setup <command>', 'installs what the project needs')
    .option('--gate <command>', 'judges the work')
    .option('--goal <path>', `the nightly goal, from the repository's root (default: ${DEFAULT_CHOICES.goal})`)
    .addOption(new Option('--gates <form>', 'how gates run (default: steps)').choices(['steps', 'inline']))
    .option('--pairs <count>', `how many gates one job has steps for (default: ${DEFAULT_CHOICES.pairs})`, parsePairs)
    .option('--matrix', 'write the workflow that gives each task a runner of its own')
    .option('--enterprise-server', 'for GitHub Enterprise Server: self-hosted runners, no YAML anchors')
    .option('--force', 'overwrite workflows that are there')
    .addHelpText('after', EXAMPLES)
    .action((kinds: WorkflowKind[], options: Options) => init(kinds, options, context));
}

async function init(named: WorkflowKind[], { matrix, force, ...given }: Options, context: Context): Promise<void> {
  const root = await repositoryRoot(context);
  const configured = readConfig(root);
  const { evidence, setup, gate, ...tools } = survey(root) ?? {};
  const choices: Choices = {
    ...DEFAULT_CHOICES,
    ...tools,
    agent: configured.agent ?? DEFAULT_CHOICES.agent,
    // The action reads the configuration too, and an input would hide it.
    setup: configured.setup === undefined ? setup : undefined,
    gate: configured.gate === undefined ? gate : undefined,
    ...given,
  };

  const kinds = matrix ? [...named, 'matrix' as const] : named.length > 0 ? named : USUAL_KINDS;
  const files = [...new Set(kinds)].map((kind) => {
    const path = `${DIRECTORY}/${WORKFLOWS[kind].file}`;
    const [text, existing] = [WORKFLOWS[kind].write(choices), read(join(root, path))];
    return { kind, path, text, changed: text !== existing, exists: existing !== undefined };
  });

  const inTheWay = files.filter(({ changed, exists }) => changed && exists).map(({ path }) => path);
  if (inTheWay.length > 0 && !force) {
    throw new Refusal(`This would overwrite ${inTheWay.join(', ')}, so nothing was written. To go ahead, add --force.`);
  }
  mkdirSync(join(root, DIRECTORY), { recursive: true });
  for (const { path, text, changed } of files) if (changed) writeFileSync(join(root, path), text);

  const screen = new Screen(context, 'stdout');
  const goalExists = existsSync(join(root, choices.goal));
  screen.print(adviceLines({ choices, configured, evidence, files, goalExists }, screen.style));
}

async function repositoryRoot({ cwd, env }: Context): Promise<string> {
  const root = await checkoutRoot(cwd, env);
  if (root === undefined)
    throw new Refusal(`${cwd} is not in a git repository. Run this in the project that is to get the workflows.`);
  return root;
}

function read(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : undefined;
}

function parseAction(text: string): string {
  if (/^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(text)) return text;
  throw new InvalidArgumentError('Write it as owner/repo@ref, such as acme/gantry@v1.');
}

function parsePairs(text: string): number {
  const pairs = Number(text);
  if (Number.isInteger(pairs) && pairs >= 1 && pairs <= MOST_PAIRS) return pairs;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_PAIRS}.`);
}
