import { printable } from '../terminal/style.js';

/** HTML that is ours. Any other value becomes text, so no agent's words can be taken for markup. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const ESCAPES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Attribute values must stand in double quotes. */
export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(
    literals.map((literal, index) => literal.replace(/\n */g, '\n') + sourceOf(values[index])).join(''),
  );
}

function sourceOf(content: Content): string {
  if (content === undefined || content === false) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return printable(String(content)).replace(/[&<>"]/g, (character) => ESCAPES[character]!);
}
