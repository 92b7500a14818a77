import { type Command, Option } from 'commander';
import { flagHelp, flagSyntax } from '../../options/help.js';
import { parseOptions } from '../../options/parse.js';
import type { Settings } from '../../options/settings.js';
import { isList, OPTION_ROWS, type OptionRow } from '../../options/table.js';
import { Refusal } from '../../pattern/refusal.js';

/** What a command that advances a run was told about it. */
export interface RunOptions {
  readonly settings: Partial<Settings>;
  readonly json: boolean;
  readonly verbose: boolean;
}

/** With `hidden`, a command takes the options without repeating them in its help. */
export function addRunOptions(command: Command, { hidden = false } = {}): Command {
  const options = [
    ...OPTION_ROWS.flatMap(([, row]) => (row.flag ? flagFor(row) : [])),
    new Option('--json', 'print the result as one JSON object').helpGroup('Output:'),
    new Option('--verbose', 'print all that agents and gates say, in place of the live tree').helpGroup('Output:'),
  ];
  for (const option of options) command.addOption(option.hideHelp(hidden));
  return hidden ? command.addHelpText('after', '\nIt also takes the run options that gantry --help lists.') : command;
}

export function readRunOptions(command: Command): RunOptions {
  const given = command.options
    .filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli')
    .map((option): [string, unknown] => [
      option.name(),
      option.negate || command.getOptionValue(option.attributeName()),
    ]);

  // An empty value is most often a shell variable that was never set.
  const [empty] = given.find(([name, value]) => value === '' && name !== 'note') ?? [];
  if (empty) throw new Refusal(`--${empty} was given an empty value. Give it one, or leave it out.`);

  const settings = parseOptions(Object.fromEntries(given), (key) => `--${key}`);
  if (settings.agent && settings.agentCommand) throw new Refusal('Give either --agent or --agent-command, not both.');

  const { json = false, verbose = false } = command.opts<{ json?: boolean; verbose?: boolean }>();
  return { settings, json, verbose };
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function flagFor(row: OptionRow): Option {
  const option = new Option(flagSyntax(row), flagHelp(row).replaceAll('`', '')).helpGroup(`${row.group}:`);
  return isList(row) ? option.argParser(collect) : option;
}
