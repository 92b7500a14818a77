import { type Command, Option } from 'commander';
import { asciiDiagram } from '../../pattern/diagram/ascii.js';
import { folded } from '../../pattern/diagram/fold.js';
import { mermaidDiagram } from '../../pattern/diagram/mermaid.js';
import { patternJsonSchema } from '../../pattern/schema/file.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { check } from './check.js';
import { add, type CopyOptions, fork } from './copy.js';
import { patternJson } from './describe.js';
import { indexFolder } from './index-folder.js';
import { list } from './list.js';
import { select } from './selection.js';
import { test, type TestOptions } from './test.js';
import { update, type UpdateOptions } from './update.js';

const SELECTOR = ['<name|file>', "a pattern's name, or the path of a .toml file"] as const;

/** As many as Mermaid can still lay out. A pull request shows fewer. */
const MOST_STEPS_DRAWN = 250;

export function addPatternCommands(program: Command, context: Context): void {
  const pattern = program
    .command('pattern')
    .summary('find, draw, check, test and fork patterns')
    .description('Work with patterns. None of these commands starts a session.');

  addReadingCommands(pattern, context);
  addJudgingCommands(pattern, context);
  addOwningCommands(pattern, context);
}

function addReadingCommands(pattern: Command, context: Context): void {
  pattern
    .command('list')
    .summary('list the patterns, and when to use each')
    .argument('[words...]', 'show only the patterns that mention all of these')
    .option('--json', 'print an array of objects')
    .addHelpText('after', examples('list', 'list review', 'list --json'))
    .action((words: string[], options: { json?: boolean }) => list(context, words, options));

  pattern
    .command('show')
    .summary('load a pattern and draw it')
    .argument(...SELECTOR)
    .addOption(new Option('--ascii', 'draw it as text (the default)').conflicts('mermaid'))
    .option('--mermaid', 'draw it as a Mermaid flowchart')
    .addOption(new Option('--json', 'print it as one object, with its includes').conflicts(['ascii', 'mermaid']))
    .option('--fold <patterns...>', "leave out these patterns' steps, where the file has them")
    .addHelpText('after', examples('show build', 'show ./mine.toml --mermaid'))
    .action(
      (selector: string, { mermaid, json, fold = [] }: { mermaid?: boolean; json?: boolean; fold?: string[] }) => {
        const selection = select(context, selector);
        const program = folded(selection.program, fold);
        if (json) return new Screen(context, 'stdout').printJson(patternJson({ ...selection, program }));
        new Screen(context, 'stdout').print([
          mermaid ? mermaidDiagram(program, MOST_STEPS_DRAWN) : asciiDiagram(program),
        ]);
      },
    );

  pattern
    .command('schema')
    .summary('print the JSON Schema of pattern files, for editors')
    .addHelpText('after', examples('schema > .gantry/pattern.schema.json'))
    .action(() => new Screen(context, 'stdout').printJson(patternJsonSchema()));
}

function addJudgingCommands(pattern: Command, context: Context): void {
  pattern
    .command('check')
    .summary('look for trouble on every path of a pattern')
    .description(
      'Follow every path, and report ungated work, loops with no brake, silence taken for approval, unreachable patterns and outputs that may be absent. Exits with 0 for no findings, 1 for findings, and 2 if the file does not load.',
    )
    .argument(...SELECTOR)
    .option('--json', 'print one object')
    .addHelpText('after', examples('check build', 'check .gantry/patterns/mine.toml --json'))
    .action((selector: string, options: { json?: boolean }) => check(context, selector, options));

  pattern
    .command('test')
    .summary("run a pattern's scenarios, with no agent and no git")
    .description(
      'Run the scenarios in the <name>.test.toml beside the pattern through the real engine, and list the branches that none took. Exits with 1 if a scenario fails.',
    )
    .argument(...SELECTOR)
    .option('--all-branches', 'fail unless every branch is taken')
    .option('--verbose', 'show the steps of passing scenarios too')
    .option('--json', 'print one object')
    .addHelpText('after', examples('test sprint --verbose', 'test ./mine.toml --all-branches'))
    .action((selector: string, options: TestOptions) => test(context, selector, options));
}

function addOwningCommands(pattern: Command, context: Context): void {
  pattern
    .command('fork')
    .summary('copy a pattern into .gantry/patterns/, to edit it')
    .argument('<name>', 'the pattern to copy')
    .option('--as <name>', 'give the copy its own name, so that it overrides nothing')
    // A fork overwrites nothing, so it needs no dry run. The flag is taken for the sake of habit.
    .addOption(new Option('--write').hideHelp())
    .addHelpText('after', examples('fork sprint', 'fork build --as careful-build'))
    .action((name: string, options: CopyOptions) => fork(context, name, options));

  pattern
    .command('add')
    .summary('take a pattern from a git repository or an index')
    .description('Show the files that a pattern brings and every command that it would run. With --write, take it.')
    .argument('<source>', 'a git URL or path (with #branch or #tag, if you like), or the address of an index.json')
    .argument('<name>', "the pattern's name there")
    .option('--as <name>', 'its name here')
    .option('--write', 'write the files')
    .addHelpText('after', examples('add ../team-patterns release', 'add ../team-patterns#v2 release --write'))
    .action((source: string, name: string, options: CopyOptions) => add(context, source, name, options));

  pattern
    .command('index')
    .summary("write a folder's index.json, for others to add patterns from")
    .argument('[folder]', 'a folder of patterns, or one with patterns/ and agent-prompts/ in it (default: .gantry)')
    .addOption(new Option('--write').hideHelp())
    .addHelpText('after', examples('index', 'index public/patterns'))
    .action((folder: string | undefined) => indexFolder(context, folder));

  pattern
    .command('update')
    .summary('take what changed upstream of forked and added patterns')
    .description('List what changed upstream. Your edits stay, and a change that may loosen a brake is held.')
    .argument('[names...]', 'the patterns to update; all, if none is named')
    .option('--allow <name>', 'take the held change to this brake (repeatable)', (name: string, names?: string[]) => [
      ...(names ?? []),
      name,
    ])
    .option('--write', 'write the files')
    .addHelpText('after', examples('update', 'update sprint --allow build_gate --write'))
    .action((names: string[], options: UpdateOptions) => update(context, names, options));
}

function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  gantry pattern ${command}`).join('\n')}`;
}
