import { distance } from 'fastest-levenshtein';
import type { Budgets } from '../../ledger/origin.js';
import { Refusal } from '../../pattern/refusal.js';

const VERBS = ['resume', 'restart', 'approve', 'revise', 'update', 'note', 'pause', 'abort', 'help'] as const;

export interface Command {
  /** A `request` is a sentence in plain words. */
  readonly verb: (typeof VERBS)[number] | 'request';
  /** All that follows the verb, or the whole of a request. */
  readonly text: string;
}

export const HELP = `| Command | Does |
|---|---|
| \`/gantry <what to do, in a sentence>\` | Builds it: in a new pull request for an issue, or on this pull request's branch. |
| \`/gantry revise [note]\` | Works the note, the open review comments and the failed checks into the pull request. |
| \`/gantry update\` | Merges the base branch in, and runs the gate. |
| \`/gantry resume [note]\` | Continues after a stop or a pause. Takes \`max-sessions=\`, \`max-cost-usd=\`, \`max-monthly-cost-usd=\` and \`max-jobs=\`. |
| \`/gantry note <text>\` | Tells the agents something, without stopping the run. |
| \`/gantry approve [value] [note]\` | Answers the question that the run asks. |
| \`/gantry pause\`, \`/gantry abort\` | Halts the run at its next boundary. |
| \`/gantry restart\` | Begins again, on a new branch. |`;

/** One letter from a command, and yet a likely way to begin a sentence. */
const ORDINARY_WORDS = ['parse', 'about', 'cause', 'updates', 'updated', 'not', 'node', 'none', 'vote', 'tone'];
/** These are written with no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{4}/u;

/** A command opens its comment, so that quoting one, or writing about one, does nothing. */
export function parseCommand(comment: string): Command | undefined {
  const match = /^\s*\/gantry(?:\s+(\S+)([^]*))?\s*$/i.exec(comment.replace(/\r\n?/g, '\n'));
  if (!match) return undefined;
  const [, first = '', rest = ''] = match;
  const [word, text] = [first.toLowerCase(), rest.trim()];

  const verb = VERBS.find((each) => each === word);
  if (verb && !(verb === 'update' && text)) return { verb, text };
  const isSentence = text !== '' || UNSPACED.test(word);
  return isSentence && (verb || !isMistyped(word))
    ? { verb: 'request', text: (first + rest).trim() }
    : { verb: 'help', text };
}

/** A slip of the keyboard must not start a paid run: a letter more, fewer or wrong, or two that have changed places. */
function isMistyped(word: string): boolean {
  const letters = (text: string): string => [...text].sort().join('');
  const bare = word.replace(/^\p{P}+|\p{P}+$/gu, '');
  const isNear = (verb: string): boolean => distance(bare, verb) <= (letters(bare) === letters(verb) ? 2 : 1);
  return !ORDINARY_WORDS.includes(bare) && VERBS.some(isNear);
}

const BUDGET_NAMES = new Map<string, keyof Budgets>([
  ['max-sessions', 'maxSessions'],
  ['max-cost-usd', 'maxCostUsd'],
  ['max-monthly-cost-usd', 'maxMonthlyCostUsd'],
  ['max-jobs', 'maxJobs'],
]);

/** Takes each `max-…=` word out of a resume's text. What is left is the note. */
export function splitBudgets(text: string): { budgets: Budgets; note: string } {
  const budgets: { -readonly [Name in keyof Budgets]: number } = {};
  const note = text.replace(/(?<=^|\s)(?:--)?(max-[a-z-]+)=(\S*) */g, (_word, name: string, given: string) => {
    const budget = BUDGET_NAMES.get(name);
    if (!budget) throw new Refusal(`There is no budget called ${name}. Use ${[...BUDGET_NAMES.keys()].join(', ')}.`);

    const value = Number(given.replace(/^\$/, ''));
    const valid =
      budget === 'maxCostUsd' || budget === 'maxMonthlyCostUsd' ? Number.isFinite(value) : Number.isInteger(value);
    if (!valid || value <= 0) throw new Refusal(`${name} takes a number above zero, as in ${name}=100.`);
    budgets[budget] = value;
    return '';
  });
  return { budgets, note: note.trim() };
}
