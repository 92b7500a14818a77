import { posix } from 'node:path';
import { unquoted } from './shell.js';

const TOKEN = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|()])+|[;&|()\n]/g;
const SEPARATOR = /^[;&|()\n]$/;

/** Words that only lead up to the program: assignments, keywords, and wrappers with their options and numbers. */
const PREFIX =
  /^(\w+=.*|[!{]|if|then|else|elif|do|while|until|env|exec|command|time|timeout|nice|sudo|xvfb-run|uv|poetry|pipenv|bundle|run|-.*|\d+[smh]?)$/s;
const SHELL = /^(.*\/)?((ba|da|k|z)?sh|source|\.)$/;
const INTERPRETER = /^(.*\/)?(node|tsx|deno|bun|python[\d.]*|ruby|perl|php)$/;
/** What an interpreter is given may as well be the project's code, or a test that is meant to grow. */
const RUNS_CHECKS = /(^|\/)(\.?ci|scripts?|tools)\/|(^|\/)(ci|checks?|gate|verify|lint|run[-_]?(tests?|checks?))\.\w+$/;

/** The scripts that a shell command runs, from the folder that it starts in: `./ci.sh`, `bash ci.sh`, `cd app && ./ci.sh`. */
export function scriptsRunBy(command: string): string[] {
  const folders = ['.'];
  const scripts: string[] = [];
  const locate = (word: string): string => (posix.isAbsolute(word) ? word : posix.join(folders.at(-1)!, word));

  let words: string[] = [];
  for (const token of [...(command.replace(/\\\n/g, ' ').match(TOKEN) ?? []), ';']) {
    if (!SEPARATOR.test(token)) {
      words.push(unquoted(token));
      continue;
    }
    const [program = '', ...rest] = words.slice(
      Math.max(
        0,
        words.findIndex((word) => !PREFIX.test(word)),
      ),
    );
    words = [];
    if ((program === 'cd' || program === 'pushd') && rest[0]) folders[folders.length - 1] = locate(rest[0]);
    else
      scripts.push(
        ...scriptsOf(program, rest)
          .filter((word) => !/^~|[$`*?]/.test(word))
          .map(locate),
      );

    if (token === '(') folders.push(folders.at(-1)!);
    if (token === ')' && folders.length > 1) folders.pop();
  }
  return [...new Set(scripts)];
}

function scriptsOf(program: string, args: readonly string[]): string[] {
  const isOptionValue = (index: number): boolean => /^-\w*o$/.test(args[index - 1] ?? '');
  const at = args.findIndex((word, index) => !/^[-+<]/.test(word) && !isOptionValue(index));
  const first = args[at];

  if (first !== undefined && SHELL.test(program))
    return /^-\w*c$/.test(args[at - 1] ?? '') ? scriptsRunBy(first) : [first.replace(/^</, '')];
  if (first !== undefined && INTERPRETER.test(program)) return RUNS_CHECKS.test(first) && at === 0 ? [first] : [];
  return program.includes('/') ? [program] : [];
}
