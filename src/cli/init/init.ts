import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readConfig } from '../../catalog/config.js';
import { readText } from '../../catalog/files.js';
import { checkoutRoot } from '../../git/user-checkout.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { adviceLines } from './advice.js';
import { type Choices, DEFAULT_CHOICES, TRIGGER_KINDS } from './choices.js';
import type { Project } from './project.js';
import { survey } from './survey.js';
import { mainWorkflow, matrixWorkflow, type WorkflowFile } from './workflows.js';

export interface InitOptions extends Partial<Choices> {
  readonly setup?: string;
  readonly gate?: string;
  readonly matrix?: boolean;
  readonly force?: boolean;
}

const DIRECTORY = '.github/workflows';

export async function init(named: readonly string[], options: InitOptions, context: Context): Promise<void> {
  const { matrix, force, setup, gate, ...given } = options;
  const root = await repositoryRoot(context);
  const configured = readConfig(root);
  const choices: Choices = { ...DEFAULT_CHOICES, agent: configured.agent ?? DEFAULT_CHOICES.agent, ...given };

  const { evidence, node, tool, ...found } = survey(root) ?? {};
  // The action reads the configuration too, and an input would hide it.
  const unlessConfigured = (name: 'setup' | 'gate' | 'sandbox', value?: string): string | undefined =>
    configured[name] === undefined ? value : undefined;
  const project: Project = {
    inputs: {
      setup: setup ?? unlessConfigured('setup', (found as { setup?: string }).setup),
      gate: gate ?? unlessConfigured('gate', (found as { gate?: string }).gate),
      sandbox: unlessConfigured('sandbox', choices.enterpriseServer ? undefined : 'required'),
    },
    steps: [
      ...(node ? [{ step: { uses: 'actions/setup-node@v6', with: { 'node-version': node } } }] : []),
      ...(tool ? [{ step: { run: tool } }] : []),
    ],
    services: {},
    env: {},
    watched: ['CI'],
  };

  const kinds = TRIGGER_KINDS.filter((kind) => named.includes(kind) || (named.length === 0 && !matrix));
  const workflows = [
    ...(kinds.length > 0 ? [mainWorkflow(kinds, choices, project)] : []),
    ...(matrix ? [matrixWorkflow(choices, project)] : []),
  ];
  const files = write(root, workflows, force);

  const screen = new Screen(context, 'stdout');
  const goalExists = existsSync(join(root, choices.goal));
  const all = [...kinds, ...(matrix ? ['matrix' as const] : [])];
  screen.print(adviceLines({ choices, project, configured, evidence, kinds: all, files, goalExists }, screen.style));
}

/** All of them, or none. */
function write(root: string, workflows: WorkflowFile[], force = false): { path: string; changed: boolean }[] {
  const files = workflows.map(({ name, text }) => {
    const path = `${DIRECTORY}/${name}`;
    const existing = readText(join(root, path), path);
    return { path, text, changed: text !== existing, exists: existing !== undefined };
  });

  const inTheWay = files.filter(({ changed, exists }) => changed && exists).map(({ path }) => path);
  if (inTheWay.length > 0 && !force) {
    throw new Refusal(`This would overwrite ${inTheWay.join(', ')}, so nothing was written. To go ahead, add --force.`);
  }
  mkdirSync(join(root, DIRECTORY), { recursive: true });
  for (const { path, text, changed } of files) if (changed) writeFileSync(join(root, path), text);
  return files;
}

async function repositoryRoot({ cwd, env }: Context): Promise<string> {
  const root = await checkoutRoot(cwd, env);
  if (root === undefined)
    throw new Refusal(`${cwd} is not in a git repository. Run this in the project that is to get the workflows.`);
  return root;
}
