import type { Environment, Launch } from '../process/child.js';

/** A coding agent that runs as a process. */
export interface Agent {
  readonly name: string;
  run(request: SessionRequest): Promise<SessionResult>;
}

export interface SessionRequest {
  readonly prompt: string;
  readonly cwd: string;
  /** The child's whole environment. An agent adds only its own switches. */
  readonly env: Environment;
  readonly model?: string;
  /** A decoration: no tools, and the agent's cheap model unless `model` names one. */
  readonly oneShot: boolean;
  /** Folders beside `cwd` that the session must be able to write to. */
  readonly writable: readonly string[];
  /** An earlier conversation to continue in, or to branch from. */
  readonly conversation?: { readonly id: string; readonly mode: 'continue' | 'fork' };
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** Starts the agent's process, inside the run's sandbox and with its output redacted. */
  readonly launch: Launch;
  /** Takes each readable line of what the agent says and does. */
  readonly onActivity: (line: string) => void;
}

export interface SessionResult {
  readonly ending: SessionEnding;
  readonly reply: string;
  readonly costUsd?: number;
  readonly tokens?: { readonly input: number; readonly output: number };
  readonly conversation?: string;
}

export type SessionEnding =
  | { readonly kind: 'finished' }
  /** A non-zero exit, a reported error or a time-out. */
  | { readonly kind: 'dead'; readonly reason: string; readonly timedOut?: true }
  /** The key, credit, a rate limit or overload. `transient` when waiting a little may fix it. */
  | { readonly kind: 'provider-fault'; readonly reason: string; readonly transient: boolean }
  /** The conversation is gone, or this agent cannot continue one. Nothing was spent. */
  | { readonly kind: 'no-conversation' }
  | { readonly kind: 'interrupted' };
