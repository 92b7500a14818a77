import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { orderFaults, readyTasks } from '../../pattern/task-order.js';
import { type Item, keyMaker, type Mark, type TaskList } from './item.js';

const LIST_KEYS = ['userStories', 'tasks', 'stories', 'features', 'items', 'todos'];
const TITLE_KEYS = ['title', 'name', 'task', 'description'];
const MARK_KEYS = ['passes', 'done', 'completed', 'status'];
const NEEDS_KEYS = ['dependencies', 'dependsOn', 'depends_on'];
/** These say when to build an item, and nothing about what. */
const UNSHOWN = new Set(['id', 'priority', 'subtasks', ...MARK_KEYS, ...NEEDS_KEYS]);

const FINISHED = /^(done|completed?|closed|finished|passed)$/i;
/** Not finished, and yet someone has decided that it is not to be built now. */
const SET_ASIDE = /^(cancell?ed|deferred|skipped|blocked|review)$/i;

type Fields = Readonly<Record<string, unknown>>;

/** Ralph's `prd.json`, Task Master's `tasks.json`, and any other list of objects that have a title and a mark. */
export function readJsonList(text: string, tag = 'master'): TaskList | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const entries = root && errors.length === 0 ? listIn(root, tag)?.children : undefined;
  if (!entries?.every((entry) => entry.type === 'object' && titleKeyOf(fieldsOf(entry)))) return undefined;

  const markKey = MARK_KEYS.find((key) => entries.some((entry) => isMark(fieldsOf(entry)[key])));
  if (markKey === undefined) {
    const isEmptyList = entries.length === 0 && /"(tasks|userStories)"/.test(text);
    return isEmptyList ? { items: [], hasMarks: true } : undefined;
  }

  const keyOf = keyMaker();
  const done = doneValue(entries.map((entry) => fieldsOf(entry)[markKey]));
  const tasks = entries
    .map((entry) => ({ entry, fields: fieldsOf(entry), key: keyOf(headingOf(fieldsOf(entry))) }))
    .filter(({ fields }) => isOpen(fields[markKey]))
    .map(({ entry, fields, key }) => ({
      fields,
      name: textOf(fields.id) || key,
      item: itemOf(entry, key, markKey, done),
    }));
  return inBuildingOrder(tasks);
}

/** The root itself, a list under a usual key or, as Task Master has it, such a list under a tag. */
function listIn(root: Node, tag: string): Node | undefined {
  const listUnder = (node: Node | undefined): Node | undefined =>
    node && LIST_KEYS.map((key) => findNodeAtLocation(node, [key])).find((list) => list?.type === 'array');
  if (root.type === 'array') return root;

  const tags = findNodeAtLocation(root, ['tags']) ?? root;
  const tagged = (tags.children ?? []).flatMap(({ children }) => listUnder(children?.[1]) ?? []);
  return listUnder(root) ?? listUnder(findNodeAtLocation(tags, [tag])) ?? (tagged.length === 1 ? tagged[0] : undefined);
}

function inBuildingOrder(open: readonly { name: string; fields: Fields; item: Item }[]): TaskList {
  const names = new Set(open.map(({ name }) => name));
  const rank = ({ priority }: Fields): number => (typeof priority === 'number' ? priority : Number.MAX_VALUE);
  const waiting = open
    .toSorted((a, b) => rank(a.fields) - rank(b.fields))
    .map((task) => {
      const needs = NEEDS_KEYS.flatMap((key) => task.fields[key] ?? []).map(textOf);
      return { ...task, needs: needs.filter((need) => names.has(need)) };
    });
  const faults = orderFaults(waiting);

  const items: Item[] = [];
  while (waiting.length > 0) {
    const next = readyTasks(waiting, new Set())[0] ?? waiting[0]!;
    items.push(next.item);
    waiting.splice(waiting.indexOf(next), 1);
  }
  return { items, hasMarks: true, faults };
}

function itemOf(entry: Node, key: string, markKey: string, done: string): Item {
  const parts = (findNodeAtLocation(entry, ['subtasks'])?.children ?? []).filter(
    (part) => part.type === 'object' && isOpen(fieldsOf(part)[markKey]),
  );
  const texts = [describe(fieldsOf(entry), '#'), ...parts.map((part) => describe(fieldsOf(part), '## Subtask'))];
  const marks = parts.flatMap((part) => markOf(part, `${key} ${headingOf(fieldsOf(part))}`, markKey, done));
  return { text: texts.join('\n\n'), marks: [...markOf(entry, key, markKey, done), ...marks] };
}

function markOf(entry: Node, key: string, markKey: string, done: string): Mark[] {
  const value = findNodeAtLocation(entry, [markKey]);
  if (value) return [{ key, offset: value.offset, length: value.length, done }];
  const last = entry.children?.at(-1);
  return last ? [{ key, offset: last.offset + last.length, length: 0, done: `, "${markKey}": ${done}` }] : [];
}

/** As JSON, and in the file's own word where it has one. */
function doneValue(marks: readonly unknown[]): string {
  const words = marks.filter((mark) => typeof mark === 'string');
  return JSON.stringify(words.length === 0 || (words.find((word) => FINISHED.test(word)) ?? 'done'));
}

function describe(fields: Fields, lead: string): string {
  const paragraphs = Object.entries(fields).flatMap(([key, value]) => {
    const text = Array.isArray(value) ? value.map((each) => `\n- ${textOf(each)}`).join('') : ` ${textOf(value)}`;
    return UNSHOWN.has(key) || key === titleKeyOf(fields) || text.trim() === '' ? [] : `${key}:${text}`;
  });
  return [`${lead} ${headingOf(fields)}`, ...paragraphs].join('\n\n');
}

function headingOf(fields: Fields): string {
  return `${textOf(fields.id)} ${textOf(fields[titleKeyOf(fields) ?? 'title'])}`.trim();
}

function titleKeyOf(fields: Fields): string | undefined {
  return TITLE_KEYS.find((key) => typeof fields[key] === 'string');
}

function isMark(value: unknown): boolean {
  return typeof value === 'boolean' || typeof value === 'string';
}

function isOpen(mark: unknown): boolean {
  return typeof mark === 'string' ? !FINISHED.test(mark) && !SET_ASIDE.test(mark) && mark !== 'true' : mark !== true;
}

function fieldsOf(node: Node): Fields {
  return getNodeValue(node) as Fields;
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);
}
