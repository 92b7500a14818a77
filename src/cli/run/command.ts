import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';
import { PROMPT_PATTERN } from '../../run/lifecycle/prompt-plan.js';
import type { Context } from '../context.js';
import { catalogHere } from '../pattern/selection.js';
import { patternHelp } from '../pattern/describe.js';
import { select } from '../pattern/selection.js';
import { readLooseWords, readParameterPairs } from './arguments.js';
import { addRunOptions, collect, readRunOptions } from './options.js';
import { withPromptAsPlan } from './prompt.js';
import { runRequest } from './start.js';

interface Choices {
  readonly prompt?: string;
  readonly pattern?: string;
  readonly param?: readonly string[];
  readonly restart?: boolean;
}

/** A run is the program's own action. Options that it does not know are kept, since a pattern may claim them. */
export function mountRun(program: Command, context: Context): void {
  program
    .argument('[inputs...]')
    .allowUnknownOption()
    .optionsGroup('What to run:')
    .option('--prompt <text>', 'what to do, in plain words, in place of a plan file (default pattern: task)')
    .option(
      '--pattern <name|file.toml>',
      'the pattern to run (default: build); inputs fill its parameters in order, and --help lists them',
    )
    .option('--param <name value>', "set one of the pattern's parameters; repeatable", collect)
    .option('--restart', "begin this plan's run afresh, keeping the old one readable");

  const generalHelp = program.helpInformation.bind(program);
  program.helpInformation = (options) => {
    const { pattern } = program.opts<Choices>();
    return pattern === undefined ? generalHelp(options) : patternHelp(select(context, pattern), pattern);
  };

  addRunOptions(program).action(async (inputs: string[], choices: Choices) => {
    const { prompt, pattern, param = [], restart = false } = choices;
    const options = { ...readRunOptions(program), restart };
    const args = {
      pattern,
      parameters: readParameterPairs(param),
      otherFlags: program.options.flatMap(({ long }) => long ?? []),
    };

    // A pattern that claimed `--prompt` before Gantry had that option keeps it.
    if (
      prompt !== undefined &&
      !catalogHere(context)
        .flags()
        .some(({ flag }) => flag === 'prompt')
    ) {
      if (prompt.trim() === '') throw new Refusal('--prompt was given an empty value. Say in it what to do.');
      if (inputs.length > 0)
        throw new Refusal(
          `--prompt takes the place of a plan, so "${inputs[0]}" is one word too many. Put the whole request in quotes.`,
        );
      return withPromptAsPlan(prompt, (plan) =>
        runRequest(context, { ...args, plan, pattern: pattern ?? PROMPT_PATTERN }, options),
      );
    }

    const words = readLooseWords(prompt === undefined ? inputs : [`--prompt=${prompt}`, ...inputs]);
    const isBarePlan = pattern === undefined && words.flags.size === 0;
    if (isBarePlan) insistOnPlan(program, context, words.positionals);
    await runRequest(context, { ...(isBarePlan ? { plan: words.positionals[0] } : words), ...args }, options);
  });
}

/** A bare word that is no file is more likely a mistyped command than a missing plan. */
function insistOnPlan(program: Command, { cwd }: Context, [first, second]: readonly string[]): void {
  if (first !== undefined && /^[a-z-]+$/i.test(first) && !existsSync(resolve(cwd, first))) {
    throw new Refusal(`"${first}" is neither a command nor a plan file.${guessAt(program, first, second)}`);
  }
  if (second !== undefined) {
    throw new Refusal(`A run takes one plan, so "${second}" is one word too many. Set a parameter with --param.`);
  }
}

function guessAt(program: Command, word: string, plan = '<plan>'): string {
  if (['run', 'build', 'start'].includes(word)) return ` To run a plan: gantry ${plan}`;
  const commands = program.commands.map((command) => command.name());
  return suggest(word, commands) || ' To see the commands: gantry --help';
}
