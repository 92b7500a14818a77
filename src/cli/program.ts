import { Command, CommanderError } from 'commander';
import { Refusal } from '../pattern/refusal.js';
import { mountConfig } from './config.js';
import type { Context } from './context.js';
import { mountDemo } from './demo.js';
import { mountDoctor } from './doctor/doctor.js';
import { EXIT_CODE } from './exit-code.js';
import { mountGate } from './gate.js';
import { closingHelp, FIRST_STEPS, PURPOSE } from './help.js';
import { mountInit } from './init/command.js';
import { mountHalts } from './operate/halt.js';
import { mountLog } from './operate/log.js';
import { mountNote } from './operate/note.js';
import { mountPrune } from './operate/prune.js';
import { mountRepair } from './operate/repair.js';
import { mountReport } from './operate/report.js';
import { mountApprove, mountResume } from './operate/resume.js';
import { mountRuns } from './operate/runs.js';
import { mountStatus } from './operate/status.js';
import { addPatternCommands } from './pattern/commands.js';
import { catalogHere } from './pattern/selection.js';
import { joinParameterPairs } from './run/arguments.js';
import { mountRun } from './run/command.js';
import { mountTriage } from './triage.js';

type Mount = (program: Command, context: Context) => void;

/** Each adds its commands with `program.command()`, so that they inherit the output streams and the error handling. */
const MOUNTS: Record<string, readonly Mount[]> = {
  'Getting ready:': [mountDemo, mountDoctor, mountInit],
  'Looking after a run:': [
    mountStatus,
    mountLog,
    mountReport,
    mountNote,
    mountResume,
    mountApprove,
    mountHalts,
    mountRepair,
  ],
  'All runs:': [mountRuns, mountPrune],
  'Patterns and prompts:': [mountTriage, addPatternCommands, mountConfig],
  'Other commands:': [mountGate],
};

export async function runProgram(args: readonly string[], context: Context): Promise<void> {
  const program = createProgram(context);
  try {
    if (args.length === 0) program.help({ error: true });
    await program.parseAsync(joinParameterPairs(args), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) context.setExitCode(EXIT_CODE.refused);
  }
}

function createProgram(context: Context): Command {
  const program = new Command('gantry')
    .usage('<plan> [options]\n       gantry --pattern <name> [inputs...] [options]\n       gantry <command>')
    .description(`${PURPOSE}\n${FIRST_STEPS}`)
    .addHelpText('after', () => closingHelp(catalogHere(context).flags()))
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => context.stdout.write(text),
      writeErr: (text) => context.stderr.write(text),
      outputError: (text, write) => write(text.replace(/^error:/, 'gantry:')),
    })
    .hook('preSubcommand', insistOnOptionsLast);

  for (const [heading, mounts] of Object.entries(MOUNTS)) {
    program.commandsGroup(heading);
    for (const mount of mounts) mount(program, context);
  }
  mountRun(program, context);
  return program
    .helpCommand('help [command]', "show a command's help")
    .optionsGroup('Output:')
    .helpOption('-h, --help', 'show this help')
    .version(context.version, '--version', 'print the version');
}

/** Before a command's name, an option would be taken for a run's and then ignored. */
function insistOnOptionsLast(program: Command, subcommand: Command): void {
  const early = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === 'cli');
  if (early) throw new Refusal(`Put options after the command: gantry ${subcommand.name()} ${early.long} …`);
}
