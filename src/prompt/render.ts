import { bound } from './bound.js';
import { showChange } from './change.js';
import { Exhibits } from './exhibits.js';
import type { Briefing, DeclaredOutput } from './material.js';
import { renderPreamble } from './preamble.js';
import { bullets, fenced, fillTemplate, joinBlocks, placeholdersIn, section } from './template.js';

const DOCUMENT_CHARS = 100_000;
const DIFF_CHARS = 80_000;
const LOG_CHARS = 16_000;
const WEAKENING_CHARS = 8_000;

/** Supplied values that quote the project's files, and so need a fence. */
const QUOTED = new Set(['PLAN_CHANGE_DIFF', 'FILES']);

/** What is appended when the prompt has no placeholder for it, and under which heading. */
const HEADINGS: Readonly<Record<string, string>> = {
  POSITION_CLAUSE: 'Where things stand',
  INPUTS: 'Inputs',
  DIFF: 'The change',
  GATE_PATH: 'The gate that judges your work',
  GATE_OUTPUT: 'What the red gate printed',
  OUTPUTS: 'Outputs',
};

type Fillers = ReadonlyMap<string, () => string>;

/** The whole text that a session is given: the preamble, the prompt, and whatever the prompt has no place for. */
export function renderBriefing(briefing: Briefing): string {
  const { prompt } = briefing;
  const fillers = fillersFor(briefing);
  const placed = 'template' in prompt ? placeholdersIn(prompt.template) : new Set<string>();

  const body =
    'template' in prompt
      ? fillTemplate(prompt.template, (name) => fillers.get(name)?.())
      : `# Your task\n\n${prompt.prose}`;
  const appendix = owedTo(briefing)
    .filter((name) => !placed.has(name))
    .map((name) => section(headingOf(name), fillers.get(name)!()));

  return `${joinBlocks([renderPreamble(briefing), body, ...appendix])}\n`;
}

/** Lazy, because what a placeholder shows depends on what has been shown before it. */
function fillersFor(briefing: Briefing): Fillers {
  const { inputs, task, sourcePlan, judgingGate } = briefing;
  const exhibits = new Exhibits();
  const subject = (): string => exhibits.show(inputs[0] ?? task ?? sourcePlan, DOCUMENT_CHARS);
  const unseenInputs = (): Briefing['inputs'] => inputs.filter((input) => !exhibits.has(input));

  const builtIn = {
    PLAN: subject,
    BRIEF: subject,
    SOURCE_PLAN: () => exhibits.show(sourcePlan, DOCUMENT_CHARS),
    INPUTS: () => exhibits.showAll(unseenInputs(), DOCUMENT_CHARS),
    OUTPUTS: () => bullets(briefing.outputs.map(describeOutput)),
    ORCH: () => briefing.facts.taskDirectory,
    GATE_PATH: () => (judgingGate ? fenced(judgingGate) : 'No gate step resolves for this task.'),
    GATE_OUTPUT: () => exhibits.show(briefing.redGate, LOG_CHARS),
    DIFF: () => showDiff(briefing, exhibits),
    SCOPED_PLAN_FILES: () => bullets(briefing.planDirectories.map((path) => `\`${path}\``)),
  };

  const fillers = new Map<string, () => string>(Object.entries(builtIn));
  for (const [name, value] of Object.entries(briefing.supplied)) {
    fillers.set(name, () => (QUOTED.has(name) ? exhibits.show({ text: value }, DIFF_CHARS) : bound(value, LOG_CHARS)));
  }
  for (const [name, value] of Object.entries(briefing.text)) {
    fillers.set(name, () => bound(value.trim(), DOCUMENT_CHARS));
  }
  return fillers;
}

/** What the session must be shown, whether or not its prompt asks for it. */
function owedTo({ prompt, text, supplied, judgingGate }: Briefing): string[] {
  // A template's author chose whether to name the gate. A task's prose has no way to.
  const gate = 'prose' in prompt && judgingGate ? ['GATE_PATH'] : [];
  const given = [...Object.keys(text), ...Object.keys(supplied)];
  return [...new Set([...given, 'INPUTS', 'DIFF', ...gate, 'GATE_OUTPUT', 'OUTPUTS'])];
}

function headingOf(name: string): string {
  if (Object.hasOwn(HEADINGS, name)) return HEADINGS[name]!;
  return name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll('_', ' ');
}

function showDiff({ diff, weakenings }: Briefing, exhibits: Exhibits): string {
  const change = diff ? exhibits.once(showChange(diff)) : '';
  if (weakenings.length === 0) return change;

  return joinBlocks([
    change,
    'These changes may have made the gate easier to pass. Each needs a reason in the brief:',
    bound(bullets(weakenings), WEAKENING_CHARS),
  ]);
}

function describeOutput(output: DeclaredOutput): string {
  const { description, schema } = output;
  const advice = [description?.trim(), schema && `It holds JSON that satisfies this schema: ${JSON.stringify(schema)}`];
  return [placeOf(output), advice.filter(Boolean).join(' ')].filter(Boolean).join('. ');
}

function placeOf({ name, path, values, required }: DeclaredOutput): string {
  const label = `\`${name}\`${required ? ' (required)' : ''}`;
  if (path.endsWith('/')) return `${label}: files in the directory \`${path}\``;
  if (values === undefined) return `${label}: the file \`${path}\``;

  const words = values.map((value) => `\`${value}\``).join(' or ');
  return `${label}: the file \`${path}\`, holding the word ${words} and nothing else`;
}
