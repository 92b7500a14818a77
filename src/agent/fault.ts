import type { ProviderFault } from './agent.js';

/** `request` is the session's own doing, such as a prompt that has grown too long. */
export type Cause = 'credit' | 'usage-limit' | 'rate-limit' | 'key' | 'model' | 'unavailable' | 'request';

/** An error as the CLI itself reported it. Never the model's words, which may well be about rate limits. */
export interface Failure {
  readonly message: string;
  /** The provider's HTTP status. */
  readonly status?: number;
  /** Where the CLI has a type for it, which then counts for more than the status and the words. */
  readonly cause?: Cause;
  readonly resetsAt?: number;
}

interface Fault {
  readonly cause: Cause;
  readonly says: string;
  readonly transient: boolean;
  readonly words: RegExp;
  readonly status?: RegExp;
}

/** The first that fits wins: an empty account and a used-up subscription also come as 429. */
const FAULTS: readonly Fault[] = [
  {
    cause: 'credit',
    says: 'has no credit left',
    transient: false,
    words: /credit balance|billing details|insufficient.(quota|credit|fund|balance)/i,
    status: /402/,
  },
  {
    cause: 'usage-limit',
    says: 'has reached a usage limit',
    transient: false,
    words: /hit your .*limit|(usage|spend|weekly|hour) limit|out of (extra )?usage/i,
  },
  {
    cause: 'rate-limit',
    says: 'is rate limited',
    transient: true,
    words: /rate.?limit|too many requests/i,
    status: /429/,
  },
  {
    cause: 'key',
    says: 'has no key or login that its provider accepts',
    transient: false,
    words: /not logged in|authenticat|api.key|sign in again|missing environment variable|load credentials/i,
    status: /40[13]/,
  },
  {
    cause: 'model',
    says: 'cannot use the chosen model',
    transient: false,
    words: /model.?not.?found|model .*(does not exist|may not exist|not supported)/i,
    status: /404/,
  },
  {
    cause: 'unavailable',
    says: 'cannot get an answer from its provider',
    transient: true,
    words: /overloaded|high demand|at capacity|connect|network|request timed out|error sending request/i,
    status: /408|5\d\d/,
  },
];

/** Tells the provider's fault from the session's own. */
export function providerFault(agent: string, { message, status, cause, resetsAt }: Failure): ProviderFault | undefined {
  const fault = FAULTS.find((each) =>
    cause ? each.cause === cause : each.words.test(message) || each.status?.test(String(status)),
  );
  return (
    fault && {
      kind: 'provider-fault',
      reason: `${agent} ${fault.says}: ${message}`,
      transient: fault.transient,
      resetsAt,
    }
  );
}
