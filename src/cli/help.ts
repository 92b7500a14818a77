import type { ClaimedFlag } from '../catalog/catalog.js';
import { columns, indented, oneLine, wrapped } from '../report/terminal/style.js';

const WIDTH = 80;

/** The end of a command's help: command lines, each with a few words on what it does. */
export function examples(lines: Readonly<Record<string, string>>, heading = 'Examples:'): string {
  return ['', heading, ...indented(columns(Object.entries(lines)))].join('\n');
}

export const PURPOSE =
  'Gantry has coding agents build a plan, one small task at a time, on a branch of their own. Your tests judge ' +
  'every task, and a fresh agent reviews it. Your branch moves only when all is green.';

export const FIRST_STEPS = examples(
  {
    'gantry demo': 'watch a run; needs no key',
    'gantry doctor --gate "npm test"': 'check that a run could start here',
    'gantry plan.md --gate "npm test"': 'build a plan, or continue it',
    'gantry --prompt "Fix the typo"': 'one small task, with no plan file',
    'gantry init': 'run on GitHub Actions instead',
  },
  'Start here:',
);

export function closingHelp(claims: readonly ClaimedFlag[]): string {
  const flags = claims.flatMap(({ flag, parameter, pattern, description }) => [
    oneLine(`--${flag} <${parameter ?? 'plan'}> (pattern ${pattern})`),
    ...indented(wrapped(description, WIDTH - 6), '    '),
  ]);
  return [
    ...(flags.length > 0 ? ['', 'Flags that patterns claim:', ...indented(flags)] : []),
    '',
    'Options can also stand in .gantry/config.toml, as in: gate = "npm test"',
    'A run exits with 0 when complete, 1 when stopped, 2 when refused, 3 when paused.',
    'For more on a command: gantry <command> --help',
  ].join('\n');
}
