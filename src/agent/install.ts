import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import type { Settings } from '../options/settings.js';
import { AGENT_NAMES, type AgentName } from '../options/values.js';
import { Refusal } from '../pattern/refusal.js';
import type { Environment } from '../process/child.js';
import { childEnvironment } from '../process/environment.js';
import { locate } from '../process/locate.js';
import { checkAgent, keyOf } from './check.js';
import { MODEL_INPUTS, MODEL_SECRETS } from './environment.js';
import { CLIS } from './known.js';

export interface InstallOptions {
  /** Where missing agents go. What a job's earlier step put there is used again. */
  readonly directory: string;
  /** Of the run's usual agent, in place of the pinned one. */
  readonly version?: string;
}

/** Readies a runner for the agents that a run needs. Gives the environment for `chooseAgents` and for the children. */
export async function ensureAgents(
  settings: Settings,
  given: Environment,
  { directory, version }: InstallOptions,
): Promise<Environment> {
  if (version && !/^\w[\w.+-]*$/.test(version)) {
    throw new Refusal(`The agent-version input must be a version such as 2.1.0, or "latest". It is "${version}".`);
  }

  let env = withCleanKeys(given);
  const usual = settings.agentCommand ? undefined : (settings.agent ?? agentByKey(env));
  const named = [usual, ...Object.values(settings.stages).map((stage) => stage.agent)];
  const needed = AGENT_NAMES.filter((name) => named.includes(name));

  for (const name of needed) await requireKey(name, env);
  for (const name of needed) {
    env = await withAgent(name, name === usual ? version : undefined, env, join(directory, name));
  }
  return usual ? { ...env, GANTRY_AGENT: usual } : env;
}

/** A key has no white space, so a line break in one came with the pasting. */
function withCleanKeys(env: Environment): Environment {
  const isKey = (name: string): boolean => MODEL_SECRETS.includes(name) && /_(KEY|TOKEN)$/.test(name);
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, isKey(name) ? value?.replace(/\s/g, '') : value]),
  );
}

function agentByKey(env: Environment): AgentName {
  const withKey = AGENT_NAMES.filter((name) => keyOf(name, env));
  const isInstalled = (name: AgentName): boolean => locate(name, env) !== undefined;
  const name = withKey.find(isInstalled) ?? withKey[0] ?? AGENT_NAMES.find(isInstalled);
  if (name) return name;
  throw noKey('No agent has a key', MODEL_INPUTS);
}

/** A self-hosted runner may be signed in instead. */
async function requireKey(name: AgentName, env: Environment): Promise<void> {
  if (keyOf(name, env) || (await checkAgent(name, env)).credential) return;
  throw noKey(`The agent ${name} has no key`, CLIS[name].inputs);
}

function noKey(cause: string, inputs: readonly string[]): Refusal {
  return new Refusal(
    `${cause}. Pass one in the ${inputs.join(' or ')} input, from a secret under Settings > Secrets and variables > ` +
      'Actions. A secret that does not exist there arrives as an empty input.',
  );
}

async function withAgent(
  name: AgentName,
  version: string | undefined,
  env: Environment,
  folder: string,
): Promise<Environment> {
  const withOurs = { ...env, PATH: [join(folder, 'node_modules', '.bin'), env.PATH].join(delimiter) };
  const present = locate(name, withOurs);
  const isOurs = present?.startsWith(join(folder, '/'));
  if (present && (await isAsAsked(name, version, withOurs))) return isOurs ? withOurs : env;

  await install(name, version ?? CLIS[name].npm.version, env, folder);
  const check = await checkAgent(name, withOurs);
  if (!check.version) throw new Refusal(check.problem);
  return withOurs;
}

/** A tag, such as `latest`, is for npm to resolve, so no installed version matches one. */
async function isAsAsked(name: AgentName, version: string | undefined, env: Environment): Promise<boolean> {
  const installed = (await checkAgent(name, env)).version;
  return installed !== undefined && (!version || version === installed);
}

async function install(name: AgentName, version: string, env: Environment, folder: string): Promise<void> {
  const { name: npmName } = CLIS[name].npm;
  const advice = `Check the agent-version input, or install ${name} in an earlier step.`;
  const npm = locate('npm', env);
  if (!npm)
    throw new Refusal(`Installing ${name} needs npm. Add actions/setup-node, or install ${name}, before this step.`);

  // Its install script puts the real program in place, and newer npm runs only the scripts that are listed.
  const manifest = { private: true, dependencies: { [npmName]: version }, allowScripts: { [npmName]: true } };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));

  const result = await execa(
    npm,
    ['install', '--no-audit', '--no-fund', '--ignore-scripts=false', '--loglevel=error'],
    {
      cwd: folder,
      env: childEnvironment(env, [], MODEL_SECRETS),
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      timeout: 10 * 60_000,
    },
  );
  if (!result.failed) return;
  const said = result.stderr.split('\n').slice(0, 4).join('\n') || result.shortMessage;
  throw new Refusal(`npm could not install ${npmName}@${version}. ${advice}\n${said}`);
}
