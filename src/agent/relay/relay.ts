import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { finished } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { text } from 'node:stream/consumers';
import { StringDecoder } from 'node:string_decoder';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { outerProxy } from '../../process/network.js';
import type { Failure } from '../fault.js';
import type { ModelRequest } from '../meter.js';
import { type Route, routeOf, UsageReader } from './routes.js';

/** A provider or a gateway, and the keys for it under whatever names the CLI knows them by. */
export interface Upstream {
  readonly provider: string;
  readonly baseUrl: string;
  readonly keys: Readonly<Record<string, string>>;
}

/** The same, with the relay's address and a throwaway token for each key. */
export type Endpoint = Upstream;

export interface RelayListener {
  leftUsd(): number;
  onOverBudget(): void;
  onTraffic(): void;
  onUsage(id: unknown, request: ModelRequest): void;
  /** Told of each paid request: with the provider's error, or with nothing when it was accepted. */
  onAnswer(failure?: Failure): void;
}

const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];
const HOP_HEADERS = ['host', 'connection', 'keep-alive', 'upgrade', 'proxy-authorization', 'proxy-connection'];

/** Passes one session's model requests on, with the real key in place of its token, for as long as its budget lasts. */
export class Relay {
  readonly endpoints: readonly Endpoint[];
  readonly #byToken = new Map<string, { upstream: Upstream; key: string }>();
  readonly #http = http.createServer((request, response) => {
    this.#serve(request, response).catch(() => response.destroy());
  });
  readonly #closing = new AbortController();
  /** The paid requests that are under way. */
  readonly #open = new Set<Promise<unknown>>();
  /** The most that the budget has dropped by during one request. */
  #dearestUsd: number | undefined;

  constructor(
    private readonly server: Server,
    upstreams: readonly Upstream[],
    private readonly listener: RelayListener,
  ) {
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    this.endpoints = upstreams.map((upstream) => {
      const tokens = Object.entries(upstream.keys).map(([name, key]) => {
        const token = `gantry-relay-${randomBytes(16).toString('hex')}`;
        this.#byToken.set(token, { upstream, key });
        return [name, token] as const;
      });
      return { provider: upstream.provider, baseUrl, keys: Object.fromEntries(tokens) };
    });

    server.on('connection', (socket) => {
      const drop = (): void => void socket.destroy();
      this.#closing.signal.addEventListener('abort', drop);
      socket.on('close', () => this.#closing.signal.removeEventListener('abort', drop));
      this.#http.emit('connection', socket.setNoDelay());
    });
  }

  close(): void {
    this.server.close();
    this.#closing.abort();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const headers: OutgoingHttpHeaders = { ...withoutHopHeaders(request), 'accept-encoding': 'identity' };
    const granted = KEY_HEADERS.flatMap((name) => {
      const [, scheme = '', token = ''] = /^(Bearer )?(.*)/i.exec(String(headers[name]))!;
      const grant = this.#byToken.get(token);
      return grant ? { ...grant, name, scheme } : [];
    });
    const upstream = granted[0]?.upstream;
    if (!upstream || granted.some((grant) => grant.upstream !== upstream)) {
      return refuse(response, 401, "This is not the session's token for Gantry's relay.");
    }
    for (const { name, scheme, key } of granted) headers[name] = scheme + key;

    const [path = '', query] = request.url!.split(/\?(.*)/s);
    const route = routeOf(request.method, path);
    if (!route) return refuse(response, 404, "Gantry's relay forwards only requests to a model.");
    const url = new URL(upstream.baseUrl);
    url.pathname = url.pathname.replace(/\/+$/, '') + path;
    url.search = [url.search.slice(1), query].filter(Boolean).join('&');

    const forward = (): Promise<void> => this.#forward(request, response, { url, headers, route, upstream });
    return route.format ? this.#withinBudget(response, forward) : forward();
  }

  async #withinBudget(response: ServerResponse, forward: () => Promise<void>): Promise<void> {
    const { listener } = this;
    // Subagents ask side by side. Near the limit they take turns, so that only one request can overdraw it.
    while (this.#open.size > 0 && listener.leftUsd() < this.#open.size * (this.#dearestUsd ?? Infinity)) {
      await Promise.race(this.#open);
    }
    if (response.destroyed) return;
    const leftUsd = listener.leftUsd();
    if (leftUsd <= 0) {
      listener.onOverBudget();
      return refuse(response, 402, 'The run has reached its max-cost-usd.');
    }

    const done = once(response, 'close').then(() => {
      this.#open.delete(done);
      this.#dearestUsd = Math.max(this.#dearestUsd ?? 0, leftUsd - listener.leftUsd() || 0);
    });
    this.#open.add(done);
    await forward();
  }

  async #forward(
    request: IncomingMessage,
    response: ServerResponse,
    { url, headers, route, upstream }: { url: URL; headers: OutgoingHttpHeaders; route: Route; upstream: Upstream },
  ): Promise<void> {
    const { listener } = this;
    const answered = (failure?: Failure): void => route.format && listener.onAnswer(failure);
    const proxy = outerProxy(url);
    const agent = proxy === undefined ? undefined : new HttpsProxyAgent(proxy);
    const outgoing = (url.protocol === 'https:' ? https : http).request(url, {
      method: request.method,
      headers,
      agent,
    });
    // A provider stops billing once the connection is gone.
    response.on('close', () => response.writableFinished || outgoing.destroy());
    request.pipe(outgoing.on('error', () => {}));

    const answer = await once(outgoing, 'response').then(
      ([incoming]) => incoming as IncomingMessage,
      (error: NodeJS.ErrnoException) => `No connection to ${url.host}: ${error.message || error.code}`,
    );
    if (typeof answer === 'string') {
      if (!response.destroyed) answered({ message: answer, cause: 'unavailable' });
      return refuse(response, 502, answer);
    }

    const status = answer.statusCode!;
    if (status >= 400) {
      // Some providers quote the key that they refuse.
      const message = Object.values(upstream.keys).reduce(
        (body, key) => body.replaceAll(key, '***'),
        await text(answer),
      );
      const waitMs = status === 429 && Number(answer.headers['retry-after']) * 1000;
      answered({ message, status, resetsAt: waitMs ? Date.now() + waitMs : undefined });
      const { 'content-length': _, ...rest } = withoutHopHeaders(answer);
      return void response.writeHead(status, rest).end(message);
    }

    answered();
    if (route.format) this.#meter(answer, route.format);
    response.writeHead(status, withoutHopHeaders(answer)).flushHeaders();
    await pipeline(answer, response);
  }

  #meter(answer: IncomingMessage, format: ModelRequest['format']): void {
    const isStream = answer.headers['content-type']?.includes('event-stream') ?? false;
    const reader = new UsageReader(format, isStream);
    const decoder = new StringDecoder();
    // To look a price up takes milliseconds, so that waits until the answer has ended or broken off.
    finished(answer, () => this.listener.onUsage(Symbol(), reader.end()));
    answer.on('data', (chunk: Buffer) => {
      this.listener.onTraffic();
      reader.write(decoder.write(chunk));
    });
  }
}

function withoutHopHeaders({ headers }: IncomingMessage): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name)));
}

/** In the shape that every provider's client reads. */
function refuse(response: ServerResponse, status: number, message: string): void {
  const body = JSON.stringify({ type: 'error', error: { type: 'relay_error', message } });
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);
}
