import { CONFIG_FILE } from '../../catalog/config.js';
import type { Settings } from '../../options/settings.js';
import { columns, indented, oneLine, paragraphs, type Style, wrapped } from '../../report/terminal/style.js';
import { type Choices, DEFAULT_CHOICES, keyFor, type TriggerKind } from './choices.js';
import type { Project } from './project.js';

export interface Initialisation {
  readonly choices: Choices;
  readonly configured: Partial<Settings>;
  /** The file that the commands were worked out from. */
  readonly evidence?: string;
  readonly project: Project;
  readonly kinds: readonly (TriggerKind | 'matrix')[];
  readonly files: readonly { readonly path: string; readonly changed: boolean }[];
  readonly goalExists: boolean;
}

/** What was written, and what only a person can do. */
export function adviceLines(done: Initialisation, style: Style): string[] {
  const { choices, project, configured, evidence, kinds, files } = done;
  const command = (name: 'setup' | 'gate', otherwise: string): string[] => {
    const fromFile = configured[name] && `${configured[name]} (from ${CONFIG_FILE})`;
    return [style.paint.dim(name), oneLine(project.inputs[name] || fromFile || otherwise)];
  };
  const numbered = (text: string, index: number): string[] =>
    wrapped(text, style.width - 5).map((line, at) => (at === 0 ? `${index + 1}. ${line}` : `   ${line}`));

  return paragraphs(
    [
      `The workflows run these commands${evidence ? `, going by ${evidence}` : ''}. --setup and --gate change them.`,
      ...indented(columns([command('setup', 'none'), command('gate', 'none, so an agent will write one')])),
    ],
    columns(files.map(({ path, changed }) => [changed ? style.paint.green('Wrote') : 'Unchanged', path])),
    [style.paint.bold('Next:'), ...indented(chores(done).flatMap(numbered))],
    [style.paint.bold('Then, to start a run:'), ...indented(kinds.map((kind) => howToStart(kind, choices)))],
  );
}

function chores({ choices, kinds, goalExists }: Initialisation): string[] {
  const { action, agent, enterpriseServer, goal } = choices;
  const lacksGoal = !goalExists && kinds.includes('goal');
  return [
    action === DEFAULT_CHOICES.action &&
      `Replace OWNER in ${action} with the account that holds Gantry's repository. --action does that for you.`,
    `Add the secret ${keyFor(agent).secret}, under Settings, Secrets and variables, Actions.`,
    'Switch on "Allow GitHub Actions to create and approve pull requests", under Settings, Actions, General.',
    enterpriseServer && 'Install bubblewrap on your runners. Without it, agents and gates are not confined.',
    lacksGoal &&
      `Write ${goal}, which says what should stay true, or delete the workflow's schedule: it fails without one.`,
    'Commit the workflows to the default branch.',
  ].filter((chore) => typeof chore === 'string');
}

function howToStart(kind: TriggerKind | 'matrix', { goal }: Choices): string {
  return {
    plan: 'Run the workflow "Gantry" from the Actions tab, with the path of a plan.',
    issues: 'Give an issue the label "gantry".',
    goal: `Wait for 03:23 UTC, when ${oneLine(goal)} is checked each night.`,
    matrix: 'Run the workflow "Gantry matrix" from the Actions tab, with a file of tasks.',
  }[kind];
}
