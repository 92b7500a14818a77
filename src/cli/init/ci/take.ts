import { posix } from 'node:path';
import { clampLine } from '../../../prompt/bound.js';
import type { Preparation, Variables } from '../project.js';
import { type Command, WORKSPACE } from '../script.js';
import { expressionsIn, isPortable } from './expressions.js';
import { NotTaken } from './files.js';
import type { CiJob, CiStep } from './jobs.js';
import { Notes } from './notes.js';
import { copiesProject, isPlumbing, type Role, roleOfAction, testsAsRoot, usesPackages } from './roles.js';
import { statementsOf } from './statements.js';

export interface CiCommand extends Command {
  readonly role: Role;
}

/** One job, sorted into what prepares the runner, what installs the project and what checks it. */
export interface Taken {
  readonly job: CiJob;
  readonly checkout?: Variables;
  readonly env: Variables;
  readonly steps: Preparation[];
  readonly setup: CiCommand[];
  readonly gate: CiCommand[];
  /** To be shown only if the job is used. */
  readonly notes: Notes;
}

const ALSO_A_VARIABLE = /\$\{\{ (github\.(?:workspace|sha|run_id|run_number|repository)|runner\.temp) \}\}/g;

export function take(job: CiJob): Taken {
  const notes = new Notes();
  const checkout = job.steps.find(({ uses }) => roleOfAction(nameOf(uses)) === 'checkout')?.with;
  if (checkout?.path) throw new NotTaken(`it checks the repository out into ${checkout.path}`);
  const taken: Taken = { job, checkout, env: literal(job.env, notes), steps: [], setup: [], gate: [], notes };

  const firstToPublish = job.steps.findIndex(publishes);
  const lastTest = job.steps.findLastIndex((step) => !publishes(step) && hasRole(step, 'test'));
  // A job that is named for its tests may have a build script called `deploy` before them.
  const end =
    firstToPublish < 0 ? Infinity : /test/i.test(job.title) ? Math.max(firstToPublish, lastTest + 1) : firstToPublish;
  for (const step of job.steps.slice(0, end)) {
    notes.collect(`${job.label}, ${describe(step)}`, () => {
      if (publishes(step)) throw new NotTaken('it may deploy or publish');
      if (step.uses === undefined) takeScript(step, taken);
      else takeAction(step, taken);
      return [];
    });
  }

  if (firstToPublish >= 0 && !taken.gate.some(({ role }) => role === 'test')) throw new NotTaken('it is a deployment');
  const firstLeft = job.steps[end];
  if (firstLeft) notes.add(`${job.label}, from ${describe(firstLeft)} on`, 'it deploys or publishes');
  return taken;
}

export function nameOf(uses: unknown): string {
  return typeof uses === 'string' ? uses.replace(/@.*/, '') : '';
}

function publishes(step: CiStep): boolean {
  return roleOfAction(nameOf(step.uses)) === 'publish' || hasRole(step, 'publish');
}

function hasRole({ run = '' }: CiStep, wanted: Role): boolean {
  return statementsOf(run).some(({ role }) => role === wanted);
}

function describe({ uses, run = '' }: CiStep): string {
  return uses === undefined ? `\`${clampLine(run.trim().split('\n')[0]!, 60)}\`` : nameOf(uses);
}

function takeAction(step: CiStep, { job, steps, notes, checkout }: Taken): void {
  const { id, name, uses = '', source } = step;
  const toolchains = job.steps.filter((each) => roleOfAction(nameOf(each.uses)) === 'toolchain');
  const givesVersions = expressionsIn(toolchains.map((each) => each.with)).some((each) =>
    each.includes(`steps.${id}.`),
  );
  const role = givesVersions ? 'toolchain' : roleOfAction(nameOf(uses));
  if (role === 'unknown') throw new NotTaken('it is no toolchain or cache, and a gate can run only commands');
  if (role === 'checkout' && step.with !== checkout) throw new NotTaken('it is a second checkout');
  if (role !== 'toolchain') return;

  const inputs = Object.entries(step.with).filter(([input, value]) => {
    const foreign = expressionsIn(value).find((each) => !isPortable(each));
    if (foreign && !/token/i.test(input)) throw new NotTaken(`it needs \`${foreign}\``);
    return !foreign && value !== '';
  });
  // What agents leave in a cached folder must not reach the workflows that restore it later.
  const restoreOnly = nameOf(uses).toLowerCase() === 'swatinem/rust-cache' && { 'save-if': false };
  steps.push({
    source,
    step: {
      id,
      name,
      uses: uses.replace(/^actions\/cache@/, 'actions/cache/restore@'),
      with: { ...Object.fromEntries(inputs), ...restoreOnly },
      env: literal(step.env, notes),
    },
  });
}

