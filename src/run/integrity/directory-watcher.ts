import { type FSWatcher, watch } from 'node:fs';
import { signatureOf } from '../../git/file-stats.js';

/** Says whether anything may have happened in a directory, at a cost that does not depend on how much it holds. */
export class DirectoryWatcher {
  #hasChanged = false;
  readonly #signature: string;
  readonly #watcher?: FSWatcher;

  constructor(private readonly directory: string) {
    this.#signature = signatureOf(directory);
    // Only Linux has queued every event by the time that the writer has exited.
    if (process.platform !== 'linux') return;
    try {
      const changed = (): boolean => (this.#hasChanged = true);
      this.#watcher = watch(directory, { persistent: false }, changed).on('error', changed);
    } catch {
      // Without a watcher, as when the system has none left, the answer is always yes.
    }
  }

  get hasChanged(): boolean {
    return this.#hasChanged || !this.#watcher || signatureOf(this.directory) !== this.#signature;
  }

  close(): void {
    this.#watcher?.close();
  }
}
