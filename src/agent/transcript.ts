import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { Failure } from './fault.js';

const ACTIVITY_WIDTH = 240;

/** The argument that says most about a tool call, whichever tool it is. */
const SUBJECTS = ['file_path', 'filePath', 'pattern', 'path', 'url', 'query', 'description'];

export const ToolInput = z.record(z.string(), z.unknown());

/** What an agent CLI's events have told of one session so far. */
export class Transcript {
  reply = '';
  conversation?: string;
  costUsd?: number;
  tokens?: { input: number; output: number };
  /** The CLI said that its turn is over. Exit 0 alone does not show that. */
  finished = false;
  failure?: Failure;
  /** The provider's error, while the CLI is trying again. */
  retrying?: Failure;
  /** The model has answered, so something was spent. */
  underway = false;
  lastRemark = '';

  #refusals = 0;
  readonly #giveUp = new AbortController();
  /** Aborts once waiting for the CLI is pointless. */
  readonly hopeless = this.#giveUp.signal;

  constructor(
    private readonly cwd: string,
    private readonly onActivity: (line: string) => void,
  ) {}

  said(text: string): void {
    this.#progressed();
    if (text.trim() === '') return;
    this.reply = text;
    for (const line of text.trim().split(/\r\n?|\n/)) this.onActivity(line);
  }

  used(tool: string, input: z.infer<typeof ToolInput>): void {
    this.#progressed();
    const subject = SUBJECTS.map((name) => input[name]).find((value) => typeof value === 'string') ?? '';
    const line = typeof input.command === 'string' ? `$ ${input.command}` : `${tool} ${subject}`;
    this.onActivity(oneLine(line.replaceAll(`${this.cwd}/`, '')));
  }

  /** A warning, a tool's error, or output that is no event. */
  remarked(text: string): void {
    const line = oneLine(text);
    if (line === '') return;
    this.lastRemark = line;
    this.onActivity(line);
  }

  spent(input: number, output: number, costUsd?: number): void {
    this.tokens = { input: (this.tokens?.input ?? 0) + input, output: (this.tokens?.output ?? 0) + output };
    if (costUsd !== undefined) this.costUsd = (this.costUsd ?? 0) + costUsd;
  }

  failed(failure: Failure): void {
    this.failure = { ...failure, message: oneLine(failure.message, 2 * ACTIVITY_WIDTH) };
    this.onActivity(this.failure.message);
  }

  retried(failure: Failure): void {
    this.retrying = { ...failure, message: oneLine(failure.message) };
    this.onActivity(`Trying again after: ${this.retrying.message}`);
    // A CLI tries a bad key for minutes. The first refusal may only be a login that needs renewing.
    if (failure.status === 401 && ++this.#refusals === 2) this.#giveUp.abort();
  }

  #progressed(): void {
    this.underway = true;
    this.retrying = undefined;
    this.#refusals = 0;
  }
}

function oneLine(text: string, width = ACTIVITY_WIDTH): string {
  const line = stripVTControlCharacters(text.slice(0, 4 * width))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}
