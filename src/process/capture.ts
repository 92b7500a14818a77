import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const KEPT = 1024 * 1024;
const BATCH = 64 * 1024;
const FLUSH_MS = 200;

/** A child's output as a log file of bounded size. The head is written as it comes, and the tail by `close`. */
export class Capture {
  #batch: string[] = [];
  #batchLength = 0;
  #timer: NodeJS.Timeout | undefined;
  #head = '';
  #tail = '';
  #total = 0;
  #closed = false;

  /** `kept` is how many characters stay at each end. */
  constructor(
    private readonly file: string,
    private readonly kept = KEPT,
  ) {}

  get isCut(): boolean {
    return this.#total > 2 * this.kept;
  }

  line(text: string): void {
    this.#batch.push(text);
    this.#batchLength += text.length + 1;
    if (this.#batchLength >= BATCH) this.#flush();
    else this.#timer ??= setTimeout(() => this.#flush(), FLUSH_MS).unref();
  }

  close(): void {
    this.#flush();
    if (this.#closed || this.#tail === '') return;
    this.#closed = true;

    const tail = this.#tail.slice(-this.kept);
    const dropped = this.#total - this.#head.length - tail.length;
    this.#write(dropped > 0 ? gap(dropped) + tail : tail);
  }

  /** At most `maxChars` of the output. Where it is cut the end gets most of the room, since that is where it failed. */
  excerpt(maxChars: number): string {
    this.#flush();
    const kept = (this.#head + this.#tail).slice(0, -1);
    const length = this.#total - 1;
    if (length <= maxChars && length === kept.length) return kept;
    if (kept === '') return '';

    const room = Math.min(maxChars - gap(length).length, this.kept);
    if (room <= 0) return kept.slice(kept.length - maxChars);
    const head = kept.slice(0, Math.floor(room / 4)).replace(/\n[^\n]{0,200}$/, '');
    const tail = kept.slice(head.length - room).replace(/^[^\n]{0,200}\n/, '');
    return head + gap(length - head.length - tail.length) + tail;
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#batch.length === 0) return;

    const text = `${this.#batch.join('\n')}\n`;
    this.#batch = [];
    this.#batchLength = 0;
    this.#total += text.length;

    const forHead = text.slice(0, this.kept - this.#head.length);
    if (forHead !== '') this.#write(forHead);
    this.#head += forHead;
    this.#tail += text.slice(forHead.length);
    if (this.#tail.length > 2 * this.kept) this.#tail = this.#tail.slice(-this.kept - 1);
  }

  #write(text: string): void {
    try {
      mkdirSync(dirname(this.file), { recursive: true });
      (this.#head === '' ? writeFileSync : appendFileSync)(this.file, text);
    } catch {
      // A log that cannot be written is no reason to lose a paid session. A full disk shows at the next ledger write.
    }
  }
}

function gap(characters: number): string {
  return `\n[… ${characters} characters left out …]\n`;
}
