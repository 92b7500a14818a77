import { posix } from 'node:path';
import type { Item, TaskList } from './item.js';

const BOM = '\uFEFF';

/** Where the tools that write a folder of plans keep its list. Their other files hold boxes that are no work. */
const LIST_FILES = ['tasks.md', 'tasks.json', 'prd.json', 'tasks/tasks.json', 'todo.md'];

export function listFileAmong(files: readonly string[]): string | undefined {
  return LIST_FILES.flatMap((name) => files.find((file) => file.toLowerCase() === name) ?? [])[0];
}

export function isJson(name: string, text: string): boolean {
  return posix.extname(name).toLowerCase() === '.json' || /^\s*(\{\s*"|\[\s*\{)/.test(text);
}

/** Undefined for JSON in no known shape. The parsers are loaded here, since most commands read no list. */
export async function readList(name: string, text: string, tag?: string): Promise<TaskList | undefined> {
  if (isJson(name, text)) return (await import('./json-list.js')).readJsonList(text, tag);
  return (await import('./markdown-list.js')).readMarkdownList(text);
}

/** The file with these items marked as done, and every other byte as it was. */
export async function ticked(name: string, saved: string, items: readonly Item[], tag?: string): Promise<string> {
  const bom = saved.startsWith(BOM) ? BOM : '';
  const text = saved.slice(bom.length);
  const keys = new Set(items.flatMap(({ marks }) => marks.map(({ key }) => key)));
  const marks = ((await readList(name, text, tag))?.items ?? []).flatMap((item) => item.marks);

  const lastFirst = marks.filter(({ key }) => keys.has(key)).sort((a, b) => b.offset - a.offset);
  return (
    bom +
    lastFirst.reduce(
      (rest, { offset, length, done }) => rest.slice(0, offset) + done + rest.slice(offset + length),
      text,
    )
  );
}
