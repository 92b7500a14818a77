import { quoteWord } from '../../pattern/shell.js';
import { isSimple } from './ci/statements.js';
import type { Variables } from './project.js';

/** One command of the setup or the gate. */
export interface Command {
  readonly text: string;
  /** From the repository's root. */
  readonly directory: string;
  readonly env?: Variables;
  /** Lines that must run before it, in the same shell. */
  readonly context?: readonly string[];
}

export const WORKSPACE = '${{ github.workspace }}';

/** Parallel tasks have worktrees of their own, and no command of theirs is given the runner's files. */
const RUNNER_VARIABLES = {
  GITHUB_WORKSPACE: '"$PWD"',
  GITHUB_ENV: '/dev/null',
  GITHUB_OUTPUT: '/dev/null',
  GITHUB_STEP_SUMMARY: '/dev/null',
  RUNNER_TEMP: '"$(mktemp -d)"',
};

/** A script for `bash -e`, in which no command's folder or variables reach the next. */
export function scriptOf(commands: readonly Command[]): string | undefined {
  const groups: { opening: string[]; texts: string[] }[] = [];
  for (const command of commands) {
    const [opening, last] = [openingOf(command), groups.at(-1)];
    if (last?.opening.join() === opening.join()) last.texts.push(command.text);
    else groups.push({ opening, texts: [command.text] });
  }

  const script = groups
    .flatMap(({ opening, texts }) => {
      const lines = texts.map((text) =>
        isSimple(text) || (commands.length === 1 && opening.length === 0) ? text : subshell([text]),
      );
      return opening.length > 0 ? subshell([...opening, ...lines]) : lines;
    })
    .join('\n');
  const needed = Object.entries(RUNNER_VARIABLES).filter(([name]) => script.includes(name));
  return [...needed.map(([name, value]) => `export ${name}=${value}`), script].join('\n') || undefined;
}

export function isAmong(wanted: Command, others: readonly Command[]): boolean {
  const key = (command: Command): string => [...openingOf(command), command.text].join('\n');
  return others.map(key).includes(key(wanted));
}

function openingOf({ directory, env = {}, context = [] }: Command): string[] {
  const word = (value: string): string =>
    value
      .split(WORKSPACE)
      .map((part) => part && quoteWord(part))
      .join('"$GITHUB_WORKSPACE"');
  const exported = Object.entries(env).map(([name, value]) => `${name}=${word(value)}`);
  return [
    ...(directory === '.' ? [] : [`cd ${word(directory)}`]),
    ...(exported.length < 4 && exported.length > 0 ? [exported.join(' ')] : exported).map((each) => `export ${each}`),
    ...context,
  ];
}

/** `bash -e` overlooks a failure to the left of `&&`, but not that of a subshell. */
function subshell(lines: string[]): string {
  const oneLine = lines.join(' && ');
  const fits = lines.length === 1 ? !/[\n#]|^\(/.test(oneLine) : lines.every(isSimple) && oneLine.length < 100;
  if (fits) return `(${oneLine})`;
  // Indenting a text of several lines would change its here-documents.
  return ['(', ...lines.map((line) => (line.includes('\n') ? line : `  ${line}`)), ')'].join('\n');
}
