import { runTitle } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { currentHalt } from '../../ledger/view.js';
import { formatDuration, formatTime, shortCommit } from '../../text/format.js';
import { calloutsBesideCard, groupCallouts } from '../callouts.js';
import { type StopCard, stopCard } from '../card.js';
import { proofSentences } from '../proof.js';
import { spell } from '../terminal/card.js';
import { type Content, type Markup, markup } from './markup.js';
import { money, type Tone } from './step-facts.js';

/** The top of the page: how the run ended, what proves it, and what to look at before trusting it. */
export function outcome(view: RunView, workingMs: number): Markup {
  const { started, spent, completed, pull } = view;
  const [tone, status] = statusOf(view);
  const halt = currentHalt(view);
  const tasks = [...view.tasks.values()].filter(({ children }) => children.length === 0);
  const figures = {
    'Tasks done': tasks.length > 0 && `${tasks.filter((task) => task.status === 'done').length} of ${tasks.length}`,
    Sessions: String(spent.sessions),
    Cost: money(spent.costUsd) || 'Unknown',
    'Working time': formatDuration(workingMs),
  };
  const proof = proofSentences(view);

  return markup`<header>
    <p class="badge ${tone}">${status}</p>
    <h1>${runTitle(view)}</h1>
    <p class="dim">
      Run <code>${started.run}</code> · pattern <code>${started.pattern}</code> · commit
      <code>${shortCommit(view.head)}</code> · started ${formatTime(view.startedAt)}
      ${pull && /^https?:/.test(pull.url) && markup`· <a href="${pull.url}">pull request #${pull.number}</a>`}
    </p>
    ${completed && markup`<p>${completed.note}</p>`} ${halt && card(stopCard(view, halt), started.run, tone)}
    ${panel('Proof', 'plain', proof.length > 0 ? proof : ['This run has no proof.'])}
    ${groupCallouts(calloutsBesideCard(view)).map(({ heading, callouts }) =>
      panel(
        heading,
        'warn',
        callouts.map(({ subject, detail }) => markup`<code>${subject}</code>: ${detail}`),
      ),
    )}
    ${panel('Warnings', 'warn', view.warnings)} ${panel('Notes from people', 'plain', view.notes)}
    <dl class="figures">
      ${Object.entries(figures).map(([name, value]) => value && markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}
    </dl>
  </header>`;
}

function statusOf({ status, completed }: RunView): [Tone, string] {
  switch (status) {
    case 'complete':
      return completed?.green ? ['good', 'Complete'] : ['warn', 'Complete, not green'];
    case 'stopped':
      return ['bad', 'Stopped'];
    case 'paused':
      return ['warn', 'Paused'];
    case 'running':
      return ['plain', 'Unfinished'];
  }
}

function card({ title, explanation, cause, evidence, next }: StopCard, run: string, tone: Tone): Markup {
  return markup`<div class="panel ${tone}">
    <h3>${title}</h3>
    ${[explanation, cause].map((text) => text && markup`<p class="prose">${text}</p>`)}
    ${evidence.map(({ label, text }) => markup`<details><summary>${label}</summary><pre>${text}</pre></details>`)}
    <p>${next.advice}</p>
    <pre>${spell(next.command, run).join('\n')}</pre>
  </div>`;
}

function panel(heading: string, tone: Tone, items: readonly Content[]): Content {
  if (items.length === 0) return undefined;
  return markup`<div class="panel ${tone}">
    <h3>${heading}</h3>
    <ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>
  </div>`;
}
