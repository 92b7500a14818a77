import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decodeText, filesUnder } from '../../catalog/files.js';
import { Refusal } from '../../pattern/refusal.js';
import { clampLine } from '../../prompt/bound.js';

export const LARGEST_PLAN = 5 * 1024 * 1024;
export const MOST_TASKS = 10_000;
const ATTACHMENT = /\.(png|jpe?g|gif|webp|ico|pdf|docx|xlsx|zip)$/i;

/** A plan as it was read, with `\n` line ends. */
export interface PlanText {
  readonly name: string;
  readonly text: string;
  /** What the run's id is made from, where that is more than `text`. */
  readonly identity?: string;
  readonly title: string;
  /** Where the source is a directory: its path, and its files. `text` is then all of them, each under its name. */
  readonly directory?: { readonly path: string; readonly files: readonly string[] };
  /** Images that came with the plan, by file name. */
  readonly attachments?: Readonly<Record<string, Uint8Array>>;
}

/** `label` is the path as the user gave it. */
export function readPlan(path: string, label: string): PlanText {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Refusal(`There is no plan at ${label}. Check the path, or write the plan there first.`);
  const name = basename(path).normalize();
  if (stats.isDirectory()) return readDirectory(path, label, name);

  insistOnSize(stats.size, label);
  const text = readProse(path);
  if (text.includes('\0')) throw new Refusal(`${label} is not UTF-8 text. Save it as plain text in UTF-8.`);
  if (text.trim() === '') throw new Refusal(`${label} is empty. Write in it what you want built.`);
  return { name, text: `${text.trimEnd()}\n`, title: titleOf(text) };
}

/** A file that a person or an agent wrote, whatever editor it came from. */
export function readProse(path: string): string {
  return decodeText(readFileSync(path), basename(path)).replace(/\r\n?/g, '\n');
}

export function titleOf(text: string): string {
  const body = text.replace(/^(---|\+\+\+)\n[^]*?\n\1\n/, '');
  return clampLine(/\S.*/.exec(body)?.[0].replace(/^#+\s*/, '') ?? '', 72);
}

function readDirectory(path: string, label: string, name: string): PlanText {
  const files = filesUnder(path);
  if (files.length === 0) throw new Refusal(`${label} holds no files. Put a task file in it for each task.`);
  if (files.length > MOST_TASKS)
    throw new Refusal(`${label} holds more than ${MOST_TASKS} files. Split it into several runs.`);
  insistOnSize(
    files.reduce((sum, file) => sum + statSync(join(path, file)).size, 0),
    label,
  );

  const joined = (read: (file: string) => string): string =>
    files.map((file) => `## ${file.normalize()}\n\n${read(join(path, file)).trimEnd()}\n`).join('\n');
  const text = joined((file) => (ATTACHMENT.test(file) ? '(Not text.)' : readProse(file)));
  // An image's bytes are shown to nobody, but stored runs have them in their ids.
  const identity = joined((file) => new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, '\n'));
  return { name, text, identity, title: name, directory: { path, files } };
}

function insistOnSize(bytes: number, label: string): void {
  if (bytes > LARGEST_PLAN) throw new Refusal(`${label} is over the limit of 5 MiB. Shorten it, and link to the rest.`);
}
