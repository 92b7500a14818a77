import type { ListItem, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type Item, keyMaker, type Mark, type TaskList } from './item.js';

/** Kiro writes `[-]` or `[~]` for a task that is under way, and `[ ]*` for an optional one. `[x](…)` is a link. */
const BOX = /^\[([\s~/xX-]?)\](?![([:])\*?[^\S\r\n]*/;
const FRONT_MATTER = /^(---|\+\+\+)\r?\n\w+ *[:=][^]*?\n\1(?=\r?\n)/;

interface Entry {
  readonly text: string;
  readonly hasBox: boolean;
  /** Only an open box has one. */
  readonly mark?: Mark;
  readonly children: readonly Entry[];
}

/** Where there are boxes, each open one is an item, with all that is under it. Otherwise each entry at the margin is. */
export function readMarkdownList(text: string): TaskList {
  // Blanked and not cut, so that offsets still hold.
  const tree = fromMarkdown(text.replace(FRONT_MATTER, (matter) => matter.replace(/./g, ' ')));
  const entries = entriesIn(tree, text, keyMaker());
  const hasMarks = entries.flatMap(withDescendants).some(({ hasBox }) => hasBox);
  const items = (hasMarks ? entries.flatMap(outermostOpen) : entries).map(itemOf);
  return { hasMarks, items: hasMarks ? withNumberedParts(items) : items };
}

function entriesIn(node: Root | ListItem, text: string, keyOf: (wording: string) => string): Entry[] {
  const items = node.children.flatMap((child) => (child.type === 'list' ? child.children : []));
  return items.flatMap((item) => entryOf(item, text, keyOf) ?? []);
}

function entryOf(item: ListItem, text: string, keyOf: (wording: string) => string): Entry | undefined {
  const offset = item.children[0]?.position?.start.offset;
  if (offset === undefined) return undefined;

  const written = text.slice(offset, item.position!.end.offset);
  const [box = '', state] = BOX.exec(written) ?? [];
  const body = written.slice(box.length).trim();
  if (body === '') return undefined;

  // Ticked entries are counted too, so that a tick changes no other entry's key.
  const key = keyOf(/.*/.exec(body)![0].trim());
  const isOpen = state !== undefined && state.toLowerCase() !== 'x';
  const mark = isOpen ? { key, offset: offset + 1, length: state.length, done: 'x' } : undefined;
  return { text: body, hasBox: state !== undefined, mark, children: entriesIn(item, text, keyOf) };
}

function withDescendants(entry: Entry): Entry[] {
  return [entry, ...entry.children.flatMap(withDescendants)];
}

function outermostOpen(entry: Entry): Entry[] {
  return entry.mark ? [entry] : entry.children.flatMap(outermostOpen);
}

function itemOf(entry: Entry): Item {
  return { text: entry.text, marks: withDescendants(entry).flatMap(({ mark }) => mark ?? []) };
}

/** Kiro often writes 6.1 and 6.2 beside their task 6, and not under it. */
function withNumberedParts(items: readonly Item[]): Item[] {
  const whole: Item[] = [];
  for (const item of items) {
    const last = whole.at(-1);
    const number = last && /^(\d+)\.? /.exec(last.text)?.[1];
    if (last && number && new RegExp(`^${number}\\.\\d`).test(item.text))
      whole[whole.length - 1] = { text: `${last.text}\n- [ ] ${item.text}`, marks: [...last.marks, ...item.marks] };
    else whole.push(item);
  }
  return whole;
}
