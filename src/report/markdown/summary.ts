import { haltForPerson, runTitle } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { proofSentences } from '../proof.js';
import { blocks, bullets, details } from './blocks.js';
import { calloutAlert, leftOutPatches } from './callouts.js';
import { cardMarkdown } from './card.js';
import { type Extras, goalCheckBlock } from './description.js';
import { byteLength } from './fit.js';
import { whereTheWorkIs } from './issue.js';
import type { Links } from './links.js';
import { totals, workDone } from './progress.js';
import { reviewComments } from './reviews.js';
import { statusLine } from './status.js';
import { fenced, inline } from './text.js';

/** Past 1 MiB, GitHub drops the whole summary. These and the smaller parts stay well under that. */
const TREE_BYTES = 300_000;
export const CHECK_BYTES = 100_000;
const DIAGRAM_BYTES = 50_000;
const REVIEW_PAGES = 4;

interface SummaryExtras extends Pick<Extras, 'goalCheck'> {
  /** The pattern in Mermaid. */
  readonly diagram?: string;
}

export function jobSummary(view: RunView, links: Links, { goalCheck, diagram }: SummaryExtras = {}): string {
  const halt = haltForPerson(view);
  const handover = currentHalt(view)?.pause?.note;
  const summary = blocks(
    `## ${inline(runTitle(view))}`,
    halt ? cardMarkdown(view, halt, links) : blocks(`### ${statusLine(view)}`, handover && inline(handover)),
    whereTheWorkIs(view, links),
    bullets(proofSentences(view)),
    calloutAlert(view),
    leftOutPatches(view),
    goalCheckBlock(goalCheck, CHECK_BYTES),
    totals(view, {}),
    workDone(view, TREE_BYTES),
    details("The reviewers' notes", blocks(...reviewComments(view).slice(-REVIEW_PAGES))),
    // Half a diagram would not draw.
    details('The pattern', diagram && byteLength(diagram) < DIAGRAM_BYTES && fenced(diagram, Infinity, 'mermaid')),
  );
  return `${summary}\n`;
}
