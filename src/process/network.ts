import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import type { Environment } from './child.js';

/** The network that a run's children are in. */
export interface Network {
  readonly isRestricted: boolean;
  /** A free port on the children's loopback, whose connections come to this process. */
  listen(): Promise<Server>;
  /** Lets the children reach these hosts too, each written as in `allow-hosts`. */
  allow(hosts: readonly string[]): Promise<void>;
}

export const OPEN_NETWORK: Network = {
  isRestricted: false,
  async listen() {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    return server;
  },
  allow: () => Promise.resolve(),
};

export const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** The host and port of a URL, as a list of none or one. */
export function hostOf(url = ''): string[] {
  if (!URL.canParse(url)) return [];
  const { hostname, port, protocol } = new URL(url);
  return [`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`];
}

export function isLoopback(hostname: string): boolean {
  return LOOPBACK.includes(hostname.replace(/^\[|\]$/g, ''));
}

/** The proxy through which this machine reaches the URL, if it has one. */
export function outerProxy(url: URL): string | undefined {
  return (!isLoopback(url.hostname) && getProxyForUrl(url.href)) || undefined;
}

export function withoutProxyForLoopback(env: Environment): Environment {
  const hosts = [env.no_proxy || env.NO_PROXY || [], LOOPBACK].flat().join(',');
  return { ...env, no_proxy: hosts, NO_PROXY: hosts };
}
