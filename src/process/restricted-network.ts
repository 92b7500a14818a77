import { type AddressInfo, connect, type Server } from 'node:net';
import { pipeline } from 'node:stream';
import type { Environment } from './child.js';
import { NetworkNamespace } from './network-namespace.js';
import { isLoopback, LOOPBACK, type Network, outerProxy } from './network.js';
import type { Sandbox } from './sandbox.js';

/** Name servers that listen on a socket file, which a network namespace does not close. */
const RESOLVERS = ['/run/systemd/resolve', '/run/nscd', '/run/avahi-daemon'];

/** A network whose only way out is a proxy that lets the listed hosts through. */
export class RestrictedNetwork implements Network {
  readonly isRestricted = true;
  /** What points a child's programs at the proxy. */
  variables: Environment = {};
  readonly #allowed = new Set<string>();
  readonly #servers: Server[] = [];

  private constructor(private readonly namespace: NetworkNamespace) {}

  static async open(
    hosts: readonly string[],
    env: Environment,
    onRefused: (host: string) => void,
  ): Promise<RestrictedNetwork> {
    const network = new RestrictedNetwork(NetworkNamespace.open(env));
    try {
      await network.#startProxy(onRefused);
      await network.allow(hosts);
      return network;
    } catch (error) {
      network.close();
      throw error;
    }
  }

  listen(): Promise<Server> {
    return this.namespace.listen();
  }

  async allow(hosts: readonly string[]): Promise<void> {
    for (const host of hosts.map((each) => each.toLowerCase())) {
      if (this.#allowed.has(host)) continue;
      this.#allowed.add(host);
      const [, name = '', port] = /^(.*):(\d+)$/.exec(host) ?? [];
      if (isLoopback(name)) await this.#forward(name, Number(port));
    }
  }

  confine(sandbox: Sandbox): Sandbox {
    return {
      allowing: (allowance) => this.confine(sandbox.allowing(allowance)),
      wrap: (child, access) =>
        this.namespace.enter(sandbox.wrap(child, { ...access, hidden: [...access.hidden, ...RESOLVERS] })),
    };
  }

  close(): void {
    for (const server of this.#servers) server.close();
    this.namespace.close();
  }

  async #startProxy(onRefused: (host: string) => void): Promise<void> {
    const { Server: Proxy, RequestError } = (await import('proxy-chain')).default;
    const proxy = new Proxy({
      prepareRequestFunction: ({ hostname, port, isHttp }) => {
        const name = hostname.toLowerCase().replace(/\.$/, '');
        if (!isListed(this.#allowed, name, port)) {
          onRefused(port === 80 || port === 443 ? name : `${name}:${port}`);
          throw new RequestError(`${name} is not among this run's allow-hosts.`, 403);
        }
        return { upstreamProxyUrl: outerProxy(new URL(`${isHttp ? 'http' : 'https'}://${name}:${port}`)) };
      },
    });
    const server = await this.namespace.listen();
    this.#servers.push(server.on('connection', (socket) => proxy.server.emit('connection', socket)));

    const { port } = server.address() as AddressInfo;
    const address = `http://127.0.0.1:${port}`;
    const usual = Object.entries({
      http_proxy: address,
      https_proxy: address,
      all_proxy: address,
      no_proxy: LOOPBACK.join(','),
    });
    this.variables = {
      ...Object.fromEntries(
        usual.flatMap(
          ([name, value]) =>
            [
              [name, value],
              [name.toUpperCase(), value],
            ] as const,
        ),
      ),
      NODE_USE_ENV_PROXY: '1',
    };
  }

  /** The children have a loopback of their own, so a port of the machine's has to be brought in. */
  async #forward(name: string, port: number): Promise<void> {
    const server = await this.namespace.listen(port);
    const host = name.replace(/^\[|\]$/g, '');
    this.#servers.push(server.on('connection', (inner) => pipeline(inner, connect(port, host), inner, () => {})));
  }
}

/** An entry is a name, or `*.` and a name for all that are below it. With a port, it is for that port alone. */
export function isListed(entries: Iterable<string>, name: string, port: number): boolean {
  return [...entries].some((entry) =>
    [name, `${name}:${port}`].some((host) => (entry.startsWith('*.') ? host.endsWith(entry.slice(1)) : host === entry)),
  );
}
