import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionRequest } from '../../agent/agent.js';
import { RemoteError } from '../../git/remote-error.js';
import type { Entry } from '../../ledger/events.js';
import { isFromGitHub } from '../../ledger/queries.js';
import { noteMessage, objectionMessage } from '../../prompt/steering.js';
import { notesOn, recordNote, takeNotesHere } from '../lifecycle/notes.js';
import type { Run } from '../run.js';
import type { Host } from './host.js';

const SERVER_POLL_MS = 15_000;
/** The longest that a session waits to hear from the server. */
const PATIENCE_MS = 4000;

/** Takes people's notes into the ledger, and passes them and a coach's objections on to running sessions. */
export class Steering {
  readonly #sessions = new Set<(entry: Entry) => void>();
  #looking: Promise<void> | undefined;
  #isClosed = false;

  constructor(
    private readonly run: Run,
    private readonly host: Host,
  ) {
    run.onEntry((entry) => this.#sessions.forEach((tell) => tell(entry)));
  }

  /** Before a session is briefed. */
  async catchUp(): Promise<void> {
    takeNotesHere(this.run);
    await Promise.race([this.#lookOnServer(), sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  /** All that is said from now on to the session with this key, which may subscribe a little later. */
  messagesFor(key: string): NonNullable<SessionRequest['messages']> {
    const { entries } = this.run;
    const since = entries.length;
    return (deliver) => {
      const tell = (entry: Entry): void => {
        if (entry.type === 'noted') deliver(noteMessage(entry.text));
        if (entry.type === 'decorated' && entry.objection?.key === key) deliver(objectionMessage(entry.objection.text));
      };
      entries.slice(since).forEach(tell);
      this.#sessions.add(tell);
      const poll = setInterval(() => void this.#lookOnServer().catch(() => {}), SERVER_POLL_MS).unref();
      return () => {
        clearInterval(poll);
        this.#sessions.delete(tell);
      };
    };
  }

  /** A look that ends later leaves its notes for the next process. */
  close(): void {
    this.#isClosed = true;
  }

  async #lookOnServer(): Promise<void> {
    const { run } = this;
    const { remote } = this.host;
    if (!remote || !isFromGitHub(run.view)) return;

    await (this.#looking ??= notesOn(remote, run)
      .then((notes) => notes.forEach((note) => this.#isClosed || recordNote(run, note)))
      .catch((error: unknown) => {
        // The notes stay on the server, so a later look makes up for an outage.
        if (!(error instanceof RemoteError)) throw error;
      })
      .finally(() => (this.#looking = undefined)));
  }
}
