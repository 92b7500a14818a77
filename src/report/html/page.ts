import { runTitle } from '../../ledger/queries.js';
import type { StepView } from '../../ledger/run-view.js';
import { graph } from './graph.js';
import { Markup, markup } from './markup.js';
import { outcome } from './outcome.js';
import type { ReportedRun } from './path.js';
import { SCRIPT } from './script.js';
import { spend } from './spend.js';
import { stepList, type StepTexts } from './steps.js';
import { STYLE } from './style.js';
import { scheduleOf, timeline } from './timeline.js';

/** The page's name in a job's artifact. */
export const PAGE_FILE = 'report.html';

const NO_NETWORK = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/** A run as one page that needs no other file. Only the search needs its script. */
export function reportPage(run: ReportedRun, texts: ReadonlyMap<StepView, StepTexts>): string {
  const { view } = run;
  const schedule = scheduleOf(view);
  const sections = [
    ['timeline', 'Timeline', timeline(schedule)],
    ['spend', 'Cost and time', spend(view)],
    ['path', 'Path taken', graph(run)],
    ['steps', 'Steps', stepList(view, texts)],
  ] as const;

  return markup`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${NO_NETWORK}" />
        <title>${runTitle(view)} · Gantry</title>
        ${new Markup(`<style>${STYLE}</style>`)}
      </head>
      <body>
        ${outcome(view, schedule.lengthMs)}
        <nav>${sections.map(([id, heading]) => markup`<a href="#${id}">${heading}</a>`)}</nav>
        ${sections.map(([id, heading, body]) => markup`<section id="${id}"><h2>${heading}</h2>${body}</section>`)}
        ${new Markup(`<script>${SCRIPT}</script>`)}
      </body>
    </html>`.source;
}
