import type { Entry } from '../ledger/events.js';
import type { RunView } from '../ledger/run-view.js';
import { counted } from '../text/format.js';
import { notice, progressLines } from './terminal/lines.js';
import { oneLine, printable, styleFor } from './terminal/style.js';

interface Section {
  readonly title: string;
  /** What it printed while another section had the log. */
  readonly held: string[];
  dropped: number;
  /** Set when it has ended: what to say below the group. */
  ending?: readonly string[];
}

const STYLE = styleFor({ colour: true, columns: Infinity });
const MOST_LINES_HELD = 2000;
const LONGEST_LINE_HELD = 2000;

/**
 * A workflow log with one group for each step. Groups cannot nest or interleave, so the oldest running step has the
 * log and streams, and steps that run beside it are held until their turn.
 */
export class JobLog {
  readonly #view: RunView;
  readonly #write: (line: string) => void;
  /** By key. The first has the log. */
  readonly #sections = new Map<string, Section>();

  /** `view` is the live one, which holds each entry by the time that it is passed here. */
  constructor(view: RunView, write: (line: string) => void) {
    this.#view = view;
    this.#write = write;
  }

  entry(entry: Entry): void {
    if (entry.type === 'step-started') {
      this.#endPreparations();
      if (entry.kind === 'decoration' || entry.kind === 'approval') return;
      const place = entry.task === undefined ? '' : `${entry.task}: `;
      return this.#open(entry.key, `${place}${entry.step} (${entry.kind})`);
    }
    const lines = progressLines(this.#view, entry, STYLE).map(disarmed);
    if (entry.type === 'step-ended' || entry.type === 'step-interrupted') return this.#end(entry.key, lines);
    this.#say(lines);
  }

  /** A key that is no step's, such as that of `setup`, has a group until the next step starts. */
  output(key: string, line: string): void {
    const step = this.#view.stepsByKey.get(key);
    if (!step && !this.#sections.has(key)) this.#open(key, key);

    const section = this.#sections.get(key);
    // A service continues printing after its step has ended.
    if (!section || section.ending) return this.#write(logText(`[${step?.step}] ${line}`));
    if (section === this.#current) return this.#write(logText(line));

    section.held.push(line.slice(0, LONGEST_LINE_HELD));
    if (section.held.length >= 2 * MOST_LINES_HELD) section.dropped += section.held.splice(0, MOST_LINES_HELD).length;
  }

  notice(text: string): void {
    this.#say([disarmed(notice(text, STYLE))]);
  }

  /** Writes all that is held, and ends the last group. */
  close(): void {
    for (const key of [...this.#sections.keys()]) this.#end(key, []);
  }

  get #current(): Section | undefined {
    return this.#sections.values().next().value;
  }

  #open(key: string, title: string): void {
    const section = { title, held: [], dropped: 0 };
    this.#sections.set(key, section);
    if (section === this.#current) this.#begin(section);
  }

  #begin({ title, held, dropped }: Section): void {
    this.#write(`::group::${disarmed(oneLine(title)).replaceAll('%', '%25')}`);
    if (dropped > 0) this.#write(`… ${counted(dropped, 'earlier line')}, which the step's log in the artifacts has`);
    for (const line of held.splice(0)) this.#write(logText(line));
  }

  #end(key: string, lines: readonly string[]): void {
    const ended = this.#sections.get(key);
    if (!ended) return this.#say(lines);
    ended.ending ??= lines;

    for (const [first, { ending }] of this.#sections) {
      if (!ending) return;
      this.#write('::endgroup::');
      this.#say(ending);
      this.#sections.delete(first);
      if (this.#current) this.#begin(this.#current);
    }
  }

  #endPreparations(): void {
    for (const key of [...this.#sections.keys()]) if (!this.#view.stepsByKey.has(key)) this.#end(key, []);
  }

  #say(lines: readonly string[]): void {
    for (const line of lines) this.#write(line);
  }
}

/** Foreign text in which the runner finds no workflow command. */
export function logText(text: string): string {
  return disarmed(printable(text));
}

/** `::name::` counts at the start of a line, after any white space, and `##[name]` counts anywhere. */
export function disarmed(text: string): string {
  return text.replace(/^([^\S\n]*):(?=\p{Cf}*:)/gmu, '$1\\:').replaceAll('##[', '##\\[');
}
