import { posix } from 'node:path';

/** The tasks that a plan lists by itself. */
export interface TaskList {
  /** The work that is still to do, in the order in which to do it. */
  readonly items: readonly Item[];
  /** The list says what is done, with boxes or with a field. */
  readonly hasMarks: boolean;
  /** Why the items cannot be put in order. */
  readonly faults?: readonly string[];
}

export interface Item {
  readonly text: string;
  /** Its own mark, and those of its open parts. */
  readonly marks: readonly Mark[];
}

/** The edit that marks one entry as done. */
export interface Mark {
  /** Finds the same entry in a copy of the file that has been edited since. */
  readonly key: string;
  readonly offset: number;
  readonly length: number;
  readonly done: string;
}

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

/** Gives each wording a key that tells it from earlier entries of the same wording. */
export function keyMaker(): (wording: string) => string {
  const counts = new Map<string, number>();
  return (wording) => {
    counts.set(wording, (counts.get(wording) ?? 0) + 1);
    return `${counts.get(wording)} ${wording}`;
  };
}
