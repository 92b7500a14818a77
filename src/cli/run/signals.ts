import type { Pause } from '../../ledger/run-events.js';

/** SIGHUP is a terminal that was closed. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Turns signals into a pause for as long as `work` lasts. A second one changes nothing: `npx` passes Ctrl-C on to a
 * process that has had it already, and leaving early would leave the agent running.
 */
export async function pausingOnSignals<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const pause = (name: NodeJS.Signals): void => {
    controller.abort({ reason: 'signal', note: `Gantry received ${name}.` } satisfies Pause);
  };

  for (const name of SIGNALS) process.on(name, pause);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, pause);
  }
}
