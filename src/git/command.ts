import { type ChildProcess, spawn } from 'node:child_process';
import type { Environment } from '../process/child.js';
import { send } from '../process/process-tree.js';
import { formatDuration } from '../text/format.js';

export interface GitOptions {
  readonly input?: string;
  readonly env?: Environment;
  readonly cwd?: string;
  readonly timeoutMs?: number;
}

/** Ample for any command that stays on this machine. A filter or a lock that hangs must not hang the run with it. */
export const GIT_TIMEOUT_MS = 10 * 60_000;
/** For one that talks to a server. */
export const NETWORK_TIMEOUT_MS = 30 * 60_000;
const KILL_AFTER_MS = 2000;

export interface GitResult {
  readonly ok: boolean;
  readonly exitCode: number | null;
  /** Without its last line end. */
  readonly stdout: string;
  readonly stderr: string;
}

export class GitError extends Error {
  override readonly name = 'GitError';

  constructor(
    args: readonly string[],
    readonly stderr: string,
    readonly exitCode: number | null,
  ) {
    super(`git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))} failed: ${stderr}`);
  }
}

export function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { input, env, cwd, timeoutMs = GIT_TIMEOUT_MS } = options;
  // In a group of its own, so that Ctrl-C pauses the run instead of killing git halfway through a boundary.
  const child = spawn('git', args, { cwd, env, detached: true, stdio: [input === undefined ? 'ignore' : 'pipe'] });
  const result = new Promise<GitResult>((resolve) => {
    let [stdout, stderr] = ['', ''];
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', ({ message }) => resolve(failure(message)));
    child.on('close', (exitCode) => {
      resolve({ ok: exitCode === 0, exitCode, stdout: stdout.replace(/\n$/, ''), stderr: stderr.trim() });
    });
  });
  return withTimeLimit(result, child, timeoutMs);
}

/** When the time is up, ends the process group that `leader` began. SIGTERM comes first, so that git removes its locks. */
export function withTimeLimit(result: Promise<GitResult>, leader: ChildProcess, timeoutMs: number): Promise<GitResult> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      send(-leader.pid!, 'SIGTERM');
      setTimeout(() => send(-leader.pid!, 'SIGKILL'), KILL_AFTER_MS).unref();
      for (const stream of leader.stdio) stream?.destroy();
      resolve(failure(`It gave no answer within ${formatDuration(timeoutMs)}, and was ended.`));
    }, timeoutMs);
    void result.then(resolve).finally(() => clearTimeout(timer));
  });
}

/** Of a git that never reached an exit code. */
export function failure(stderr: string): GitResult {
  return { ok: false, exitCode: null, stdout: '', stderr };
}

export function insist(args: readonly string[], { ok, stdout, stderr, exitCode }: GitResult): string {
  if (!ok) throw new GitError(args, stderr, exitCode);
  return stdout;
}

/** The records of a command that was given `-z`. */
export function records(output: string): string[] {
  return output.split('\0').filter((record) => record !== '');
}

export function asInput(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

export function lines(output: string): string[] {
  return output.split('\n').filter((line) => line !== '');
}
