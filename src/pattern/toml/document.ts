import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod';
import { type KeyPath, lineFinder } from './lines.js';
import { FileRefusal, type Position, type Problem } from './problems.js';
import { validate } from './validate.js';

export const LARGEST_FILE_BYTES = 1024 * 1024;
const DEEPEST = 32;

/** A parsed TOML file that can say on which line each of its keys stands. */
export class TomlDocument {
  readonly data: Readonly<Record<string, unknown>>;
  readonly #text: string;
  #lineOf?: (path: KeyPath) => number;

  /** Throws a `FileRefusal` if the text is not TOML. */
  constructor(
    text: string,
    readonly label: string,
  ) {
    if (Buffer.byteLength(text) > LARGEST_FILE_BYTES) {
      throw new FileRefusal([{ file: label, line: 1, message: 'The file is over the limit of 1 MiB. Split it.' }]);
    }
    this.#text = cleanText(text, label);

    try {
      this.data = parse(this.#text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new FileRefusal([{ file: label, line: error.line, message: explainSyntax(error, this.#text) }]);
    }
    if (isTooDeep(this.data)) {
      const dots = this.#text.split('\n').map((line) => line.split(/[.[{]/).length);
      const line = dots.reduce((most, count, index) => (count > dots[most]! ? index : most), 0) + 1;
      const message = `Keys and tables nest deeper than the limit of ${DEEPEST} levels. Flatten them.`;
      throw new FileRefusal([{ file: label, line, message }]);
    }
  }

  /** The fast parser keeps no positions, so the first call parses the text again. */
  positionOf(path: KeyPath): Position {
    this.#lineOf ??= lineFinder(this.#text);
    return { file: this.label, line: this.#lineOf(path) };
  }

  /** The whole file as the schema reads it, or a `FileRefusal` with every fault. */
  read<T>(schema: z.ZodType<T>): T {
    const problems: Problem[] = [];
    const value = validate(schema, this.data, (path, message) => problems.push({ ...this.positionOf(path), message }));
    if (value === undefined) throw new FileRefusal(problems);
    return value;
  }
}

/** The text without a byte order mark and with `\n` line ends. */
export function cleanText(text: string, label: string): string {
  if (text.includes('\0')) {
    const message = 'The file is not UTF-8 text: it may be UTF-16, or binary. Save it as UTF-8.';
    throw new FileRefusal([{ file: label, line: 1, message }]);
  }
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === DEEPEST || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

function explainSyntax(error: TomlError, text: string): string {
  const cause = error.message.split('\n')[0]!.replace('Invalid TOML document: ', '');
  const line = text.split('\n', error.line).at(-1)!.trim();
  const shown = line === '' ? '' : `, in: ${line.slice(0, 100)}`;
  return `This is not valid TOML (${cause})${shown}${syntaxAdvice(cause, line)}`;
}

function syntaxAdvice(cause: string, line: string): string {
  if (line.startsWith('```')) return '\n  Remove the Markdown fence lines.';
  if (/[“”‘’]/.test(line)) return '\n  Replace the curly quotes with straight ones.';
  if (line.includes('\u00a0')) return '\n  Replace the no-break spaces with plain ones.';
  if (/^[\w-]+:/.test(line)) return '\n  Write key = "value", with an equals sign.';
  if (cause.includes('escape')) return "\n  Put text that holds backslashes in 'single quotes'.";
  return /^[\w-]+\s*=\s*[^\s"'[{]/.test(line) && !cause.includes('redefine') ? '\n  Put text in quotes.' : '';
}
