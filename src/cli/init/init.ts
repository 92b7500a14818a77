import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readConfig } from '../../catalog/config.js';
import { readText } from '../../catalog/files.js';
import { checkoutRoot } from '../../git/user-checkout.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { adviceLines, selfTestLines, type WrittenFile } from './advice.js';
import { type Choices, DEFAULT_CHOICES, TRIGGER_KINDS } from './choices.js';
import { WORKFLOWS_FOLDER } from './ci/files.js';
import { containerWarning } from './containers.js';
import { examine } from './examine.js';
import { mainWorkflow, matrixWorkflow, NAMES, selfTestWorkflow, type WorkflowFile } from './workflows.js';

export interface InitOptions extends Partial<Choices> {
  readonly setup?: string;
  readonly gate?: string;
  readonly matrix?: boolean;
  readonly force?: boolean;
}

export async function init(named: readonly string[], options: InitOptions, context: Context): Promise<void> {
  const { matrix, force, setup, gate, ...given } = options;
  const root = await repositoryRoot(context);
  const configured = readConfig(root);
  const choices: Choices = { ...DEFAULT_CHOICES, agent: configured.agent ?? DEFAULT_CHOICES.agent, ...given };

  const screen = new Screen(context, 'stdout');
  const selfTest = named.includes('selftest') ? [selfTestWorkflow(choices)] : [];
  const kinds = TRIGGER_KINDS.filter((kind) => named.includes(kind) || (named.length === 0 && !matrix));
  if (kinds.length === 0 && !matrix) {
    screen.print(selfTestLines(choices, write(root, selfTest, force), screen.style));
    return;
  }

  const examination = examine(root);
  const found = examination.project.inputs;
  // The action reads the configuration too, and an input would hide it.
  const unlessConfigured = (name: 'setup' | 'gate' | 'sandbox', value?: string): string | undefined =>
    configured[name] === undefined ? value : undefined;
  const inputs = {
    ...found,
    setup: setup ?? unlessConfigured('setup', found.setup),
    gate: gate ?? unlessConfigured('gate', found.gate),
    // The job installs the sandbox, so it should stop if that has not worked.
    sandbox: unlessConfigured('sandbox', choices.enterpriseServer ? undefined : 'required'),
  };
  const project = { ...examination.project, inputs };

  const workflows = [
    ...(kinds.length > 0 ? [mainWorkflow(kinds, choices, project)] : []),
    ...(matrix ? [matrixWorkflow(choices, project)] : []),
    ...selfTest,
  ];
  const files = write(root, workflows, force);

  const done = {
    ...examination,
    hasTests: examination.hasTests || gate !== undefined,
    choices,
    project,
    configured,
    files,
    kinds: [...kinds, ...(matrix ? ['matrix' as const] : [])],
    lacksGoal: kinds.includes('goal') && !existsSync(join(root, choices.goal)),
    superseded: kinds
      .slice(1)
      .map((kind) => `${WORKFLOWS_FOLDER}/${NAMES[kind].file}`)
      .filter((path) => existsSync(join(root, path))),
    warning: await containerWarning(root, context.env, { ...configured, gate: inputs.gate ?? configured.gate }),
  };
  screen.print(adviceLines(done, screen.style));
}

/** All of them, or none. */
function write(root: string, workflows: WorkflowFile[], force = false): WrittenFile[] {
  const files = workflows.map(({ name, text }) => {
    const path = `${WORKFLOWS_FOLDER}/${name}`;
    const existing = readText(join(root, path), path);
    return { path, text, changed: text !== existing, exists: existing !== undefined };
  });

  const inTheWay = files.filter(({ changed, exists }) => changed && exists).map(({ path }) => path);
  if (inTheWay.length > 0 && !force) {
    throw new Refusal(`This would overwrite ${inTheWay.join(', ')}, so nothing was written. To go ahead, add --force.`);
  }
  mkdirSync(join(root, WORKFLOWS_FOLDER), { recursive: true });
  for (const { path, text, changed } of files) if (changed) writeFileSync(join(root, path), text);
  return files;
}

async function repositoryRoot({ cwd, env }: Context): Promise<string> {
  const root = await checkoutRoot(cwd, env);
  if (root === undefined)
    throw new Refusal(`${cwd} is not in a git repository. Run this in the project that is to get the workflows.`);
  return root;
}
