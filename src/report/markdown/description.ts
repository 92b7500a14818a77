import { haltForPerson, isGate, runTitle } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { counted, formatMoney, formatSpend } from '../../text/format.js';
import { oneLine } from '../terminal/style.js';
import { alert, type Block, blocks, bullets, details } from './blocks.js';
import { calloutAlert, leftOutPatches } from './callouts.js';
import { BODY_BYTES, byteLength, cutToFit } from './fit.js';
import { statusLine } from './status.js';
import { gateCommand } from './steps.js';
import { code, fenced, quote, unlinked, withoutDirectives } from './text.js';

export interface Extras {
  /** The pattern in Mermaid. */
  readonly diagram?: string;
  /** The text of the goal's check, if an agent wrote it, in this run or an earlier one. */
  readonly goalCheck?: string;
  /** False for `GITHUB_TOKEN`, whose pushes start no workflow. */
  readonly startsCi?: boolean;
}

const TITLE_BYTES = 200;
const GATE_BYTES = 3000;
const DIAGRAM_BYTES = 9000;
const GATES_SHOWN = 3;

const CI_NOTE = `**Your own CI does not start by itself here,** because the work is pushed with \`GITHUB_TOKEN\`, so required checks will wait.
To start it, approve the waiting workflow runs below or, if there are none, close and reopen this pull request once the run is complete.
With Gantry's \`app-id\` and \`app-private-key\` inputs, it starts on every push.`;

export function pullRequestTitle(view: RunView): string {
  return cutToFit(oneLine(runTitle(view)), TITLE_BYTES, (title) => unlinked(withoutDirectives(title))) || 'Gantry run';
}

/** The pull request's body. What changes at every step is left to the progress comment, which saves requests. */
export function description(view: RunView, { diagram, goalCheck, startsCi }: Extras): string {
  const { started, origin } = view;
  const above = blocks(
    quote(purpose(view), 3000),
    bullets([
      `**Status:** ${statusLine(view)}`,
      `**Gate:** ${gates(view)}`,
      `**Spend:** ${spend(view)}`,
      `**Run:** ${code(started.run, 300)}, by Gantry's ${code(started.pattern, 100)} pattern`,
    ]),
    calloutAlert(view),
    leftOutPatches(view),
  );
  const below = blocks(
    details('The gate, which an agent wrote', script(written(view, 'bin/gate'), GATE_BYTES)),
    startsCi === false && alert('NOTE', CI_NOTE),
    // Half a diagram would not draw.
    details('The pattern', diagram && byteLength(diagram) < DIAGRAM_BYTES && fenced(diagram, Infinity, 'mermaid')),
  );
  // The goal's check has all the room that is left.
  const body = cutToFit(goalCheck ?? '', BODY_BYTES, (check) => {
    return withoutDirectives(blocks(above, goalCheckBlock(check, Infinity), below));
  });
  return blocks(origin.issue !== undefined && `Closes #${origin.issue}.`, body);
}

/** Nobody should trust a goal on the word of a check that they have not read. */
export function goalCheckBlock(text: string | undefined, maxBytes: number): Block {
  const check = script(text, maxBytes);
  return check && blocks("**The goal's check,** which an agent wrote. The goal counts as met when it exits 0:", check);
}

/** The plan's opening, without a first line that the title repeats. */
function purpose(view: RunView): string {
  const [first = '', ...rest] = (view.started.source?.excerpt ?? '').trim().split('\n');
  const repeats = first.replace(/^#+/, '').trim() === runTitle(view);
  return view.about.description ?? (repeats ? rest : [first, ...rest]).join('\n');
}

function gates(view: RunView): string {
  const used = view.steps.filter(isGate).map((step) => gateCommand(view, step));
  const commands = [...new Set([view.started.settings.gate, ...used])].filter((command) => command !== undefined);
  const shown = commands.slice(0, GATES_SHOWN).map((command) => code(command, 500));
  if (commands.length > shown.length) shown.push('and others');
  return shown.join(', ') || 'none has run yet';
}

function spend(view: RunView): string {
  if (view.completed || haltForPerson(view)) return formatSpend(view.spent);
  const { maxSessions, maxCostUsd } = view.settings;
  return `at most ${counted(maxSessions, 'session')} or ${formatMoney(maxCostUsd)}; the progress comment has the figure so far`;
}

function written({ steps }: RunView, path: string): string | undefined {
  const outputs = steps.flatMap(({ kind, result }) => (kind === 'agent' ? Object.values(result?.outputs ?? {}) : []));
  return outputs.findLast((output) => output.path === path)?.text;
}

/** An escape character is shown and not obeyed, so that no part of the script is hidden. */
function script(text: string | undefined, maxBytes: number): Block {
  return text && fenced(text.replaceAll('\u001b', '␛'), maxBytes, 'bash');
}
