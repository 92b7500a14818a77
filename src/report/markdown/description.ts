import { haltForPerson, isGate, runTitle } from '../../ledger/queries.js';
import type { RunView } from '../../ledger/run-view.js';
import { counted, formatMoney, formatSpend } from '../../text/format.js';
import { PAGE_FILE } from '../html/page.js';
import { proofSentences } from '../proof.js';
import { oneLine } from '../terminal/style.js';
import { account } from './account.js';
import { alert, type Block, blocks, bullets, details, facts } from './blocks.js';
import { calloutAlert, leftOutPatches } from './callouts.js';
import { BODY_BYTES, byteLength, cutToFit } from './fit.js';
import { statusLine } from './status.js';
import { gateCommand } from './steps.js';
import { code, fenced, quote, unlinked, withoutDirectives } from './text.js';

export interface Extras {
  /** Every run on the pull request, oldest first. Without them, the one run is all. */
  readonly runs?: readonly RunView[];
  readonly template?: string;
  /** The text of the goal's check, if an agent wrote it, in this run or an earlier one. */
  readonly goalCheck?: string;
  /** False for `GITHUB_TOKEN`, whose pushes start no workflow. */
  readonly startsCi?: boolean;
}

const TITLE_BYTES = 200;
const GATE_BYTES = 3000;
const REPLIES_BYTES = { least: 2000, most: 24_000 };
const GATES_SHOWN = 3;
const PROOFS_SHOWN = 10;

const CI_NOTE = `**Your own CI does not start by itself here,** because the work is pushed with \`GITHUB_TOKEN\`, so required checks will wait.
To start it, approve the waiting workflow runs below or, if there are none, close and reopen this pull request once the run is complete.
With Gantry's \`app-id\` and \`app-private-key\` inputs, it starts on every push.`;

export function pullRequestTitle(view: RunView): string {
  return cutToFit(oneLine(runTitle(view)), TITLE_BYTES, (title) => unlinked(withoutDirectives(title))) || 'Gantry run';
}

/** The pull request's body. What changes at every step is left to the progress comment, which saves requests. */
export function description(view: RunView, { runs = [view], template, goalCheck, startsCi }: Extras): string {
  const [first = view] = runs;
  const whole = asOneRun(runs);
  const checks = bullets([
    `**Status:** ${statusLine(runs.at(-1) ?? view)}`,
    `**Gate:** ${gates(whole)}`,
    ...proofLines(runs),
  ]);
  const revisions = runs.length > 1 ? `, and ${counted(runs.length - 1, 'revision')}` : '';
  const { run, pattern } = first.started;

  const render = (repliesBytes: number, check: string): string => {
    const body = blocks(
      calloutAlert(whole),
      account({ runs, template, checks, repliesBytes, purpose: quote(purpose(first), 3000) }),
      leftOutPatches(whole),
      goalCheckBlock(check, Infinity),
      details('The gate, which an agent wrote', script(written(whole, 'bin/gate'), GATE_BYTES)),
      startsCi === false && alert('NOTE', CI_NOTE),
      facts(
        `**Spend:** ${spend(whole)}`,
        `Run ${code(run, 300)}, by Gantry's ${code(pattern, 100)} pattern${revisions}`,
      ),
      `For every prompt, transcript and diff on one page, run ${code(`gantry report ${run}`, 320)}, or open ${code(PAGE_FILE)} in the job's artifact, if the workflow uploads one.`,
    );
    return withoutDirectives(body);
  };
  // The replies get the room that the goal's check leaves, and that is cut only when they have next to none.
  const room = BODY_BYTES - byteLength(render(0, goalCheck ?? '')) - 1000;
  const repliesBytes = Math.min(Math.max(room, REPLIES_BYTES.least), REPLIES_BYTES.most);
  const body = cutToFit(goalCheck ?? '', BODY_BYTES, (check) => render(repliesBytes, check));
  return blocks(first.origin.issue !== undefined && `Closes #${first.origin.issue}.`, body);
}

/** The last run, with what the earlier ones did and spent. A revision takes none of their warnings away. */
function asOneRun(runs: readonly RunView[]): RunView {
  const costs = runs.flatMap(({ spent }) => spent.costUsd ?? []);
  return {
    ...runs.at(-1)!,
    steps: runs.flatMap(({ steps }) => steps),
    warnings: [...new Set(runs.flatMap(({ warnings }) => warnings))],
    ignoredFiles: runs.flatMap(({ ignoredFiles }) => ignoredFiles),
    spent: {
      sessions: runs.reduce((sum, { spent }) => sum + spent.sessions, 0),
      costUsd: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined,
    },
  };
}

/** A revision's proof speaks of its own change alone, so the earlier ones stay beside it. */
function proofLines(runs: readonly RunView[]): string[] {
  const lines = runs.flatMap((view, index) => {
    const sentences = proofSentences(view).join(' ');
    const of = runs.length === 1 ? '' : index === 0 ? ', before revisions' : ` of revision ${index}`;
    return sentences ? `**Proof${of}:** ${sentences}` : [];
  });
  return lines.slice(-PROOFS_SHOWN);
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
