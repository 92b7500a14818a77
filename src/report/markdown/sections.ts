import type { Nodes } from 'mdast';
import { descendants, parseMarkdown, spanOf } from './parse.js';

/** A heading and what stands under it. The text before the first heading is a section too, with an empty one. */
export interface Section {
  /** As it was written, with its marks. */
  readonly heading: string;
  /** The heading's words alone. */
  readonly title: string;
  readonly body: string;
  /** The lists in the body that have boxes to tick. */
  readonly checklists: readonly string[];
}

export function sectionsOf(markdown: string): Section[] {
  const written = (node: Nodes): string => markdown.slice(...spanOf(node));
  const groups: { heading?: Nodes; nodes: Nodes[] }[] = [{ nodes: [] }];
  for (const node of parseMarkdown(markdown).children) {
    if (isHeading(node)) groups.push({ heading: node, nodes: [] });
    else groups.at(-1)!.nodes.push(node);
  }
  return groups.map(({ heading, nodes }) => ({
    heading: heading ? written(heading) : '',
    title: heading ? wordsOf(heading) : '',
    body: nodes.map(written).join('\n\n'),
    checklists: nodes.filter(hasBoxes).map(written),
  }));
}

/** Many templates have a bold line where others have a heading. */
function isHeading(node: Nodes): boolean {
  if (node.type !== 'paragraph') return node.type === 'heading';
  const [first, ...rest] = node.children;
  return first?.type === 'strong' && rest.every((each) => each.type === 'text' && /^[\s:]*$/.test(each.value));
}

function hasBoxes(node: Nodes): boolean {
  return descendants(node).some((each) => each.type === 'listItem' && typeof each.checked === 'boolean');
}

function wordsOf(node: Nodes): string {
  return descendants(node)
    .map((each) => ('value' in each ? each.value : ''))
    .join('')
    .trim();
}
