import { setTimeout as sleep } from 'node:timers/promises';

const SOONEST_RETRY_MS = 1000;

/** Sends in the background, with a rest after each time. Of what is offered meanwhile, only the latest is sent. */
export class ThrottledSender<Item> {
  #waiting: Item | undefined;
  #sending: Promise<void> | undefined;
  #restsUntil = 0;
  #settling = new AbortController();

  /** An item for which `send` rejects is sent again, unless a later one has come. */
  constructor(
    private readonly restMs: number,
    private readonly send: (item: Item) => Promise<void>,
  ) {}

  offer(item: Item): void {
    this.#waiting = item;
    this.#sending ??= this.#work(this.#settling.signal);
  }

  /** Counts from now, as after something that was sent by other means. */
  rest(): void {
    this.#restsUntil = Date.now() + this.restMs;
  }

  /** Drops what waits, and resolves once nothing is being sent. */
  async settle(): Promise<void> {
    this.#settling.abort();
    await this.#sending;
    this.#settling = new AbortController();
    this.#waiting = undefined;
  }

  async #work(signal: AbortSignal): Promise<void> {
    while (this.#waiting !== undefined) {
      await sleep(Math.max(0, this.#restsUntil - Date.now()), undefined, { signal, ref: false }).catch(() => {});
      if (signal.aborted) break;

      const item: Item = this.#waiting;
      this.#waiting = undefined;
      try {
        await this.send(item);
        this.rest();
      } catch {
        this.#waiting ??= item;
        this.#restsUntil = Date.now() + Math.max(this.restMs, SOONEST_RETRY_MS);
      }
    }
    this.#sending = undefined;
  }
}
