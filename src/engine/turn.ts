import type { ThreadEvent } from '../ledger/thread-events.js';
import type { Effect, Request } from './effects.js';
import { type Context, type Frame, MAIN_THREAD, type Result, type State, type Thread } from './state.js';

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

/** A private copy of the state, which the turns of one `advance` change. */
export type Draft = Writable<Omit<State, 'threads'>> & { threads: Record<string, Thread> };

/** What one kind of frame does while it is on top of its stack. */
export interface Behaviour<F extends Frame> {
  /** Asks for an effect, pushes a frame, or finishes. To do none of these is to wait for other threads. */
  proceed(turn: Turn, frame: F): void;
  /** Takes the event that answers its effect. */
  receive?(turn: Turn, frame: F, event: ThreadEvent): void;
  /** Takes the result of the frame that it pushed. */
  resume?(turn: Turn, frame: F, result: Result): void;
}

/** One thread's go at the draft, from an event to the next thing that it has to wait for. */
export class Turn {
  readonly thread: Writable<Thread>;
  /** The effect whose event began this turn. */
  answered?: Effect;
  /** The result of the frame that has just finished. */
  result?: Result;
  /** The thread has ended, waits for its branches, or was put back by a stop. */
  over = false;

  constructor(
    readonly context: Context,
    readonly draft: Draft,
    id: string,
    /** The threads that take a turn after this one. */
    readonly woken: string[],
  ) {
    this.thread = draft.threads[id] = { ...draft.threads[id]! };
  }

  get top(): Frame {
    return this.thread.stack.at(-1)!;
  }

  push(...frames: Frame[]): void {
    this.thread.stack = [...this.thread.stack, ...frames];
  }

  replace(frame: Frame): void {
    this.thread.stack = this.thread.stack.with(-1, frame);
  }

  pop(): void {
    this.thread.stack = this.thread.stack.slice(0, -1);
  }

  finish(result: Result): void {
    this.pop();
    this.result = result;
  }

  request(request: Request, key: string = this.#keyFor(request)): void {
    this.thread.effect = { thread: this.thread.id, workspace: this.thread.workspace, key, ...request };
  }

  /** A name that nothing else in the run has. */
  freshId(): string {
    const { id } = this.thread;
    const serial = ++this.thread.serial;
    return id === MAIN_THREAD ? String(serial).padStart(4, '0') : `${id}.${serial}`;
  }

  spawn(thread: Pick<Thread, 'id' | 'workspace' | 'head' | 'stack'> & Partial<Thread>): void {
    const { redGate, sessions, used } = this.thread;
    this.draft.threads[thread.id] = {
      serial: 0,
      checkpoint: thread.stack,
      producers: {},
      sessions,
      redGate,
      used,
      usedBefore: used,
      ...thread,
    };
    this.woken.push(thread.id);
  }

  /** Handlers and merge repair are asides: a resume never lands in the middle of one. */
  get isAside(): boolean {
    return this.thread.stack.some(({ kind }) => kind === 'postSession' || kind === 'merge');
  }

  markCheckpoint(): void {
    if (!this.isAside) this.thread.checkpoint = this.thread.stack;
  }

  #keyFor(request: Request): string {
    return 'context' in request ? `${this.freshId()}-${request.step}` : this.freshId();
  }
}
