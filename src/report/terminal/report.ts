import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { lastLines } from '../../text/format.js';
import { calloutsBesideCard, groupCallouts } from '../callouts.js';
import { stopCard } from '../card.js';
import { proofSentences } from '../proof.js';
import { cardLines, noteLines, type RunPlace } from './card.js';
import { quoted } from './lines.js';
import { indented, paragraphs, type Style, wrapped } from './style.js';
import { fullTree } from './tree.js';

export interface RunStatus extends RunPlace {
  /** The time, while a process advances the run. */
  readonly liveAt?: string;
}

const CALLOUTS_SHOWN = 10;
const OUTPUT_LINES = 30;

/** Where a run stands: its tree, what to look at, and how it ended or how to continue. */
export function reportLines(view: RunView, status: RunStatus, style: Style): string[] {
  return paragraphs(
    fullTree(view, style, { now: status.liveAt ?? lastMoved(view) }),
    proofSentences(view).flatMap((sentence) => wrapped(sentence, style.width)),
    ...calloutBlocks(view, style),
    endingLines(view, status, style),
  );
}

/** What is added to a finished run later, such as a summary, does not make it longer. */
function lastMoved(view: RunView): string {
  return (view.completed && view.steps.at(-1)?.endedAt) ?? currentHalt(view)?.at ?? view.updatedAt;
}

function calloutBlocks(view: RunView, style: Style): string[][] {
  const { paint, width } = style;
  const groups = groupCallouts(calloutsBesideCard(view)).map(({ heading, callouts }) => ({
    heading,
    items: callouts.map(({ subject, detail, output }) => [
      ...indented(wrapped(`${subject}: ${detail}`, width - 2)),
      ...(output ? quoted(lastLines(output, OUTPUT_LINES), style) : []),
    ]),
  }));
  if (view.warnings.length > 0)
    groups.push({ heading: 'Warnings', items: view.warnings.map((text) => indented(wrapped(text, width - 2))) });

  return groups.map(({ heading, items }) => [
    paint.yellow(`! ${heading}`),
    ...items.slice(0, CALLOUTS_SHOWN).flat(),
    ...(items.length > CALLOUTS_SHOWN ? [`  … and ${items.length - CALLOUTS_SHOWN} more, which --json lists`] : []),
  ]);
}

function endingLines(view: RunView, status: RunStatus, style: Style): string[] {
  const { paint } = style;
  const halt = currentHalt(view);
  if (halt) return cardLines(stopCard(view, halt), status, style);

  if (view.completed) {
    const title = view.completed.green ? paint.green('✓ Complete') : paint.yellow('! Complete, but not green');
    return [paint.bold(title), ...noteLines(view.completed.note, style)];
  }
  if (status.liveAt) return [paint.bold(paint.cyan('● Running'))];
  return [
    paint.bold(paint.yellow('‖ Unfinished: no process on this machine is advancing the run')),
    '  Finished steps are kept. To continue:',
    `    ${paint.cyan(`gantry resume ${status.id}`)}`,
  ];
}
