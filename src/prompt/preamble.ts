import { bound } from './bound.js';
import type { Briefing, RunFacts } from './material.js';
import { bullets, fenced, fillTemplate, joinBlocks, placeholdersIn, section } from './template.js';

const HISTORY_ENTRIES = 20;
const HISTORY_ENTRY_CHARS = 1_200;
/** Room for five of the longest notes, or for many short ones. */
const OPERATOR_NOTES_CHARS = 40_000;
export const OPERATOR_NOTE_CHARS = 8_000;
const GATE_CHARS = 3_000;
const ENVIRONMENT_CHARS = 20_000;

/** What every worker is told before its prompt. Its size does not grow with the run. */
export function renderPreamble({ preamble, facts, sourcePlan }: Briefing): string {
  const environment = joinBlocks([
    section(
      'This session',
      bullets([...places(facts, sourcePlan?.path), ...aboutPlan(facts), ...limits(facts), ...facts.notices]),
    ),
    section('What the gate runs', facts.gateScript ? fenced(bound(facts.gateScript, GATE_CHARS)) : ''),
    section('The environment', joinBlocks(facts.environment.map((text) => bound(text, ENVIRONMENT_CHARS)))),
    section('The run so far', latest(facts.history, HISTORY_ENTRIES, HISTORY_ENTRY_CHARS)),
    section('Notes from the people who run this', latestNotes(facts.operatorNotes)),
  ]);

  const template = placeholdersIn(preamble).has('ENVIRONMENT') ? preamble : `${preamble}\n\n{{ENVIRONMENT}}`;
  return fillTemplate(template, (name) => (name === 'ENVIRONMENT' ? environment : undefined));
}

function places(facts: RunFacts, plan?: string): string[] {
  const lines = [
    `You are the step \`${facts.step}\` of the run \`${facts.run}\`.`,
    `The worktree, where you work: \`${facts.worktree}\``,
    `The orchestration directory, which holds the run's own files: \`${facts.orchestration}\``,
  ];
  if (facts.taskDirectory !== facts.orchestration) lines.push(`This task's directory: \`${facts.taskDirectory}\``);
  if (plan !== undefined) lines.push(`The plan behind the whole run: \`${plan}\``);
  if (facts.repository !== undefined)
    lines.push(`The user's own checkout, whose project files you leave alone: \`${facts.repository}\``);
  return lines;
}

function aboutPlan({ plan: { location, list } = {} }: RunFacts): string[] {
  const lines = [];
  if (location)
    lines.push(
      `In the project, that plan is \`${location}\`. A specification or design that belongs to it may lie beside it.`,
    );
  if (list?.open) {
    lines.push(
      `\`${list.file}\` marks what is done${list.tag ? ` (the tag in use is \`${list.tag}\`)` : ''}. Build nothing that is ticked, done or set aside. The open items are the work, as the text around them describes it. Leave the marks as they are.`,
    );
  }
  return lines;
}

function limits(facts: RunFacts): string[] {
  const lines = [];
  if (facts.readOnly) {
    lines.push('This session is read-only: its changes to the worktree are discarded, and only its outputs are kept.');
  }
  if (facts.sandboxed) lines.push("You are in a sandbox, in which git's own files are read-only.");
  if (facts.protected.length > 0) {
    lines.push(`Protected, so a change stops the run: ${facts.protected.map((path) => `\`${path}\``).join(', ')}`);
  }
  return lines;
}

function latestNotes(notes: readonly string[]): string {
  let room = OPERATOR_NOTES_CHARS;
  const fitting = notes.toReversed().filter((note) => (room -= Math.min(note.length, OPERATOR_NOTE_CHARS)) >= 0);
  return latest(notes, fitting.length, OPERATOR_NOTE_CHARS);
}

function latest(entries: readonly string[], count: number, entryChars: number): string {
  const shown = entries.slice(-count).map((entry) => bound(entry, entryChars));
  return bullets(entries.length > count ? ['(Earlier entries are left out.)', ...shown] : shown);
}
