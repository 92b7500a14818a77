import type { SessionRequest } from './agent.js';
import type { Transcript } from './transcript.js';

/** How long a CLI has to exit once its turn is over. An apparent end may only be a pause before its next request. */
const EXIT_WITHIN_MS = { reported: 3000, apparent: 60_000 };
const TICK_MS = 200;

/** Stops a session that is interrupted, out of time, silent for too long, or done and still running. */
export class Watchdog {
  #heardAt = performance.now();
  #overAt = Infinity;
  readonly #startedAt = performance.now();
  readonly #timer = setInterval(() => this.#look(), TICK_MS);
  readonly #interrupt = (): void => this.transcript.stop('interrupted');

  constructor(
    private readonly transcript: Transcript,
    private readonly request: Pick<SessionRequest, 'signal' | 'timeoutMs'>,
    private readonly silenceMs: number,
  ) {
    request.signal.addEventListener('abort', this.#interrupt);
    if (request.signal.aborted) this.#interrupt();
  }

  /** The session has printed something, or its provider has answered it. */
  heard(): void {
    this.#heardAt = performance.now();
    if (this.transcript.isOver) this.#overAt = Math.min(this.#overAt, this.#heardAt);
  }

  close(): void {
    clearInterval(this.#timer);
    this.request.signal.removeEventListener('abort', this.#interrupt);
  }

  #look(): void {
    const { transcript } = this;
    const now = performance.now();
    const quietMs = now - this.#heardAt;
    const seemsDone = transcript.finish === 'apparent' && quietMs > EXIT_WITHIN_MS.apparent;

    if (now - this.#overAt > EXIT_WITHIN_MS.reported || seemsDone) transcript.stop('lingering');
    else if (now - this.#startedAt > this.request.timeoutMs) transcript.stop('timed-out');
    else if (quietMs > this.silenceMs) transcript.stop('silent');
  }
}
