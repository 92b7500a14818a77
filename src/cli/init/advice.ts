import { CONFIG_FILE } from '../../catalog/config.js';
import type { Settings } from '../../options/settings.js';
import { clampLine } from '../../prompt/bound.js';
import { columns, indented, oneLine, paragraphs, printable, type Style, wrapped } from '../../report/terminal/style.js';
import { type Choices, DEFAULT_CHOICES, keyFor, type TriggerKind } from './choices.js';
import { nameOf } from './ci/take.js';
import type { Examination } from './examine.js';

export interface WrittenFile {
  readonly path: string;
  readonly changed: boolean;
}

export interface Initialisation extends Examination {
  readonly choices: Choices;
  readonly configured: Partial<Settings>;
  readonly kinds: readonly (TriggerKind | 'matrix')[];
  readonly files: readonly WrittenFile[];
  readonly lacksGoal: boolean;
  /** Earlier workflows that hear the same events as the new one. */
  readonly superseded: readonly string[];
  readonly warning?: string;
}

const ALLOW_PULL_REQUESTS =
  'Switch on "Allow GitHub Actions to create and approve pull requests", under Settings, Actions, General.';

/** What was taken, what was written, and what only a person can do. */
export function adviceLines(done: Initialisation, style: Style): string[] {
  const { choices, ci, kinds, files, warning } = done;
  return paragraphs(
    section('Taken from your CI:', takenLines(done, style), style),
    section(
      'Left out:',
      ci.leftOut.flatMap((text) => hanging('- ', text, style)),
      style,
    ),
    commandLines(done, style),
    warning === undefined ? [] : hanging('Warning: ', warning, style).map((line) => style.paint.yellow(line)),
    fileLines(files, style),
    nextLines(chores(done), style),
    section(
      'Then, to start a run:',
      kinds.map((kind) => howToStart(kind, choices)),
      style,
    ),
  );
}

export function selfTestLines(choices: Choices, files: readonly WrittenFile[], style: Style): string[] {
  const chores = [
    replaceOwner(choices),
    ALLOW_PULL_REQUESTS,
    'Commit the workflow to the default branch.',
    `Run "Gantry self-test" from the Actions tab. It needs no key. It starts a second run, whose summary has the results.`,
  ];
  return paragraphs(fileLines(files, style), nextLines(chores, style));
}

function fileLines(files: readonly WrittenFile[], { paint }: Style): string[] {
  return columns(files.map(({ path, changed }) => [changed ? paint.green('Wrote') : 'Unchanged', path]));
}

function nextLines(chores: readonly (string | false)[], style: Style): string[] {
  const numbered = chores.filter((chore) => chore !== false).flatMap((text, at) => hanging(`${at + 1}. `, text, style));
  return section('Next:', numbered, style);
}

function replaceOwner({ action }: Choices): string | false {
  return (
    action === DEFAULT_CHOICES.action &&
    `Replace OWNER in ${action} with the account that holds Gantry's repository. --action does that for you.`
  );
}

function section(title: string, lines: readonly string[], { paint }: Style): string[] {
  return lines.length > 0 ? [paint.bold(title), ...indented(lines)] : [];
}

function hanging(mark: string, text: string, { width }: Style): string[] {
  const lines = wrapped(oneLine(text), width - mark.length - 2);
  return lines.map((line, at) => (at === 0 ? mark : ' '.repeat(mark.length)) + line);
}

function takenLines({ ci }: Initialisation, style: Style): string[] {
  const steps = ci.steps.map(({ step }) => nameOf(step.uses) || clampLine(String(step.run), 30));
  const parts = { jobs: ci.jobs, services: Object.keys(ci.services), env: Object.keys(ci.env), steps };
  return Object.entries(parts)
    .filter(([, names]) => names.length > 0)
    .flatMap(([part, names]) => hanging(part.padEnd(10), names.join('; '), style));
}

function commandLines({ project, configured, evidence }: Initialisation, style: Style): string[] {
  const rows = (name: 'setup' | 'gate', otherwise: string): string[][] => {
    const fromFile = configured[name] && `${configured[name]} (from ${CONFIG_FILE})`;
    const lines = printable(project.inputs[name] || fromFile || otherwise).split('\n');
    return lines.map((line, at) => [at === 0 ? style.paint.dim(name) : '', line]);
  };
  const source = evidence.length > 0 ? `, going by ${evidence.join(', ')}` : '';
  return [
    ...hanging('', `The workflow runs these commands${source}. --setup and --gate change them.`, style),
    ...indented(columns([...rows('setup', 'none'), ...rows('gate', 'none, so an agent will write one')])),
  ];
}

function chores({ choices, ci, hasTests, project, lacksGoal, superseded }: Initialisation): (string | false)[] {
  const { agent, enterpriseServer, goal } = choices;
  return [
    replaceOwner(choices),
    !hasTests && !!project.inputs.gate && 'Check that the gate runs your tests: none of its commands looks like it.',
    'Run gantry doctor, which tries these commands on this machine.',
    `Add the secret ${keyFor(agent).secret}, under Settings, Secrets and variables, Actions.`,
    ALLOW_PULL_REQUESTS,
    enterpriseServer && 'Install bubblewrap on your runners. Without it, agents and gates are not confined.',
    lacksGoal &&
      `Write ${goal}, which says what should stay true, or delete the workflow's schedule: it fails without one.`,
    ci.names.length === 0 &&
      'When you have a CI workflow, put its name under workflow_run, so that Gantry repairs its failures.',
    superseded.length > 0 &&
      `Delete ${superseded.join(' and ')}, once the runs that began there are merged: the new workflow hears the same events.`,
    'Commit the workflow to the default branch.',
    "To try GitHub's side with no key, run: gantry init selftest",
  ];
}

function howToStart(kind: TriggerKind | 'matrix', { goal }: Choices): string {
  return {
    plan: 'Run the workflow "Gantry" from the Actions tab, with a plan or a prompt.',
    issues: 'Give an issue the label "gantry", or comment /gantry and a request.',
    goal: `Wait for 03:23 UTC, when ${oneLine(goal)} is checked each night.`,
    matrix: 'Run the workflow "Gantry matrix" from the Actions tab, with a file of tasks.',
  }[kind];
}
