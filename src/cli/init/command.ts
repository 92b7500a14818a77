import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { AGENT_NAMES } from '../../options/values.js';
import type { Context } from '../context.js';
import { DEFAULT_CHOICES, TRIGGER_KINDS } from './choices.js';
import type { InitOptions } from './init.js';

const MOST_PAIRS = 100;

const EXAMPLES = `
Examples:
  gantry init --action acme/gantry@main  a plan, labelled issues and a nightly goal
  gantry init issues --gate "make test"  only labelled issues
  gantry init --gates inline             one step, with each gate as a log group
  gantry init --matrix                   one runner for each task
  gantry init selftest                   try GitHub's side, with no key`;

export function mountInit(program: Command, context: Context): void {
  program
    .command('init')
    .summary('write a GitHub workflow for this project')
    .description('Works out how the project is installed and checked, and writes a workflow to .github/workflows.')
    .addArgument(
      new Argument('[workflows...]', 'what starts a run (default: the first three)').choices([
        ...TRIGGER_KINDS,
        'selftest',
      ]),
    )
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
    .action(async (named: string[], options: InitOptions) => (await import('./init.js')).init(named, options, context));
}

function parseAction(text: string): string {
  if (/^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(text)) return text;
  throw new InvalidArgumentError('Write it as owner/repo@ref, such as acme/gantry@main.');
}

function parsePairs(text: string): number {
  const pairs = Number(text);
  if (Number.isInteger(pairs) && pairs >= 1 && pairs <= MOST_PAIRS) return pairs;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_PAIRS}.`);
}
