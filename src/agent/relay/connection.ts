import type { Environment } from '../../process/child.js';
import { childEnvironment } from '../../process/environment.js';
import { hostOf, withoutProxyForLoopback } from '../../process/network.js';
import type { SessionRequest } from '../agent.js';
import type { AgentCli, Surroundings } from '../cli.js';
import { MODEL_SECRETS } from '../environment.js';
import { parseConfig } from '../json.js';
import { Relay, type RelayListener, type Upstream } from './relay.js';

/** A session's way to its model. */
export interface Connection {
  /** What the CLI is to be started with. */
  readonly env: Environment;
  readonly close: () => void;
}

/** A gateway is taken from the base alone, or a session could name a server of its own and be sent the key. */
export async function upstreamsOf(
  cli: AgentCli,
  { env, readBase }: SessionRequest,
  surroundings: Surroundings,
): Promise<Upstream[]> {
  const texts = await Promise.all(cli.configFiles.map(async (path) => readBase?.(path)));
  return cli.upstreams(env, texts.map(parseConfig), surroundings);
}

export async function connect(
  cli: AgentCli,
  { env, network }: SessionRequest,
  surroundings: Surroundings,
  upstreams: readonly Upstream[],
  listener: RelayListener,
): Promise<Connection> {
  if (surroundings.relay && upstreams.length > 0) {
    const relay = new Relay(await network.listen(), upstreams, listener);
    const keys = upstreams.flatMap((upstream) => Object.values(upstream.keys));
    const keyless = withoutProxyForLoopback(childEnvironment(env, keys, MODEL_SECRETS));
    return { env: { ...keyless, ...cli.relayVariables(relay.endpoints, env) }, close: () => relay.close() };
  }

  await network.allow(upstreams.length > 0 ? upstreams.flatMap(({ baseUrl }) => hostOf(baseUrl)) : cli.loginHosts(env));
  // A login that the relay cannot cover is no reason to hold the other agents' keys.
  const foreign = surroundings.relay ? MODEL_SECRETS.filter((name) => !cli.secrets.includes(name)) : [];
  return { env: Object.fromEntries(Object.entries(env).filter(([name]) => !foreign.includes(name))), close: () => {} };
}
