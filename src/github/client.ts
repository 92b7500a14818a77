import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from '@octokit/plugin-retry';
import { throttling, type ThrottlingOptions } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import pLimit from 'p-limit';

/** One repository's API. */
export interface GitHub {
  readonly octokit: Octokit;
  /** Spread this into a request's parameters. */
  readonly repo: { readonly owner: string; readonly repo: string };
  /** The repository's address on the web. */
  readonly url: string;
  /** Gets a file outside the API. Only the server itself is shown the token, and a redirect elsewhere drops it. */
  download(url: URL): Promise<Response>;
}

export interface Address {
  readonly serverUrl: string;
  readonly apiUrl: string;
  readonly graphqlUrl: string;
  readonly owner: string;
  readonly repo: string;
}

export interface TokenSource {
  token(): Promise<string>;
  /** Drops a token that the server has rejected. False when there is no way to get another. */
  renew(): boolean;
}

const REQUEST_TIMEOUT_MS = 30_000;
const LONGEST_WAIT_SECONDS = 120;
const RETRIES = 2;

/**
 * A client that waits out short rate limits and retries what is safe to repeat. A failed POST is never sent again,
 * since it may have happened: its caller looks first.
 */
export function connect(address: Address, credentials: TokenSource, send: typeof fetch = fetch): GitHub {
  // Enterprise Server has no rate limits unless they are switched on, and then every reply says so.
  let metered = false;
  const origins = [address.apiUrl, address.graphqlUrl].map((url) => new URL(url).origin);

  const authorized = async (url: string, init: RequestInit): Promise<Response> => {
    const headers = { ...init.headers, authorization: `Bearer ${await credentials.token()}` };
    const response = await send(url, { ...init, headers, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    metered ||= response.headers.has('x-ratelimit-limit');
    return response;
  };

  const octokit = new (Octokit.plugin(throttling, retry))({
    baseUrl: address.apiUrl,
    userAgent: 'gantry-action',
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    retry: { retries: RETRIES, doNotRetry: [400, 401, 403, 404, 409, 410, 422, 429, 451] },
    throttle: {
      write: spacedBy(() => (metered ? 1000 : 0)),
      notifications: spacedBy(() => (metered ? 3000 : 0)),
      onRateLimit: worthWaiting,
      onSecondaryRateLimit: worthWaiting,
    },
    request: {
      async fetch(url: string, init: RequestInit): Promise<Response> {
        if (!origins.includes(new URL(url).origin)) throw new Error(`${url} is not this GitHub server's API.`);
        const response = await authorized(url, init);
        return response.status === 401 && credentials.renew() ? authorized(url, init) : response;
      },
    },
  });

  // Left alone, Octokit would derive the GraphQL address from the REST one.
  octokit.graphql = octokit.graphql.defaults({ baseUrl: address.graphqlUrl, url: address.graphqlUrl });
  octokit.hook.before('request', (options) => {
    const repeatable = options.method !== 'POST' || options.url === address.graphqlUrl;
    // Always a copy: the plugins count retries in this object, which all requests would otherwise share.
    options.request = { ...(!repeatable && { retries: 0 }), ...options.request };
  });

  const { serverUrl, owner, repo } = address;
  const download = ({ origin, href }: URL): Promise<Response> =>
    origin === new URL(serverUrl).origin
      ? authorized(href, {})
      : send(href, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  return { octokit, repo: { owner, repo }, url: `${serverUrl}/${owner}/${repo}`, download };
}

/** The HTTP status behind a failed request. A request that got no reply counts as 500. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'status' in error && typeof error.status === 'number' ? error.status : undefined;
}

function ignore(): void {}

function worthWaiting(seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean {
  return seconds <= LONGEST_WAIT_SECONDS && retries < RETRIES;
}

/** Stands in for one of the throttling plugin's queues, whose gaps are fixed before the server is known. */
function spacedBy(gapMs: () => number): ThrottlingOptions['write'] {
  const inTurn = pLimit(1);
  let last = 0;
  const schedule = (): Promise<void> =>
    inTurn(async () => {
      await sleep(Math.max(0, last + gapMs() - Date.now()));
      last = Date.now();
    });
  return { key: () => ({ schedule }) } as unknown as ThrottlingOptions['write'];
}