function takeScript(step: CiStep, taken: Taken): void {
  const { shell = 'bash' } = step;
  if (!/^(\S*\/)?(bash|sh)\b/.test(shell)) throw new NotTaken(`it is written for ${shell}`);

  const script = (step.run ?? '').replace(
    ALSO_A_VARIABLE,
    (_all, name: string) => `\${${name.replace('.', '_').toUpperCase()}}`,
  );
  const statements = statementsOf(script).filter(({ role }) => role !== 'report');
  if (statements.length === 0) return;
  const directory = posix.normalize((step['working-directory'] || '.').replace(WORKSPACE, '.')).replace(/\/$/, '');
  const [unknown] = expressionsIn([directory, statements]);
  if (unknown) throw new NotTaken(`it needs \`${unknown}\``);
  if (statements.some(({ text }) => testsAsRoot(text))) throw new NotTaken('it needs root, which a gate does not have');
  const isEssential = statements.some(({ role }) => role === 'test' || role === 'install');
  if (!isEssential && expressionsIn(step.env).some(isSecret)) throw new NotTaken('it needs a secret');

  const env = literal(step.env, taken.notes);
  const commands = statements.map((statement) => ({ ...statement, directory, env }));
  // A download that ends in `sudo mv` is one job, and so is a wait for what has just been started.
  const isForRunner =
    commands.some(({ role }) => role === 'runner') &&
    commands.every(({ role, text }) => role === 'runner' || isPlumbing(text));
  if (isForRunner) return prepare(step, { text: script.trim(), directory, env }, taken);

  const { setup, gate } = taken;
  for (const command of commands) {
    if (command.role === 'runner') prepare({ source: step.source }, command, taken);
    else if (command.role === 'install') {
      // What came before an installation, such as copying a settings file, may be needed by it.
      if (gate.every(({ role }) => role === 'other')) {
        const earlier = gate.splice(0);
        setup.push(...earlier.filter((each) => !setup.includes(each)));
        // A build has to see each change.
        gate.push(...earlier.filter(({ text }) => !isPlumbing(text)));
      }
      setup.push(command);
      if (copiesProject(command.text)) gate.push(command);
    } else {
      // The same tests with other variables are other tests, as a second shard's are.
      gate.push(command.role === 'test' ? { ...command, env: { ...taken.env, ...env } } : command);
    }
  }
}

/** A workflow step runs before the setup, so it brings along the earlier commands that it may need. */
function prepare({ id, name, source }: Partial<CiStep>, command: Command, { steps, setup, gate }: Taken): void {
  const asStep = ({ context = [], text, directory, env }: Command): Preparation['step'] => ({
    run: [...context, text].join('\n').replace(/[ \t]+$/gm, ''),
    'working-directory': directory === '.' ? undefined : directory,
    env,
  });
  const needed = [
    ...(usesPackages(command.text) ? setup.filter((each) => !gate.includes(each)) : []),
    ...(command.text.includes('docker') ? [...setup, ...gate].filter(({ text }) => isPlumbing(text)) : []),
  ];
  steps.push(...needed.map((each) => ({ source, step: asStep(each) })));
  const givesOutput = /GITHUB_OUTPUT|::set-output/.test(command.text) && !/GITHUB_(ENV|PATH)/.test(command.text);
  steps.push({ source, step: { id: givesOutput ? (id ?? 'unread') : undefined, name, ...asStep(command) } });
}

function isSecret(source: string): boolean {
  return /\bsecrets\b|github\.token/.test(source);
}

/** The variables whose values are plain text. Agents see these, so no secret is among them. */
function literal(env: Variables, notes: Notes): Variables {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => {
      const [unknown] = expressionsIn(value).filter((each) => each !== 'github.workspace');
      if (unknown === undefined) return /^\w+$/.test(name);
      const advice = isSecret(unknown)
        ? 'a secret. If the tests need it, give it to the gate step alone'
        : `\`${unknown}\``;
      notes.add(`The variable ${name}`, `it holds ${advice}`);
      return false;
    }),
  );
}
