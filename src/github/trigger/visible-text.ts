import { runInNewContext } from 'node:vm';
import { Parser } from 'htmlparser2';
import type { Nodes } from 'mdast';
import { Refusal } from '../../pattern/refusal.js';
import { descendants, parseMarkdown, spanOf } from '../../report/markdown/parse.js';
import { withoutInvisible } from './invisible.js';

/** Follows a piece of HTML into the parser. If it does not come out as text, the piece left a comment or a tag open. */
const PROBE = '\u0001';
const ADDRESS = /^\S+$/;
const PARSE_MS = 20_000;

/** Markdown without what its reader on GitHub cannot see, so that a person's label vouches for all of it. */
export function visibleText(markdown: string): string {
  const source = markdown.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const read = (): string => new VisibleText(source).toString();
  try {
    // Anyone can write a comment, and thousands of nested marks keep the parser busy for minutes, or overflow its stack.
    return withoutInvisible(runInNewContext('read()', { read }, { timeout: PARSE_MS }) as string).trim();
  } catch (cause) {
    throw new Refusal('The text is nested too deeply to be read as Markdown. Put its logs in a code block.', { cause });
  }
}

/** The addresses of the images that this Markdown shows. */
export function imagesIn(markdown: string): string[] {
  const nodes = descendants(parseMarkdown(markdown));
  return nodes.flatMap((node) => {
    if (node.type === 'html') return readHtml(node.value).images;
    if (node.type !== 'imageReference') return node.type === 'image' ? node.url : [];
    return nodes.flatMap((each) => (each.type === 'definition' && each.identifier === node.identifier ? each.url : []));
  });
}

/** Copies the source as it was written, but for the nodes that hide something. */
class VisibleText {
  readonly #root;
  /** The labels that something refers to. Any other definition is shown nowhere. */
  readonly #wanted: Set<string>;
  /** Open HTML hides all that follows it. */
  #swallowed = false;
  #columns = 0;

  constructor(private readonly source: string) {
    this.#root = parseMarkdown(source);
    this.#wanted = new Set(descendants(this.#root).flatMap((node) => (isReference(node) ? labelOf(node) : [])));
  }

  toString(): string {
    return this.#shown(this.#root);
  }

  #shown(node: Nodes): string {
    const written = this.source.slice(...spanOf(node));
    switch (node.type) {
      case 'html': {
        const { text, isOpen } = readHtml(node.value);
        this.#swallowed ||= isOpen;
        return text;
      }
      case 'text':
        return written.replace(/&#(x[\da-f]{1,6}|\d{1,7});/gi, (entity) => (visibleEntity(entity) ? entity : ''));
      case 'code':
        // Of a fence's opening line, only the language has any effect.
        return node.lang ? written.replace(/^([`~]+) *(\w{0,20}).*/, '$1$2') : written;
      case 'image':
        return `![](${node.url})`;
      case 'imageReference':
        return `![][${node.identifier}]`;
      case 'link': {
        if (!written.startsWith('[')) return written;
        const text = node.children.map((child) => this.#shown(child)).join('');
        return text.trim() && `[${text}](${node.url})`;
      }
      case 'definition':
        // Only the first definition of a label counts.
        return this.#wanted.delete(labelOf(node)) ? `[${node.label}]: ${node.url}` : '';
      case 'footnoteDefinition':
        return this.#wanted.delete(labelOf(node)) ? this.#around(node, node.children) : '';
      case 'table':
        this.#columns = node.children[0]?.children.length ?? 0;
        return this.#around(node, node.children);
      case 'tableRow': {
        // A row shows no more cells than the first row has.
        const extra = node.children[this.#columns];
        return this.#around(node, node.children.slice(0, this.#columns), extra && spanOf(extra)[0]);
      }
      default:
        return 'children' in node ? this.#around(node, node.children) : written;
    }
  }

  /** A node's own marks as they were written, with each of its children as it is shown. */
  #around(node: Nodes, children: readonly Nodes[], end = spanOf(node)[1]): string {
    let [text, from] = ['', spanOf(node)[0]];
    for (const child of children) {
      const [childStart, childEnd] = spanOf(child);
      text += this.source.slice(from, childStart) + this.#shown(child);
      if (this.#swallowed) return text;
      from = childEnd;
    }
    return text + this.source.slice(from, end);
  }
}

function isReference(node: Nodes): node is Extract<Nodes, { type: `${string}Reference` }> {
  return node.type.endsWith('Reference');
}

function labelOf({ type, identifier }: { type: string; identifier: string }): string {
  return type.startsWith('footnote') ? `^${identifier}` : identifier;
}

function visibleEntity(entity: string): boolean {
  return withoutInvisible(readHtml(entity).text) !== '';
}

/** What HTML shows: its text, and where its images and links lead. */
function readHtml(html: string): { text: string; images: string[]; isOpen: boolean } {
  let text = '';
  const images: string[] = [];
  new Parser({
    ontext: (piece) => (text += piece),
    onopentag(name, { src = '', href = '' }) {
      if (name === 'img' && ADDRESS.test(src)) {
        images.push(src);
        text += `![](${src})`;
      }
      if (name === 'a' && ADDRESS.test(href)) text += `(${href}) `;
      if (['br', 'li', 'td', 'th'].includes(name)) text += ' ';
    },
  }).end(html + PROBE);
  return { text: text.replace(PROBE, ''), images, isOpen: !text.endsWith(PROBE) };
}
