import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { quoteWord } from '../pattern/shell.js';
import type { Environment } from '../process/child.js';
import { failure, GIT_TIMEOUT_MS, type GitOptions, type GitResult, withTimeLimit } from './command.js';

/**
 * Starts git from waiting shells. To fork Node costs more than most of a boundary's git commands take to run,
 * and more still as a long run's heap grows, while to fork a shell costs next to nothing.
 */
export class ShellPool {
  readonly #idle: Shell[] = [];
  #isClosed = false;

  constructor(private readonly env: Environment) {}

  async git(args: readonly string[], options: GitOptions & { cwd: string }): Promise<GitResult> {
    const waiting = this.#idle.pop();
    const shell = waiting?.isAlive ? waiting : new Shell(this.env);
    const result = await shell.run(commandLine(args, options), options.timeoutMs ?? GIT_TIMEOUT_MS);
    if (this.#isClosed || result.exitCode === null) shell.close();
    else this.#idle.push(shell);
    return result;
  }

  close(): void {
    this.#isClosed = true;
    for (const shell of this.#idle.splice(0)) shell.close();
  }
}

function commandLine(args: readonly string[], { cwd, env = {}, input }: GitOptions & { cwd: string }): string {
  const assignments = Object.entries(env).map(([name, value = '']) => `${name}=${quoteWord(value)} `);
  const git = `${assignments.join('')}git ${args.map(quoteWord).join(' ')}`;
  if (input === undefined) return `cd ${quoteWord(cwd)} && ${git} </dev/null`;

  // No word can hold a NUL, so `printf` puts those back.
  const [first = '', ...rest] = input.split('\0').map(quoteWord);
  const feed = `printf %s ${first}${rest.length > 0 ? String.raw`; printf '\000%s' ${rest.join(' ')}` : ''}`;
  return `cd ${quoteWord(cwd)} && { ${feed}; } | ${git}`;
}

class Shell {
  isAlive = true;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #end = `end-${randomUUID()}`;
  #output = { stdout: '', stderr: '' };
  #settle?: (result: GitResult) => void;

  constructor(env: Environment) {
    // It ends by itself when its input does, however this process dies.
    this.#child = spawn('/bin/sh', [], { env, cwd: '/', detached: true });
    for (const name of ['stdout', 'stderr'] as const) {
      this.#child[name].setEncoding('utf8').on('data', (text: string) => {
        this.#output[name] += text;
        this.#finishIfEnded();
      });
    }
    this.#child.stdin.on('error', () => {});
    for (const event of ['error', 'close']) {
      this.#child.on(event, () => {
        this.isAlive = false;
        this.#settle?.(failure('Its shell was killed.'));
      });
    }
  }

  async run(line: string, timeoutMs: number): Promise<GitResult> {
    this.#output = { stdout: '', stderr: '' };
    this.#keepProcessAlive(true);
    const answer = new Promise<GitResult>((resolve) => {
      this.#settle = resolve;
      this.#child.stdin.write(`${line}; printf '%3d${this.#end}' $?; printf ${this.#end} >&2\n`);
    });
    const result = await withTimeLimit(answer, this.#child, timeoutMs);
    this.#keepProcessAlive(false);
    return result;
  }

  close(): void {
    this.#child.stdin.end();
  }

  #finishIfEnded(): void {
    const { stdout, stderr } = this.#output;
    if (!stderr.endsWith(this.#end) || !stdout.endsWith(this.#end)) return;

    const cut = -this.#end.length;
    const exitCode = Number(stdout.slice(cut - 3, cut));
    this.#settle?.({
      ok: exitCode === 0,
      exitCode,
      stdout: stdout.slice(0, cut - 3).replace(/\n$/, ''),
      stderr: stderr.slice(0, cut).trim(),
    });
  }

  #keepProcessAlive(isWaiting: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...([stdin, stdout, stderr] as unknown as Socket[])])
      handle[isWaiting ? 'ref' : 'unref']();
  }
}
