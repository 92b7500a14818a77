import { Refusal } from '../../pattern/refusal.js';

/** The words of a command line that no built-in option took. */
export interface LooseWords {
  readonly positionals: readonly string[];
  /** Flags that a pattern's header may claim, by name. One with no value is undefined. */
  readonly flags: ReadonlyMap<string, string | undefined>;
}

const PARAM_USAGE = '--param takes a name and a value, as in: --param max_cycles 3';

/** Commander has no option with two values, so `--param NAME VALUE` becomes `--param=NAME=VALUE` before it looks. */
export function joinParameterPairs(args: readonly string[]): string[] {
  const at = args.indexOf('--param');
  if (at === -1) return [...args];

  const [name, value] = args.slice(at + 1);
  const pair = name?.includes('=') ? [name] : [name, value];
  if (pair.includes(undefined) || name?.startsWith('-')) throw new Refusal(PARAM_USAGE);
  return [...args.slice(0, at), `--param=${pair.join('=')}`, ...joinParameterPairs(args.slice(at + 1 + pair.length))];
}

export function readParameterPairs(pairs: readonly string[]): Record<string, string> {
  const parameters = new Map<string, string>();
  for (const pair of pairs) {
    const [name, value] = splitAtEquals(pair);
    if (name === '' || value === undefined) throw new Refusal(PARAM_USAGE);
    if (parameters.has(name)) throw new Refusal(`--param ${name} is given twice. Keep one.`);
    parameters.set(name, value);
  }
  return Object.fromEntries(parameters);
}

export function readLooseWords(words: readonly string[]): LooseWords {
  const rest = [...words];
  const positionals: string[] = [];
  const flags = new Map<string, string | undefined>();

  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') {
      positionals.push(...rest.splice(0));
    } else if (/^--?[a-z]/i.test(word)) {
      const [flag, attached] = splitAtEquals(word);
      if (flags.has(flag)) throw new Refusal(`${flag} is given twice. Keep one.`);
      flags.set(flag, attached ?? (rest[0]?.startsWith('--') ? undefined : rest.shift()));
    } else {
      positionals.push(word);
    }
  }
  return { positionals, flags };
}

function splitAtEquals(text: string): [string, string | undefined] {
  const at = text.indexOf('=');
  return at === -1 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}
