import type { Effect } from '../../engine/effects.js';
import type { Pause } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import { LONGEST_TIMER_MS } from '../../process/launch.js';
import type { JobRecord } from './job-files.js';

const OUT_OF_TIME: Pause = {
  reason: 'deadline',
  note: 'The job has too little of `job-timeout` left. A new job continues.',
};
const CANCELLED: Pause = { reason: 'signal', note: 'The job was cancelled, or reached its `timeout-minutes`.' };

/** Aborts, with the pause to record, at the job's deadline or when the runner ends the step. */
export function jobInterrupter(deadline: number, cancelled = false): AbortController {
  const interrupter = new AbortController();
  if (cancelled) interrupter.abort(CANCELLED);
  // The runner sends SIGINT, SIGTERM 7.5 s later, and kills after 2.5 s more. Neither may cut the last push short.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupter.abort(CANCELLED));

  const leftMs = Math.min(deadline - Date.now(), LONGEST_TIMER_MS);
  if (leftMs <= 0) interrupter.abort(OUT_OF_TIME);
  else setTimeout(() => interrupter.abort(OUT_OF_TIME), leftMs).unref();
  return interrupter;
}

/** A session that the deadline cuts off is paid for twice. A job always starts its first, or none might ever run. */
export function nearDeadline(record: JobRecord, view: RunView, effect: Effect): Pause | undefined {
  if (effect.type !== 'agent') return undefined;
  const sessions = view.steps.filter((step) => step.kind === 'agent' && step.result);
  if (sessions.at(-1)?.job !== record.id) return undefined;

  const alike = sessions.filter(({ stage }) => stage === effect.stage);
  const durations = (alike.length > 0 ? alike : sessions)
    .map(({ startedAt, endedAt = startedAt }) => Date.parse(endedAt) - Date.parse(startedAt))
    .sort((a, b) => a - b);
  const median = durations[Math.floor(durations.length / 2)] ?? 0;
  return Date.now() + median > record.deadline ? OUT_OF_TIME : undefined;
}
