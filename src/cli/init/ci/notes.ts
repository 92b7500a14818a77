import { NotTaken } from './files.js';

/** What `init` could not take from the CI, and why. */
export class Notes {
  readonly #lines = new Set<string>();

  get lines(): string[] {
    return [...this.#lines];
  }

  add(subject: string, reason: string): void {
    this.#lines.add(`${subject}: ${reason}.`);
  }

  /** Takes over the other's notes about the parts of `subject`. False when it has none. */
  adopt(other: Notes, subject: string): boolean {
    const lines = other.lines.filter((line) => line.startsWith(`${subject}, `));
    for (const line of lines) this.#lines.add(line);
    return lines.length > 0;
  }

  /** Gives nothing when the work throws `NotTaken`. */
  collect<Item>(subject: string, work: () => Item[]): Item[] {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof NotTaken)) throw error;
      this.add(subject, error.message);
      return [];
    }
  }
}
