import { type Role, roleOf } from './roles.js';

/** A part of a script that can run by itself. */
export interface Statement {
  /** The `cd`, `export` and `source` lines that came before it. */
  readonly context: readonly string[];
  readonly text: string;
  readonly role: Role;
}

const SETS_CONTEXT = /^(cd|export|source|\.|set|unset|shopt|ulimit)\s|^\w+=("[^"]*"|'[^']*'|\S*)$/;
const QUOTED = /'[^'\n]*'|"(?:\\.|[^"\\\n])*"/g;
/** Outside quotes: what reaches over several lines, or ties one line to another. */
const IS_PROGRAM = /^\s*(if|for|while|until|case|function|trap|pushd|exit|eval|set \+e)\b|<<|['"]|[({|]\s*$|&\s*$/m;
/** In a script that is kept whole, the first of these that any line has decides. */
const WEIGHTIEST: readonly Role[] = ['publish', 'test', 'runner', 'lint', 'install', 'other', 'report'];

/** A plain list of commands comes apart, so that `npm ci` can go to the setup and `npm test` to the gate. */
export function statementsOf(script: string): Statement[] {
  const lines = script
    .replace(/[ \t]*\\\n\s*/g, ' ')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => line.slice(0, /\s+#/.exec(withoutQuotes(line))?.index));

  const parts = lines.flatMap(commandsOf);
  const computesContext = parts.some((part) => SETS_CONTEXT.test(part) && /\$\(|`|[;|&]/.test(part));
  if (computesContext || IS_PROGRAM.test(withoutQuotes(lines.join('\n')))) {
    const roles = parts.filter((part) => !/^(if |elif )?(test|\[+) /.test(part)).map(roleOf);
    const role = WEIGHTIEST.find((each) => roles.includes(each)) ?? 'other';
    return [{ context: [], text: script.replace(/[ \t]+$/gm, '').trim(), role }];
  }

  return parts.flatMap((text, index) => {
    const context = parts.slice(0, index).filter((part) => SETS_CONTEXT.test(part));
    return SETS_CONTEXT.test(text) ? [] : [{ context, text, role: text.startsWith('test ') ? 'lint' : roleOf(text) }];
  });
}

/** Whether `&&` can join it to another command without changing what either means. */
export function isSimple(text: string): boolean {
  return !/\n|;|&|\|\||#/.test(withoutQuotes(text).replace(/>&\d/g, ''));
}

function commandsOf(line: string): string[] {
  const bare = withoutQuotes(line);
  if (/\|\||[;(`]|^(test|\[+|!) /.test(bare)) return [line];
  const cuts = [...bare.matchAll(/&&/g)].map(({ index }) => index);
  return [-2, ...cuts].map((start, at) => line.slice(start + 2, cuts[at]).trim());
}

/** Of the same length, so that a place in one is that place in the other. */
function withoutQuotes(text: string): string {
  return text.replace(QUOTED, (quoted) => '_'.repeat(quoted.length));
}
