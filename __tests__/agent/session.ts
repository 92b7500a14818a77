import { join } from 'node:path';
import { chooseAgents } from '../../src/agent/choose.js';
import { DEFAULT_SETTINGS } from '../../src/options/settings.js';
import { launcher } from '../../src/process/launch.js';
import { OPEN_NETWORK } from '../../src/process/network.js';
import { Redactor, secretsIn } from '../../src/process/redactor.js';

/** Runs one session in the project, and gives its result with the `activity` that it showed. */
export async function runSession(project, settings, { stage = 'execute', sandbox, access, ...request } = {}) {
  const { agent, model } = chooseAgents({ ...DEFAULT_SETTINGS, ...settings }, project.env)(stage);
  const redactor = new Redactor(secretsIn(project.env));
  const activity = [];
  const result = await agent.run({
    prompt: 'Write the greeting.',
    cwd: project.dir,
    env: project.env,
    model,
    oneShot: stage === 'decoration',
    writable: [project.log],
    timeoutMs: 200_000,
    signal: new AbortController().signal,
    launch: launcher({ redactor, sandbox, access, registry: join(project.root, 'children') }),
    network: OPEN_NETWORK,
    onActivity: (line) => activity.push(line),
    ...request,
  });
  return { ...result, activity };
}
