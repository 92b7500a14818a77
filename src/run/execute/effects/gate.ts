import type { GateEffect } from '../../../engine/effects.js';
import { type ChildEnding, isSuccess } from '../../../process/child.js';
import { describeEnding } from '../../../process/launch.js';
import { Lookup } from '../../files/lookup.js';
import { Attempt } from '../attempt.js';
import { type Driver, headOf, report } from '../driver.js';
import { resolveGate } from '../gate-results.js';
import { askHost } from '../interruption.js';
import { summarizeGate } from './decorations.js';

export const EXCERPT_CHARS = 6000;

export async function performGate(driver: Driver, effect: GateEffect, signal: AbortSignal): Promise<void> {
  const { run, host, worktrees, children, gateResults } = driver;
  const { context, step } = effect;
  const commit = headOf(run, effect);
  const worktree = await worktrees.prepared(effect, signal);
  const gate = resolveGate(effect.command, context.variables, new Lookup(run, context.directories, worktree.directory));
  const details = { kind: 'gate', command: gate.command, variables: gate.variables } as const;
  const judged = { gate: gate.digest, tree: await run.storage.repository.treeOf(commit) };

  if (effect.reuse && gateResults.wasGreen(judged, { inJob: host.job })) {
    report(run, effect, {
      type: 'step-started',
      step,
      task: context.taskId,
      commit,
      ...details,
    });
    return report(run, effect, { type: 'step-ended', outcome: 'succeeded', judged, reused: true });
  }
  askHost(host, effect);

  const attempt = new Attempt(driver, effect, worktree, details);
  const timeoutMs = effect.timeoutMs ?? host.settings.gateTimeoutMs;
  const request = {
    text: gate.command,
    worktree: worktree.directory,
    variables: context.variables,
    sealed: attempt.sealed,
    timeoutMs,
  };
  let ending: ChildEnding;
  let retries = 0;
  for (; ; retries++) {
    ending = await children.shell({ ...request, signal, onLine: attempt.onLine });
    if (ending.kind === 'interrupted') return attempt.interrupt();
    if (isSuccess(ending) || retries >= host.settings.gateRetries || !(await attempt.rewind())) break;
    attempt.onLine(`The gate ${describeEnding(ending)}. Running it again.`);
  }

  const excerpt = attempt.capture.excerpt(EXCERPT_CHARS) || undefined;
  const ended = await attempt.end({ excerpt, judged }, undefined, () =>
    isSuccess(ending)
      ? { outcome: 'succeeded', flaky: retries > 0 || undefined }
      : { outcome: 'failed', reason: `The gate ${describeEnding(ending)}.` },
  );
  if (effect.summarize && !ended.violation) await summarizeGate(driver, effect, gate, signal);
}
