import { haltForPerson, isGate } from '../../ledger/queries.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { formatSpend } from '../../text/format.js';
import { stopCard } from '../card.js';
import { proofSentences } from '../proof.js';
import { oneLine } from '../terminal/style.js';
import { blocks, bullets, facts, link } from './blocks.js';
import { cardMarkdown } from './card.js';
import { BODY_BYTES, cutToFit } from './fit.js';
import type { Links } from './links.js';
import { progressComment } from './progress.js';
import { gateCommand, stepName, stepTime } from './steps.js';
import { code, inline, output, quote } from './text.js';

export interface CheckReport {
  readonly name: string;
  readonly conclusion: 'success' | 'failure' | 'action_required';
  readonly output: { readonly title: string; readonly summary: string; readonly text?: string };
}

const TITLE_BYTES = 200;

/** A gate that ran or a review that gave a verdict. A reused gate ran nothing, and the one that it reused has a check. */
export function isJudgement(step: StepView): boolean {
  return isGate(step) ? step.result !== undefined && !step.result.reused : step.result?.verdict !== undefined;
}

export function stepCheck(view: RunView, step: StepView, links: Links): CheckReport {
  const { verdict, excerpt = '', reason, flaky } = step.result ?? {};
  const passed = step.status === 'succeeded' && verdict?.passed !== false;
  const colour = passed ? `Green${flaky ? ', but only on a retry' : ''}` : `Red${reason ? `: ${reason}` : ''}`;
  const text = verdict ? quote(verdict.note ?? '', BODY_BYTES) : excerpt.trim() && output(excerpt, BODY_BYTES);
  return {
    name: `gantry / ${step.step}`,
    conclusion: passed ? 'success' : 'failure',
    output: {
      title: title(verdict ? `Verdict: ${verdict.value}` : colour),
      summary: blocks(
        facts(stepName(step), code(gateCommand(view, step) ?? ''), stepTime(step), link('Job', links.job)),
        step.summary && inline(step.summary),
      ),
      text: text || undefined,
    },
  };
}

/** The check for the run as a whole, once it has ended or paused. */
export function runCheck(view: RunView, links: Links): CheckReport {
  const halt = currentHalt(view);
  const flaw = view.ci ? `${view.ci.workflow} is red` : 'with failed tasks';
  const ending = view.completed?.green ? 'Complete' : `Complete, but ${flaw}`;
  const needsPerson = haltForPerson(view);
  return {
    name: 'gantry',
    conclusion: halt?.pause ? 'action_required' : view.completed?.green ? 'success' : 'failure',
    output: {
      title: title(halt ? stopCard(view, halt).title : `${ending}: ${formatSpend(view.spent)}`),
      summary: needsPerson
        ? blocks(bullets(proofSentences(view)), cardMarkdown(view, needsPerson, links))
        : progressComment(view, links),
    },
  };
}

function title(text: string): string {
  return cutToFit(oneLine(text), TITLE_BYTES, String);
}
