import type { About } from '../ledger/run-events.js';
import { ABOUT_PROMPT } from '../pattern/stage.js';
import { bound, clampLine } from './bound.js';
import { Exhibits } from './exhibits.js';
import type { Material } from './material.js';
import { fenced, fillTemplate, joinBlocks, placeholdersIn } from './template.js';

/** The run's frozen prompts, by id. */
type Prompts = Readonly<Record<string, string>>;

const MATERIAL_CHARS = 24_000;
const TASK_CHARS = 4_000;
const TITLE_CHARS = 80;
const SUBJECT_CHARS = 72;
const SUMMARY_CHARS = 300;
const STOP_BODY_CHARS = 800;
const COMMIT_BODY_CHARS = 2_000;
const DESCRIPTION_BYTES = 6_000;
const REPLY_CHARS = 500;

export const DESCRIBE_PROMPT = 'describe';

/** A commit is read by the project's people, who need no primer on Gantry's words. */
export function commitPrompt(prompts: Prompts, { diff, task }: { diff: string; task?: string }): string {
  return fill(prompts['commit'], { DIFF: quote(diff), BRIEF: quote(task ?? '', TASK_CHARS) });
}

export function gateSummaryPrompt(prompts: Prompts, { gate }: { gate: string }): string {
  return forReaders(prompts, 'summarize-gate', { GATE: quote(gate) });
}

export function reviewSummaryPrompt(prompts: Prompts, { review, diff }: { review: string; diff: string }): string {
  return forReaders(prompts, 'summarize-review', { REVIEW: quote(review), DIFF: quote(diff) });
}

export function stopCardPrompt(prompts: Prompts, { bundle }: { bundle: string }): string {
  return forReaders(prompts, 'stop-summary', { STOP_BUNDLE: quote(bundle) });
}

export function aboutPrompt(prompts: Prompts, { plan, inputs }: { plan: string; inputs: readonly Material[] }): string {
  return forReaders(prompts, ABOUT_PROMPT, { PLAN: plan, INPUTS: new Exhibits().showAll(inputs, MATERIAL_CHARS) });
}

export interface PullRequestMaterial {
  readonly title: string;
  readonly template?: string;
  /** The description from before a revision. */
  readonly earlier?: string;
  readonly replies: readonly string[];
  readonly diff: string;
}

export function descriptionPrompt(prompts: Prompts, material: PullRequestMaterial): string {
  const { title, template = '', earlier = '', replies, diff } = material;
  const share = Math.max(REPLY_CHARS, Math.floor(MATERIAL_CHARS / replies.length));
  return forReaders(prompts, DESCRIBE_PROMPT, {
    TITLE: quote(title),
    TEMPLATE: quote(template),
    EARLIER: quote(earlier),
    REPLIES: quote(replies.map((reply) => bound(reply, share)).join('\n\n'), 2 * MATERIAL_CHARS),
    DIFF: quote(diff, 2 * MATERIAL_CHARS),
  });
}

/** One that is far too long has not followed its prompt, and the sessions' own words serve better. */
export function parseDescription(reply: string): string | undefined {
  const text = linesOf(unfenced(reply)).join('\n');
  return text !== '' && Buffer.byteLength(text) <= DESCRIPTION_BYTES ? text : undefined;
}

/** A subject that is too long is prose about the diff, not a message, so the caller's own is better. */
export function parseCommitMessage(reply: string): string | undefined {
  const [first = '', ...rest] = linesOf(unfenced(reply));
  const subject = first.trim();
  if (subject === '' || subject.length > SUBJECT_CHARS || subject.endsWith(':')) return undefined;

  // Trailers are the engine's to write: it reads them back to tell its commits from a person's.
  const body = rest.filter((line) => !/^\s*Gantry-[\w-]+\s*:/i.test(line)).join('\n');
  return joinBlocks([subject, body.length > COMMIT_BODY_CHARS ? '' : body]);
}

export function parseSummary(reply: string): string | undefined {
  return clampLine(linesOf(unfenced(reply)).join(' '), SUMMARY_CHARS) || undefined;
}

/** Exactly a title line and one paragraph. Anything else is refused, for the mechanical card to be used. */
export function parseStopCard(reply: string): { title: string; body: string } | undefined {
  const [first = '', ...rest] = linesOf(reply);
  const title = first.trim();
  const paragraph = rest.join('\n').trim();
  const body = paragraph.replace(/\s+/g, ' ');

  const isMarkedUp = /```|~~~|^\s*(?:#|[-*>] )/m.test(reply);
  const isOneParagraph = body !== '' && !/\n\s*\n/.test(paragraph);
  const fits = title.length <= TITLE_CHARS && body.length <= STOP_BODY_CHARS;
  return !isMarkedUp && isOneParagraph && fits ? { title, body } : undefined;
}

export function parseAbout(reply: string): About | undefined {
  const [opening = '', ...blocks] = linesOf(unfenced(reply))
    .join('\n')
    .split(/^## task +/im);

  const tasks = blocks.flatMap((block) => {
    const [id = '', ...lines] = block.split('\n');
    const card = parseCard(lines.join('\n'));
    return card === undefined ? [] : [[id.replaceAll('`', '').trim().replace(/\.md$/i, ''), card] as const];
  });

  // Only a heading counts as the title, so that a refusal or a greeting does not name the run.
  const run = parseCard(/^# [^]*/m.exec(opening)?.[0] ?? '');
  if (run === undefined && tasks.length === 0) return undefined;
  return { title: run?.title, description: run?.blurb, tasks: Object.fromEntries(tasks) };
}

function forReaders(prompts: Prompts, id: string, values: Record<string, string>): string {
  const template = prompts[id] ?? '';
  const primed = placeholdersIn(template).has('READER_PREAMBLE') ? template : `{{READER_PREAMBLE}}\n\n${template}`;
  return fill(primed, { ...values, READER_PREAMBLE: prompts['reader-preamble']?.trim() ?? '' });
}

function fill(template = '', values: Record<string, string>): string {
  return `${fillTemplate(template, (name) => (Object.hasOwn(values, name) ? values[name] : undefined))}\n`;
}

function quote(text: string, maxChars = MATERIAL_CHARS): string {
  return text.trim() === '' ? '' : fenced(bound(text, maxChars));
}

function parseCard(text: string): { title: string; blurb?: string } | undefined {
  const [first = '', ...rest] = linesOf(text);
  const title = clampLine(first.replace(/^#+ /, ''), TITLE_CHARS);
  return title === '' ? undefined : { title, blurb: clampLine(rest.join(' '), SUMMARY_CHARS) || undefined };
}

function unfenced(reply: string): string {
  return /^```.*\r?\n([^]*)```$/.exec(reply.trim())?.[1] ?? reply;
}

/** Without control characters, which neither git nor a terminal should be handed. */
function linesOf(text: string): string[] {
  return text
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trim()
    .split('\n');
}
