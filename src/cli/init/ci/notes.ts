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

  /** Gives nothing when the work throws `NotTaken`. */
  attempt<Item>(subject: string, work: () => Item[]): Item[] {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof NotTaken)) throw error;
      this.add(subject, error.message);
      return [];
    }
  }
}
