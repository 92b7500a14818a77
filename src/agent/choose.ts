import type { Settings } from '../options/settings.js';
import { AGENT_NAMES, type AgentName } from '../options/values.js';
import { Refusal } from '../pattern/refusal.js';
import type { Environment } from '../process/child.js';
import { locate } from '../process/locate.js';
import { hostOf } from '../process/network.js';
import type { Agent } from './agent.js';
import type { Surroundings } from './cli.js';
import { commandAgent } from './command.js';
import { CLIS, installCommand } from './known.js';
import { cliAgent } from './session.js';

/** The stage of commit messages, summaries and stop cards. */
export const DECORATION_STAGE = 'decoration';

export type AgentForStage = (stage: string) => { agent: Agent; model?: string };

/** Refuses now, before anything is spent, if any stage's agent is not installed. */
export function chooseAgents(settings: Settings, env: Environment): AgentForStage {
  const onRunner = env.GITHUB_ACTIONS === 'true';
  const surroundings = {
    onRunner,
    sandboxed: settings.sandbox !== 'off',
    relay: settings.relay ?? onRunner,
    silenceMs: settings.silenceTimeoutMs,
  };
  const installed = (name: AgentName): Agent => cliAgent(CLIS[name], programOf(name, env), surroundings);

  const usual = settings.agentCommand
    ? commandAgent(settings.agentCommand, modelHosts(env, surroundings))
    : installed(usualAgent(settings, env));
  const ofStage = new Map(
    Object.entries(settings.stages).map(([stage, { agent }]) => [stage, agent && installed(agent)]),
  );

  return (stage) => {
    const agent = ofStage.get(stage) ?? usual;
    // One agent's model means nothing to another.
    const sessionModel = agent.name === usual.name ? settings.model : undefined;
    const ownModel = settings.stages[stage]?.model;
    if (stage !== DECORATION_STAGE) return { agent, model: ownModel ?? sessionModel };

    const cli = Object.values(CLIS).find(({ name }) => name === agent.name);
    return { agent, model: env.GANTRY_COMMIT_MODEL || (ownModel ?? cli?.cheapModel(env, sessionModel)) };
  };
}

/** The agent that the settings name, else the one that `GANTRY_AGENT` does, else the first that is installed. */
export function usualAgent(settings: Settings, env: Environment): AgentName {
  const name =
    settings.agent ??
    AGENT_NAMES.find((name) => name === env.GANTRY_AGENT) ??
    AGENT_NAMES.find((name) => locate(name, env));
  if (name) return name;

  throw new Refusal(
    [
      'No coding agent is installed. Install one of these, or run any other with --agent-command:',
      ...AGENT_NAMES.map((name) => `  ${name.padEnd(10)}${installCommand(name)}`),
    ].join('\n'),
  );
}

function programOf(name: AgentName, env: Environment): string {
  const program = locate(name, env);
  if (program) return program;
  throw new Refusal(
    `The agent ${name} is not on the PATH. Install it (${installCommand(name)}), or choose another with --agent.`,
  );
}

/** Where an agent command's model is likely to be: wherever one of the CLIs would take the same keys. */
function modelHosts(env: Environment, surroundings: Surroundings): string[] {
  const upstreams = Object.values(CLIS).flatMap((cli) => cli.upstreams(env, [], surroundings));
  return upstreams.flatMap(({ baseUrl }) => hostOf(baseUrl));
}
