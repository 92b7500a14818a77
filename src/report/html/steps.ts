import type { RunView, StepView } from '../../ledger/run-view.js';
import { formatDuration, formatTime, shortCommit } from '../../text/format.js';
import { proofSentence } from '../proof.js';
import { type Content, type Markup, markup } from './markup.js';
import { anchorOf, costOf, labelOf, money, outcomeOf, timeOf, toneOf } from './step-facts.js';

/** What the ledger does not hold of a step. */
export interface StepTexts {
  readonly prompt?: string;
  readonly log?: string;
  /** The agent's own events, as JSON lines. */
  readonly events?: string;
  readonly diff?: string;
}

const DIFF_RUNS =
  /(?<file>^diff --git .*\n?)|(?<added>(?:^\+.*\n?)+)|(?<removed>(?:^-.*\n?)+)|(?<hunk>^@@.*\n?)|[^\n]+\n?|\n/gm;
const DIFF_HEADERS = /^(diff --git .*\n)((?:(?!index |diff |@@).*\n)*)index .*\n(?:--- .*\n\+\+\+ .*\n)?/gm;

export function stepList(view: RunView, texts: ReadonlyMap<StepView, StepTexts>): Markup {
  return markup`<div class="search">
      <input type="search" placeholder="Search prompts, transcripts, output and diffs" aria-label="Search the steps" />
      <output></output>
    </div>
    ${view.steps.map((step, index) => entry(view, step, index, texts.get(step) ?? {}))}`;
}

function entry(view: RunView, step: StepView, index: number, { prompt, log, events, diff }: StepTexts): Markup {
  const { kind, result, interruption, objections = [] } = step;
  const isSession = kind === 'agent' || kind === 'decoration';
  const facts = [
    formatTime(step.startedAt),
    step.stage,
    step.agent,
    step.model,
    result?.tokens && `${result.tokens.input} tokens in, ${result.tokens.output} out`,
    result?.commit && `commit ${shortCommit(step.head)}`,
  ];
  const patch = (result ?? interruption)?.patch;
  const remarks = [
    step.proof && result && proofSentence(step),
    step.summary,
    result?.reason,
    ...(result?.notes ?? []),
    patch && `Its work is kept in the run's ${patch}`,
  ];

  return markup`<details class="step" id="${anchorOf(index)}">
    <summary>
      <span class="number">${index + 1}</span>
      <span class="name"><i class="${toneOf(step)}"></i>${labelOf(step)} <small>${outcomeOf(step)}</small>
        ${objections.length > 0 && markup`<small class="badge warn">coached</small>`}</span>
      <span class="dim">${money(costOf(step))}</span>
      <span class="dim">${formatDuration(timeOf(view, step))}</span>
    </summary>
    <p class="dim">${facts.filter(Boolean).join(' · ')}</p>
    ${remarks.map((text) => text && markup`<p class="prose">${text}</p>`)}
    ${objections.map((text) => part('The coach objected', text, 'open'))}
    ${part('Command', step.command, 'open')}
    ${isSession && part('Reply', result?.excerpt, 'open')}
    ${Object.entries(result?.outputs ?? {}).map(([name, { value, text }]) => part(`Output ${name}`, value ?? text))}
    ${part('Prompt', prompt)}
    ${isSession ? part('Transcript', log) : part('Output', log ?? result?.excerpt, 'open')}
    ${part("The agent's raw events", events)}
    ${part('Diff', diff && coloured(diff), 'open')}
  </details>`;
}

function part(heading: string, content: Content, state?: 'open'): Content {
  if (!content) return undefined;
  return markup`<details class="part" ${state}><summary>${heading}</summary><pre>${content}</pre></details>`;
}

function coloured(diff: string): Content {
  return [...diff.replace(DIFF_HEADERS, '$1$2').matchAll(DIFF_RUNS)].map(({ 0: text, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    return kind ? markup`<span class="${kind}">${text}</span>` : text;
  });
}
