import { backticksBeyond } from '../../prompt/template.js';
import { oneLine, printable } from '../terminal/style.js';
import { cutToFit, type Keep } from './fit.js';

/** GitHub finds mentions and references after it has parsed the Markdown, so an escape does not stop them. This does. */
const BREAK = '\u200b';

const LINE_BYTES = 1000;
const CODE_OR_ADDRESS = /(?<!`)`([^`]+)`(?!`)|((?:[a-z]+:\/\/|www\.)(?:[^\s`]*[^\s`.,;:!?)'"])?)/gi;
const FENCED_BLOCK = /^ *(`{3,}|~{3,})[^\n`]*\n([^]*?)\n *\1 *$/m;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '`': '&#96;', '|': '&#124;' };

/** Foreign text on one line. Its code spans stay code, and its addresses become code, so that nothing is a link. */
export function inline(text: string, maxBytes = LINE_BYTES): string {
  return cutToFit(oneLine(text), maxBytes, (line) => spans(line).replace(/^[-+=#]|(?<=^\d+)[.)]/, '\\$&'));
}

export function code(text: string, maxBytes = LINE_BYTES): string {
  return cutToFit(oneLine(text), maxBytes, (line) => {
    const ticks = backticksBeyond(line, 1);
    const padding = line.includes('`') ? ' ' : '';
    return line === '' ? '' : `${ticks}${padding}${line}${padding}${ticks}`;
  });
}

/** Foreign prose, set off so that it cannot pass for Gantry's own words. Lists, bold and code survive. */
export function quote(text: string, maxBytes: number): string {
  return cutToFit(printable(text).trim(), maxBytes, (kept) => (kept === '' ? '' : prefixed(proseOf(kept))));
}

/** The same, where the text is itself what the reader came for. */
export function prose(text: string, maxBytes: number): string {
  return cutToFit(printable(text).trim(), maxBytes, proseOf);
}

/** Foreign text as it is, in a fence that it cannot close. */
export function fenced(text: string, maxBytes: number, language = 'text', keep: Keep = 'head'): string {
  return cutToFit(printable(text).replace(/\n+$/, ''), maxBytes, (kept) => fence(kept, language), keep);
}

/** What a program printed, of which the end says most. */
export function output(text: string, maxBytes: number): string {
  return fenced(text, maxBytes, 'text', 'tail');
}

/** For a title, where Markdown means nothing but mentions and references still work. */
export function unlinked(text: string): string {
  return text.replace(/@|#(?=\d)|GH-(?=\d)/gi, `$&${BREAK}`);
}

/** A squash merge makes a commit message of a pull request's title and body, and there even fenced text acts. */
export function withoutDirectives(text: string): string {
  return text
    .replace(/\b(clos|fi|resolv)(?=(?:e[sd]?|x(?:e[sd])?)\b[\s:]*(?:\S*#\d|GH-\d|https?:\S+\/\d))/gi, `$1${BREAK}`)
    .replace(/\b(skip|no|ci|actions)(?=[ -](?:ci|skip|actions)\\?\]|-checks:)/gi, `$1${BREAK}`);
}

export function prefixed(markdown: string): string {
  return markdown.replace(/^/gm, '> ').replace(/^> $/gm, '>');
}

function proseOf(text: string): string {
  const block = FENCED_BLOCK.exec(text);
  if (!block) return text.split('\n').map(proseLine).join('\n');
  const [before, after] = [text.slice(0, block.index), text.slice(block.index + block[0].length)];
  return `${proseOf(before)}\n${fence(block[2] ?? '', 'text')}\n${proseOf(after)}`.trim();
}

function proseLine(line: string): string {
  const [, heading] = /^#{1,6} +(\S.*)/.exec(line) ?? [];
  if (heading !== undefined) return `**${inline(heading, Infinity)}**`;

  const [bullet = ''] = /^ {0,5}(?:[-*+]|\d{1,3}\.) (?=\S)/.exec(line) ?? [];
  return bullet + inline(line.slice(bullet.length), Infinity);
}

function spans(line: string): string {
  let markdown = '';
  let from = 0;
  for (const match of line.matchAll(CODE_OR_ADDRESS)) {
    // Two spans that touch would read as one longer delimiter.
    const between = escaped(line.slice(from, match.index)) || (from > 0 ? BREAK : '');
    markdown += between + (code(match[1] ?? match[0], Infinity) || ' ');
    from = match.index + match[0].length;
  }
  return markdown + escaped(line.slice(from));
}

function escaped(text: string): string {
  return unlinked(text)
    .replace(/[\\*[\]~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/[&<>`|]/g, (character) => ENTITIES[character] ?? '')
    .replace(/\\\*\\\*(\p{L}[^\\]*[\p{L}\p{N}.:])\\\*\\\*/gu, '**$1**');
}

function fence(text: string, language: string): string {
  const ticks = backticksBeyond(text, 3);
  return `${ticks}${language}\n${text}\n${ticks}`;
}
