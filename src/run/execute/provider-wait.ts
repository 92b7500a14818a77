import { setTimeout as sleep } from 'node:timers/promises';
import type { ProviderFault } from '../../agent/agent.js';
import type { AgentEffect } from '../../engine/effects.js';
import type { Pause } from '../../ledger/run-events.js';
import type { StepView } from '../../ledger/run-view.js';
import { formatDuration, formatTime } from '../../text/format.js';
import { attemptsAt } from './cut-short.js';
import type { Driver } from './driver.js';
import { Interrupted } from './interruption.js';

/** The agent CLIs have already waited out a short overload by themselves. */
const RETRY_AFTER_MS = [5_000, 30_000];
/** A limit that keeps naming a new time is a person's to look at. */
const MOST_WAITS = 5;
/** A provider's clock is not ours. */
const PAST_RESET_MS = 1000;
const LONGEST_SLEEP_MS = 15_000;

/** When to try again after this fault, or the pause that it comes to. */
export function afterFault(
  driver: Driver,
  effect: AgentEffect,
  fault: ProviderFault,
): { retryAt: string; notice: string; pause?: never } | { pause: Pause; retryAt?: never } {
  const { host } = driver;
  const now = Date.now();
  const reason = fault.reason.replace(/\.?$/, '.');
  const fallback = host.settings.stages[effect.stage]?.['fallback-model'];
  const retries = retriesOf(driver, effect).length - (fallback ? 1 : 0);
  const retry = (at: number, how: string): { retryAt: string; notice: string } => ({
    retryAt: new Date(at).toISOString(),
    notice: `${reason} Trying again ${how}.`,
  });

  if (retries < 0) return retry(now, `with ${fallback}`);
  if (fault.resetsAt !== undefined && fault.resetsAt > now) {
    const at = fault.resetsAt + PAST_RESET_MS;
    const hasTime = at < (host.deadline ?? now + host.settings.sessionTimeoutMs - PAST_RESET_MS);
    if (hasTime && retries < MOST_WAITS) return retry(at, `at ${formatTime(at)}, when the limit has reset`);

    const until = new Date(fault.resetsAt).toISOString();
    return { pause: { reason: 'provider', note: `${reason} The limit resets at ${formatTime(until)}.`, until } };
  }

  const delay = fault.transient || fault.resetsAt !== undefined ? RETRY_AFTER_MS[retries] : undefined;
  if (delay === undefined) return { pause: { reason: 'provider', note: reason } };
  return retry(now + delay, `in ${formatDuration(delay)}`);
}

/**
 * Sleeps for a part of the wait, if one is due, and says whether it did. The scheduler then asks for the step again,
 * and so hears of a pause in the meantime.
 */
export async function waitedForRetry(driver: Driver, effect: AgentEffect, signal: AbortSignal): Promise<boolean> {
  const leftMs = Date.parse(retriesOf(driver, effect).at(-1)?.interruption?.retryAt ?? '') - Date.now();
  if (!(leftMs > 0)) return false;
  await sleep(Math.min(leftMs, LONGEST_SLEEP_MS), undefined, { signal }).catch(() => Promise.reject(new Interrupted()));
  return true;
}

/** The fallback model, once the provider has refused the step on the stage's own. */
export function fallbackModel(driver: Driver, effect: AgentEffect): string | undefined {
  return retriesOf(driver, effect).length > 0
    ? driver.host.settings.stages[effect.stage]?.['fallback-model']
    : undefined;
}

/** Only this job's count, so that a resume tries at once, and on the stage's own model. */
function retriesOf({ run, host }: Driver, effect: AgentEffect): StepView[] {
  return attemptsAt(run, effect).filter((step) => step.job === host.job && step.interruption?.retryAt);
}
