import type { Readable } from 'node:stream';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ChildRequest {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The whole environment: nothing is inherited. */
  readonly env: Environment;
  readonly input?: string | Readable;
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
  /** What asks it to end, before SIGKILL. SIGTERM by default. */
  readonly stopSignal?: NodeJS.Signals;
  /** Takes each line, redacted. A very long line comes in pieces. */
  readonly onLine: (line: string, stream: 'stdout' | 'stderr') => void;
}

export type ChildEnding =
  | { readonly kind: 'exited'; readonly code: number }
  | { readonly kind: 'killed'; readonly signal: string }
  | { readonly kind: 'timed-out' }
  | { readonly kind: 'not-started'; readonly reason: string }
  | { readonly kind: 'interrupted' };

export function isSuccess(ending: ChildEnding): boolean {
  return ending.kind === 'exited' && ending.code === 0;
}

/** Runs a child to its end, and resolves once nothing that it started is left. */
export type Launch = (request: ChildRequest) => Promise<ChildEnding>;
