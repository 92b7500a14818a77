import { checkAgent } from '../../agent/check.js';
import { chooseAgents, usualAgent } from '../../agent/choose.js';
import { openAgentSandbox } from '../../agent/environment.js';
import type { Repository } from '../../git/repository.js';
import type { Settings } from '../../options/settings.js';
import type { AgentName } from '../../options/values.js';
import { needsAgent } from '../../pattern/graph.js';
import type { Program } from '../../pattern/program.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Environment } from '../../process/child.js';

/** Refuses what would fail at the first step. Gives the agent's name for people, unless the pattern needs none. */
export async function preflight(program: Program, settings: Settings, env: Environment): Promise<string | undefined> {
  await openAgentSandbox(settings.sandbox, env);
  if (!needsAgent(program)) return undefined;

  chooseAgents(settings, env);
  const checks = await Promise.all(agentsInUse(settings, env).map((name) => checkAgent(name, env)));
  const problems = checks.flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) throw new Refusal(problems.join('\n'));
  return settings.agentCommand ?? usualAgent(settings, env);
}

/** The commit that a new run begins from, and the branch that it finishes into. */
export async function startingPoint(repository: Repository): Promise<{ base: string; home?: string }> {
  const { head, branch } = await repository.checkout();
  if (head !== undefined) return { base: head, home: branch };
  throw new Refusal('This repository has no commit to start from. Make one: git commit --allow-empty -m Start');
}

/** The agent CLIs that sessions would run. */
export function agentsInUse(settings: Settings, env: Environment): AgentName[] {
  const usual = settings.agentCommand ? [] : [usualAgent(settings, env)];
  return [...new Set([...usual, ...Object.values(settings.stages).flatMap(({ agent }) => agent ?? [])])];
}
