import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { SessionRequest } from './agent.js';
import type { Failure } from './fault.js';
import { added, type Meter, type ModelRequest, type Reading } from './meter.js';

const ACTIVITY_WIDTH = 240;

/** The argument that says most about a tool call, whichever tool it is. */
const SUBJECTS = ['file_path', 'filePath', 'pattern', 'path', 'url', 'query', 'description'];

export const ToolInput = z.record(z.string(), z.unknown());
type ToolInput = z.infer<typeof ToolInput>;

/** Why Gantry, or for `over-budget` the CLI itself, ends a session before its process exits. */
export type StopReason = 'interrupted' | 'timed-out' | 'silent' | 'lingering' | 'hopeless' | 'over-budget';

/** What an agent CLI's events have told of one session so far. */
export class Transcript {
  reply = '';
  conversation?: string;
  /** `reported` when the CLI said that its turn is over, `apparent` when the model's last reply looks final. */
  finish?: 'reported' | 'apparent';
  failure?: Failure;
  /** The provider's latest error, which the CLI may yet get past. */
  trouble?: Failure;
  stopReason?: StopReason;
  lastRemark = '';
  readonly denied = new Set<string>();

  #replied = false;
  #reported?: Reading;
  #refusals = 0;
  readonly #stopper = new AbortController();
  readonly stopped = this.#stopper.signal;

  constructor(
    private readonly request: Pick<SessionRequest, 'cwd' | 'onActivity' | 'budget'>,
    readonly meter: Meter,
    /** The relay counts every request, so the CLI's own account of one must not be added. */
    private readonly relayed: boolean,
  ) {}

  /** The model has replied, so there is work to lose. */
  get underway(): boolean {
    return this.#replied || (this.spend?.output ?? 0) > 0;
  }

  /** The meter sees what a CLI leaves out, such as subagents, and a CLI knows prices that the table does not. */
  get spend(): Reading | undefined {
    const readings = [this.#reported, this.meter.total].flatMap((reading) => reading ?? []);
    const costs = readings.flatMap(({ costUsd }) => costUsd ?? []);
    const [most] = readings.sort((a, b) => b.output - a.output);
    return most && { ...most, costUsd: costs.length > 0 ? Math.max(...costs) : undefined };
  }

  /** The CLI has nothing more to do but exit. */
  get isOver(): boolean {
    return this.finish === 'reported' || this.failure !== undefined;
  }

  said(text: string): void {
    this.#progressed();
    if (text.trim() === '') return;
    this.reply = text;
    for (const line of text.trim().split(/\r\n?|\n/)) this.request.onActivity(line);
  }

  used(tool: string, input: ToolInput): void {
    this.#progressed();
    this.request.onActivity(this.#describe(tool, input));
    this.continues();
  }

  refused(tool: string, input: ToolInput): void {
    this.denied.add(this.#describe(tool, input));
  }

  /** A warning, a tool's error, or output that is no event. */
  remarked(text: string): void {
    const line = oneLine(text);
    if (line === '') return;
    this.lastRemark = line;
    this.request.onActivity(line);
  }

  /** Adds to what the CLI says that the session used. */
  spent(reading: Reading): void {
    this.#reported = added(this.#reported, reading);
    this.reportCost();
  }

  /** One request, as the CLI saw it. */
  requested(id: string, request: ModelRequest): void {
    if (this.relayed) return;
    this.meter.count(id, request);
    this.reportCost();
  }

  /** The tokens of the whole session. Prices step up with a request's size, so single requests are the better count. */
  totalled(request: ModelRequest): void {
    const reading = this.meter.total ? undefined : this.meter.read(request);
    if (reading) this.spent(reading);
  }

  reportCost(): void {
    this.request.budget?.report(this.spend?.costUsd ?? 0);
  }

  /** The session is going to need another request. A last reply may overdraw the budget, but nothing may follow one. */
  continues(): void {
    if (this.finish === 'apparent') this.finish = undefined;
    this.stopIfOverdrawn();
  }

  /** The relay does this better, by refusing the next request. */
  stopIfOverdrawn(): void {
    if (!this.relayed && !this.isOver && (this.request.budget?.leftUsd() ?? Infinity) <= 0) this.stop('over-budget');
  }

  /** What a CLI reports while we end it only says that we did. The same goes for `failed`. */
  finished(how: 'reported' | 'apparent'): void {
    if (!this.stopReason && this.finish !== 'reported') this.finish = how;
  }

  failed(failure: Failure): void {
    if (this.stopReason || this.finish === 'reported') return;
    this.failure = { ...failure, message: oneLine(failure.message, 2 * ACTIVITY_WIDTH) };
    this.request.onActivity(this.failure.message);
  }

  troubled(failure: Failure): void {
    if (!this.stopReason) this.trouble = { ...failure, message: oneLine(failure.message, 2 * ACTIVITY_WIDTH) };
  }

  retried(failure: Failure): void {
    this.troubled(failure);
    this.request.onActivity(`Trying again after: ${oneLine(failure.message)}`);
    // A CLI tries a bad key for minutes. The first refusal may only be a login that needs renewing.
    if (failure.status === 401 && ++this.#refusals === 2) this.stop('hopeless');
  }

  stop(reason: StopReason): void {
    this.stopReason ??= reason;
    this.#stopper.abort();
  }

  #progressed(): void {
    this.#replied = true;
    this.trouble = undefined;
    this.#refusals = 0;
  }

  #describe(tool: string, input: ToolInput): string {
    const subject = SUBJECTS.map((name) => input[name]).find((value) => typeof value === 'string') ?? '';
    const line = typeof input.command === 'string' ? `$ ${input.command}` : `${tool} ${subject}`;
    return oneLine(line.replaceAll(`${this.request.cwd}/`, ''));
  }
}

export function oneLine(text: string, width = ACTIVITY_WIDTH): string {
  const line = stripVTControlCharacters(text.slice(0, 4 * width))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}
