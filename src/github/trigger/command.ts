import type { Budgets } from '../../ledger/origin.js';
import { Refusal } from '../../pattern/refusal.js';

const VERBS = ['resume', 'restart', 'approve', 'revise', 'pause', 'abort'] as const;

export interface Command {
  /** Any other word asks for help. */
  readonly verb: (typeof VERBS)[number] | 'help';
  /** All that follows the verb. */
  readonly text: string;
}

export const HELP = `| Command | Does |
|---|---|
| \`/gantry resume [note]\` | Continues after a stop or a pause. Takes \`max-sessions=\`, \`max-cost-usd=\` and \`max-jobs=\`. |
| \`/gantry approve [value] [note]\` | Answers the question that the run asks. |
| \`/gantry revise [note]\` | Works the note, the open review comments and the failed checks into a finished pull request. |
| \`/gantry pause\`, \`/gantry abort\` | Halts the run at its next boundary. |
| \`/gantry restart\` | Begins again, on a new branch. |`;

/** A command opens its comment, so that quoting one, or writing about one, does nothing. */
export function parseCommand(comment: string): Command | undefined {
  const match = /^\s*\/gantry(?:\s+(\S+)([^]*))?\s*$/i.exec(comment.replace(/\r\n?/g, '\n'));
  if (!match) return undefined;
  const [, word = '', text = ''] = match;
  return { verb: VERBS.find((verb) => verb === word.toLowerCase()) ?? 'help', text: text.trim() };
}

const BUDGET_NAMES = new Map<string, keyof Budgets>([
  ['max-sessions', 'maxSessions'],
  ['max-cost-usd', 'maxCostUsd'],
  ['max-jobs', 'maxJobs'],
]);

/** Takes each `max-…=` word out of a resume's text. What is left is the note. */
export function splitBudgets(text: string): { budgets: Budgets; note: string } {
  const budgets: { -readonly [Name in keyof Budgets]: number } = {};
  const note = text.replace(/(?<=^|\s)(?:--)?(max-[a-z-]+)=(\S*) */g, (_word, name: string, given: string) => {
    const budget = BUDGET_NAMES.get(name);
    if (!budget) throw new Refusal(`There is no budget called ${name}. Use ${[...BUDGET_NAMES.keys()].join(', ')}.`);

    const value = Number(given.replace(/^\$/, ''));
    const valid = budget === 'maxCostUsd' ? Number.isFinite(value) : Number.isInteger(value);
    if (!valid || value <= 0) throw new Refusal(`${name} takes a number above zero, as in ${name}=100.`);
    budgets[budget] = value;
    return '';
  });
  return { budgets, note: note.trim() };
}
