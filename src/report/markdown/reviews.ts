import type { RunView, StepView } from '../../ledger/run-view.js';
import { shortCommit } from '../../text/format.js';
import { blocks, facts } from './blocks.js';
import { BODY_BYTES, leadingThatFit } from './fit.js';
import { byEnd, stepIcon, stepName } from './steps.js';
import { inline, quote } from './text.js';

const NOTE_BYTES = 8000;

/** Every verdict with its note, in as many comments as they need. A new verdict changes only the last. */
export function reviewComments(view: RunView): string[] {
  const entries = view.steps
    .filter(({ result }) => result?.verdict)
    .sort(byEnd)
    .map(reviewEntry);

  const pages: string[] = [];
  while (entries.length > 0) {
    const page = entries.splice(0, leadingThatFit(entries, BODY_BYTES).length);
    pages.push(blocks(pages.length === 0 ? '### Reviews' : `### Reviews, part ${pages.length + 1}`, ...page));
  }
  return pages;
}

function reviewEntry(step: StepView): string {
  const { value = '', note = '' } = step.result?.verdict ?? {};
  const verdict = `${stepIcon(step)} **${inline(value, 100)}**`;
  return blocks(facts(verdict, stepName(step), shortCommit(step.head)), quote(note, NOTE_BYTES));
}
