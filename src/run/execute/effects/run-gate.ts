import type { GateEffect } from '../../../engine/effects.js';
import type { StepStarted } from '../../../ledger/thread-events.js';
import { type ChildEnding, isSuccess } from '../../../process/child.js';
import { describeEnding } from '../../../process/launch.js';
import type { ThreadWorktree } from '../../worktree/thread-worktree.js';
import { Attempt } from '../attempt.js';
import type { Driver } from '../driver.js';
import { askHost } from '../interruption.js';

export const EXCERPT_CHARS = 6000;

export interface GateRun {
  /** Still to be ended. */
  readonly attempt: Attempt;
  /** Why it is red. */
  readonly failure?: string;
  readonly excerpt?: string;
  readonly flaky?: true;
}

/** Runs a gate in a worktree that is ready, again and alone if another may have been in its way, and with its retries. */
export async function runGate(
  driver: Driver,
  effect: GateEffect,
  worktree: ThreadWorktree,
  details: Pick<StepStarted, 'kind' | 'variables' | 'proof'> & { readonly command: string },
  signal: AbortSignal,
): Promise<GateRun> {
  const { host, children, gateTraffic } = driver;
  const { setupFailure } = worktree;
  if (!setupFailure) askHost(host, effect);
  const attempt = new Attempt(driver, effect, worktree, details);
  if (setupFailure) {
    for (const line of setupFailure.excerpt.split('\n')) attempt.capture.line(line);
    return { attempt, failure: setupFailure.reason, excerpt: setupFailure.excerpt };
  }

  const once = (): Promise<ChildEnding> =>
    children.shell({
      role: 'gate',
      text: details.command,
      worktree: worktree.directory,
      variables: { ...effect.context.variables, ...(effect.proof && { GANTRY_PROOF: effect.proof }) },
      sealed: attempt.sealed,
      timeoutMs: effect.timeoutMs ?? host.settings.gateTimeoutMs,
      signal,
      onLine: attempt.onLine,
    });
  const mayRepeat = async (ending: ChildEnding, how: string): Promise<boolean> => {
    if (ending.kind === 'interrupted' || isSuccess(ending) || !(await attempt.rewind())) return false;
    attempt.onLine(`The gate ${describeEnding(ending)}. Running it ${how}.`);
    return true;
  };

  const first = await gateTraffic.together(once);
  let ending = first.result;
  if (!first.wasAlone && (await mayRepeat(ending, 'once more, with no other gate beside it')))
    ending = await gateTraffic.alone(once);

  // The old code is expected to fail.
  const allowed = effect.proof === 'old_code' ? 0 : host.settings.gateRetries;
  let retries = 0;
  for (; retries < allowed && (await mayRepeat(ending, 'again')); retries++) ending = await gateTraffic.alone(once);
  if (ending.kind === 'interrupted') return attempt.interrupt();

  const excerpt = attempt.capture.excerpt(EXCERPT_CHARS) || undefined;
  if (isSuccess(ending)) return { attempt, excerpt, flaky: retries > 0 || undefined };
  return { attempt, excerpt, failure: `The gate ${describeEnding(ending)}.${children.sandboxAdvice(excerpt ?? '')}` };
}
