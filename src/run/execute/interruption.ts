import type { Effect } from '../../engine/effects.js';
import type { Pause } from '../../ledger/run-events.js';
import type { Host } from './host.js';

/** The effect was given up because its signal fired. Whoever fired it knows why. */
export class Interrupted extends Error {}

/** The effect cannot be done now. `everything` keeps the other threads from starting more, too. */
export class Held extends Error {
  constructor(
    readonly pause: Pause | 'abort',
    readonly reach: 'thread' | 'everything',
  ) {
    super();
  }
}

/** Gives the front end its chance to hold a step back. */
export function askHost(host: Host, effect: Effect): void {
  const pause = host.hold?.(effect);
  if (pause) throw new Held(pause, 'thread');
}
