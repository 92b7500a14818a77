import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Capture } from '../../process/capture.js';
import { stepFiles, UNSHARED } from './layout.js';

/** Characters at each end. Every clone of the state ref pays for them. */
const SHARED = 16 * 1024;

/** The log of a gate, a command or a service. The state ref gets its two ends, and a longer one stays on this machine. */
export class StepLog extends Capture {
  readonly #longFile: string;
  readonly #long: Capture;

  constructor(directory: string, key: string) {
    super(stepFiles(directory, key).log, SHARED);
    this.#longFile = longLog(directory, key);
    rmSync(this.#longFile, { force: true });
    this.#long = new Capture(this.#longFile);
  }

  override line(text: string): void {
    super.line(text);
    this.#long.line(text);
  }

  override close(): void {
    super.close();
    this.#long.close();
    if (!this.isCut) rmSync(this.#longFile, { force: true });
  }
}

/** The file with the most that this machine has of what a step printed. It may not exist. */
export function fullestLog(directory: string, key: string): string {
  const long = longLog(directory, key);
  return existsSync(long) ? long : stepFiles(directory, key).log;
}

function longLog(directory: string, key: string): string {
  return join(directory, UNSHARED, 'logs', `${key}.log`);
}
