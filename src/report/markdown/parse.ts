import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

/** Markdown as GitHub reads it. */
export function parseMarkdown(source: string): Root {
  // These transforms only find bare addresses, and would leave the text around them without positions.
  const builders = gfmFromMarkdown().map((builder) => ({ ...builder, transforms: [] }));
  return fromMarkdown(source, { extensions: [gfm()], mdastExtensions: builders });
}

/** A node and all below it, in the order of the text. */
export function descendants(node: Nodes): Nodes[] {
  return [node, ...('children' in node ? node.children.flatMap(descendants) : [])];
}

/** Where a node is in its source. */
export function spanOf({ position }: Nodes): [start: number, end: number] {
  return [position?.start.offset ?? 0, position?.end.offset ?? 0];
}
