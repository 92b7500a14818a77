import { Alias, Document, isMap, isScalar, type Node, Scalar, stringify, visit } from 'yaml';

/** A value that is written once, and referred to by this name wherever else it stands. */
export class Shared {
  constructor(
    readonly name: string,
    readonly value: unknown,
  ) {}
}

export class Commented {
  constructor(
    readonly comment: string,
    readonly value: unknown,
  ) {}
}

/** As Prettier would write it. Without `anchors`, a shared value is written out each time. */
export function toYaml(tree: object, { anchors }: { anchors: boolean }): string {
  const document = new Document();
  const written = new Map<string, Node>();
  const create = (value: unknown): Node =>
    document.createNode(replace('', value), replace, { aliasDuplicateObjects: false });

  function replace(_key: unknown, value: unknown): unknown {
    if (value instanceof Commented) return Object.assign(create(value.value), { commentBefore: ` ${value.comment}` });
    if (!(value instanceof Shared)) return value;

    const first = anchors && written.get(value.name);
    if (first) return new Alias((first.anchor = value.name));
    written.set(value.name, create(value.value));
    return written.get(value.name);
  }

  document.contents = create(tree);
  visit(document, {
    Scalar(_key, node) {
      if (needsSingleQuotes(node.value)) node.type = Scalar.QUOTE_SINGLE;
    },
    Seq(_key, node) {
      const words = node.items.map((item) => (isScalar(item) ? String(item.value) : '?'));
      node.flow = /^[\w,]{0,30}$/.test(words.join());
    },
    // A comment on a key's value belongs above the key.
    Pair(_key, { key, value }) {
      if (!isScalar(key) || !isMap(value) || !value.commentBefore) return;
      [key.commentBefore, value.commentBefore] = [value.commentBefore, undefined];
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Prettier does not let a double quote be escaped. */
function needsSingleQuotes(value: unknown): boolean {
  return typeof value === 'string' && value.includes('"') && stringify(value, { lineWidth: 0 }).startsWith('"');
}

export function expression(text: string): string {
  return `\${{ ${text} }}`;
}
