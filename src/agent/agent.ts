import type { StageOptions } from '../options/stage.js';
import type { Environment, Launch } from '../process/child.js';
import type { Network } from '../process/network.js';

/** A coding agent that runs as a process. */
export interface Agent {
  readonly name: string;
  run(request: SessionRequest): Promise<SessionResult>;
}

export interface SessionRequest {
  readonly prompt: string;
  readonly cwd: string;
  /** The child's whole environment. An agent adds its own switches, and the relay takes the keys out. */
  readonly env: Environment;
  readonly model?: string;
  readonly options?: Pick<StageOptions, 'fallback-model' | 'effort' | 'args' | 'mcp'>;
  /** A decoration: no tools, and the agent's cheap model unless `model` names one. */
  readonly oneShot: boolean;
  /** Folders beside `cwd` that the session must be able to write to. */
  readonly writable: readonly string[];
  /** An earlier conversation to continue in, or to branch from. */
  readonly conversation?: { readonly id: string; readonly mode: 'continue' | 'fork' };
  readonly timeoutMs: number;
  readonly budget?: Budget;
  readonly signal: AbortSignal;
  /** Starts the agent's process, inside the run's sandbox and with its output redacted. */
  readonly launch: Launch;
  /** The network that the process is started in. */
  readonly network: Network;
  /** A file of the project as it was before any session could change it. */
  readonly readBase?: (path: string) => Promise<string | undefined>;
  /** Subscribes to notes for the running session, and gives the way to unsubscribe. Not every CLI can take one. */
  readonly messages?: (deliver: (text: string) => void) => () => void;
  /** Takes each readable line of what the agent says and does. */
  readonly onActivity: (line: string) => void;
}

/** One session's view of the cost limit, which it shares with those that run beside it. */
export interface Budget {
  leftUsd(): number;
  /** Takes all that this session has cost so far. */
  report(costUsd: number): void;
}

export interface SessionResult {
  readonly ending: SessionEnding;
  readonly reply: string;
  readonly costUsd?: number;
  readonly tokens?: { readonly input: number; readonly output: number };
  /** Absent unless the model has replied in it. */
  readonly conversation?: string;
  /** The tools that the CLI refused to run. */
  readonly denied?: readonly string[];
  /** A model whose requests nothing could put a price on. */
  readonly unpriced?: string;
}

export type SessionEnding =
  | { readonly kind: 'finished' }
  /** A non-zero exit, a reported error or a time-out. */
  | { readonly kind: 'dead'; readonly reason: string; readonly timedOut?: true }
  | ProviderFault
  | { readonly kind: 'over-budget' }
  /** The conversation is gone, or this agent cannot continue one. Nothing was spent. */
  | { readonly kind: 'no-conversation' }
  | { readonly kind: 'interrupted' };

/** The key, credit, a limit or overload: nothing that another try at the task would fix. */
export interface ProviderFault {
  readonly kind: 'provider-fault';
  readonly reason: string;
  /** Waiting a little may fix it. */
  readonly transient: boolean;
  /** When the limit resets, in milliseconds since 1970. */
  readonly resetsAt?: number;
}
