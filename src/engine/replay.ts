import type { Event } from '../ledger/events.js';
import { Refusal } from '../pattern/refusal.js';
import { advance, begin } from './engine.js';
import { UnexpectedEvent } from './fit.js';
import type { Context, State } from './state.js';

/** The state that a stored ledger leads to. One that does not fit its frozen pattern is refused. */
export function replay(context: Context, [started, ...events]: readonly Event[], run: string): State {
  if (started?.type !== 'started') throw new Error('A ledger begins with its "started" event.');

  return events.reduce(
    (state, event, index) => {
      try {
        return advance(context, state, event);
      } catch (error) {
        if (!(error instanceof UnexpectedEvent)) throw error;
        throw new Refusal(
          `The ledger of ${run} does not fit its pattern at line ${index + 2}. ${error.message}\n` +
            `Nothing was run, and the work so far is on ${started.branch}. Continue with the release of Gantry that ` +
            'began the run, or restart it.',
        );
      }
    },
    begin(context, started),
  );
}
