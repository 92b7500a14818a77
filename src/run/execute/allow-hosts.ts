import { Refusal } from '../../pattern/refusal.js';
import { RestrictedNetwork } from '../../process/restricted-network.js';
import type { Sandbox } from '../../process/sandbox.js';
import type { Run } from '../run.js';
import type { Host } from './host.js';

const HOST = /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i;
/** A child can ask for any number of names. */
const MOST_NAMED = 20;

/** Undefined when there is no list, and the network stays open. */
export async function restrictNetwork(
  run: Run,
  { settings: { allowHosts }, env }: Host,
  sandbox: Sandbox | undefined,
): Promise<RestrictedNetwork | undefined> {
  if (allowHosts.length === 0) return undefined;
  const malformed = allowHosts.find((host) => !HOST.test(host));
  if (malformed !== undefined) {
    throw new Refusal(
      `allow-hosts takes names such as example.com, *.example.com or localhost:5432, not "${malformed}".`,
    );
  }
  if (!sandbox) {
    throw new Refusal(
      'allow-hosts holds only in the sandbox, and there is none. Set sandbox to "required", or remove the list.',
    );
  }

  const named = new Set<string>();
  return RestrictedNetwork.open(allowHosts, env, (host) => {
    if (named.has(host) || named.size >= MOST_NAMED) return;
    named.add(host);
    const line = `allow-hosts = [${[...allowHosts, host].map((each) => JSON.stringify(each)).join(', ')}]`;
    const warning = `A connection to ${host} was refused. To allow it, add it to the allow-hosts input, or set in .gantry/config.toml: ${line}`;
    run.append({ type: 'warned', warning });
  });
}
