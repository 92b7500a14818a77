import {
  appendFileSync,
  closeSync,
  existsSync,
  fdatasyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { writeText } from '../../catalog/files.js';
import { signatureOf } from '../../git/file-stats.js';

/** A last line without its end was torn by a crash, and so was never on record. */
function wholeLines(text: string): string {
  return text.slice(0, text.lastIndexOf('\n') + 1);
}

export function readLedgerText(file: string): string {
  return existsSync(file) ? wholeLines(readFileSync(file, 'utf8')) : '';
}

/**
 * The ledger's file while a process has the run. Its text is also kept in memory, and in a spare copy outside the
 * children's way, so that a change to the file is both seen and undone, even if the process is killed right after.
 */
export class LedgerFile {
  #text: string;
  #bytes: number;
  #signature = '';
  #violations = 0;
  readonly #spare: number;

  constructor(
    readonly file: string,
    spareFile: string,
    text: string,
  ) {
    this.#text = text;
    this.#bytes = Buffer.byteLength(text);
    writeText(spareFile, text);
    this.#spare = openSync(spareFile, 'a');
    this.#rewrite();
  }

  get text(): string {
    return this.#text;
  }

  /** How often the file has been found changed by someone else. Each time it was put back. */
  violations(): number {
    if (signatureOf(this.file) !== this.#signature) {
      this.#violations++;
      this.#rewrite();
    }
    return this.#violations;
  }

  append(line: string, { durably }: { durably: boolean }): void {
    this.violations();
    try {
      appendFileSync(this.#spare, `${line}\n`);
      if (durably) fdatasyncSync(this.#spare);
      appendFileSync(this.file, `${line}\n`);
    } catch (error) {
      // On a full disk, half a line must not stay in front of the next one.
      ftruncateSync(this.#spare, this.#bytes);
      throw error;
    }
    this.#text += `${line}\n`;
    this.#bytes += Buffer.byteLength(line) + 1;
    this.#signature = signatureOf(this.file);
  }

  /** Where the disk has no room, the line waits in memory. It still reaches the next state commit, and `close`. */
  appendOrDefer(line: string): void {
    try {
      this.append(line, { durably: false });
    } catch {
      this.#text += `${line}\n`;
    }
  }

  close(): void {
    closeSync(this.#spare);
    if (!existsSync(this.file) || readFileSync(this.file, 'utf8') !== this.#text) this.#rewrite();
  }

  #rewrite(): void {
    mkdirSync(dirname(this.file), { recursive: true });
    rmSync(this.file, { recursive: true, force: true });
    writeText(this.file, this.#text);
    this.#signature = signatureOf(this.file);
  }
}
