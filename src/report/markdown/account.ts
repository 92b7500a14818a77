import { leftUndone } from '../../ledger/left-undone.js';
import { type Reply, repliesOf, sinceDescribed } from '../../ledger/replies.js';
import type { RunView } from '../../ledger/run-view.js';
import { counted } from '../../text/format.js';
import { splitReply } from './answers.js';
import { type Block, blocks, details } from './blocks.js';
import { type Section, sectionsOf } from './sections.js';
import { code, inline, prose, quote } from './text.js';

export interface Account {
  /** The pull request's runs, oldest first. */
  readonly runs: readonly RunView[];
  /** The repository's pull request template, without its comments. */
  readonly template?: string;
  /** How the work was checked, in Gantry's own words. */
  readonly checks: string;
  /** What stands in where no session has said anything. */
  readonly purpose: string;
  readonly repliesBytes: number;
}

const ASKS_WHAT = /summary|descri|overview|purpose|\bwhat\b|^(proposed )?changes?\b/i;
const ASKS_HOW_TESTED = /\btest|verif|validat/i;
const BOX = /^([\s>]*(?:[-*+]|\d+[.)])\s+)\[[ x]\]/gim;

const SECTION_BYTES = 4000;
const LEAST_REPLY_BYTES = 700;
/** For a reply's label and the blank lines around it. */
const LABEL_BYTES = 300;

/** What was done and how it was checked, under the headings of the repository's template if it has one. */
export function account({ runs, template = '', checks, purpose, repliesBytes }: Account): string {
  const { description = '', undescribed } = sinceDescribed(runs);
  const [opening, ...written] = sectionsOf(description.replace(new RegExp(`${BOX.source}.*`, 'gim'), ''));
  const described = runs.slice(0, runs.length - undescribed.length);
  const bytes = described.length > 0 && undescribed.length > 0 ? repliesBytes / 2 : repliesBytes;
  const isRevised = undescribed.some(
    ({ origin, steps }) => origin.revises && steps.some(({ kind }) => kind === 'agent'),
  );
  const summary = blocks(
    isRevised && '_This work has been revised. Where the accounts below differ, the later one holds._',
    prose(opening?.body ?? '', SECTION_BYTES),
    quotedReplies(undescribed, bytes),
  );

  // Nobody has looked at what a box claims, whatever the template came with.
  const form = sectionsOf(template.replace(BOX, '$1[ ]'));
  const forSummary = form.find(({ title }) => ASKS_WHAT.test(title) && !ASKS_HOW_TESTED.test(title));
  const forChecks = form.find(({ title }) => ASKS_HOW_TESTED.test(title));
  const lead = blocks(
    summary || (description === '' && purpose),
    ...written
      .filter((section) => section.body && !form.some((each) => isSame(each, section)))
      .map(({ title, body }) => blocks(`### ${inline(title, 200)}`, prose(body, SECTION_BYTES))),
    undone(runs),
  );

  return blocks(
    !forSummary && lead,
    ...form.map((section) => {
      const answers = written.filter((each) => isSame(each, section)).map(({ body }) => prose(body, SECTION_BYTES));
      return filledIn(section, blocks(...answers, section === forSummary && lead, section === forChecks && checks));
    }),
    !forChecks && blocks('### How it was checked', checks),
    details(
      'What the builders and reviewers said, from which a model wrote the above',
      quotedReplies(described, bytes),
    ),
  );
}

/** In the builders' own words, whatever a model made of them. A revision may have done it since. */
function undone(runs: readonly RunView[]): Block {
  return blocks(
    ...runs.map((view, index) => {
      const text = quote(
        leftUndone(view)
          .map((each) => each.text)
          .join('\n\n'),
        SECTION_BYTES / runs.length,
      );
      return (
        text && blocks(`**The builder left undone${index < runs.length - 1 ? ', before a revision' : ''}:**`, text)
      );
    }),
  );
}

/** An answer takes the place of the template's own words, but for its boxes, which are for a person to tick. */
function filledIn({ heading, body, checklists }: Section, answer: string): string {
  if (answer) return blocks(heading, answer, ...checklists);
  return blocks(heading, body || (heading && '_Not filled in._'));
}

function isSame(one: Section, other: Section): boolean {
  const letters = ({ title }: Section): string => title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return letters(one) !== '' && letters(one) === letters(other);
}

/** When they do not all fit, each is cut, and then the earliest give way. */
function quotedReplies(runs: readonly RunView[], maxBytes: number): Block {
  const all = runs
    .flatMap((view) =>
      repliesOf(view).map((reply) => ({ label: labelOf(view, reply), text: withoutThreads(view, reply) })),
    )
    .filter(({ text }) => text !== '');
  const shown = all.slice(Math.max(0, all.length - Math.floor(maxBytes / (LEAST_REPLY_BYTES + LABEL_BYTES))));
  return blocks(
    shown.length < all.length && `Not shown: what ${counted(all.length - shown.length, 'earlier session')} said.`,
    ...shown.map(({ label, text }) => blocks(label, quote(text, Math.floor(maxBytes / shown.length) - LABEL_BYTES))),
  );
}

/** The answers to review threads are in those threads, and mean little elsewhere. */
function withoutThreads({ origin }: RunView, { text }: Reply): string {
  return origin.feedback?.threads.length ? splitReply(text).general : text;
}

function labelOf({ tasks, origin, started }: RunView, { by, step: { task } }: Reply): string {
  const where = tasks.size > 1 && task !== undefined ? ` of ${code(task, 200)}` : '';
  return `**The ${by}${where}${origin.revises ? `, in a revision (${inline(started.source?.title ?? '', 100)})` : ''}:**`;
}
