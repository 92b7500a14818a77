import { join } from 'node:path';
import pLimit from 'p-limit';
import type { CommandEffect } from '../../../engine/effects.js';
import { isSuccess } from '../../../process/child.js';
import { describeEnding } from '../../../process/launch.js';
import { Attempt } from '../attempt.js';
import type { Driver } from '../driver.js';
import { askHost } from '../interruption.js';
import { schemaChecks } from '../output-schema.js';
import { collectOutputs } from '../outputs.js';
import { runBuiltin } from './builtin.js';
import { mechanicalMessage } from './decorations.js';
import { EXCERPT_CHARS } from './run-gate.js';

// A command's outputs have the same paths in every branch of a `parallel` step.
const oneWriterAtATime = pLimit(1);

export function performCommand(driver: Driver, effect: CommandEffect, signal: AbortSignal): Promise<void> {
  const perform = (): Promise<void> => runCommand(driver, effect, signal);
  return effect.outputs.length > 0 ? oneWriterAtATime(perform) : perform();
}

async function runCommand(driver: Driver, effect: CommandEffect, signal: AbortSignal): Promise<void> {
  const { run, host, worktrees } = driver;
  const worktree = await worktrees.prepared(effect, signal);
  askHost(host, effect);
  const attempt = new Attempt(driver, effect, worktree, { kind: effect.judges ? 'check' : 'command' });
  const failure = effect.builtin
    ? await runBuiltin(driver, effect, effect.builtin, attempt.lookup)
    : await runShell(driver, effect, attempt, signal);
  if (effect.builtin && failure) attempt.onLine(failure);

  const excerpt = attempt.capture.excerpt(EXCERPT_CHARS) || undefined;
  const checks = await schemaChecks(effect.outputs);
  await attempt.end({ excerpt }, effect.judges ? undefined : mechanicalMessage(run.view, effect), () => {
    const { outputs, problem } = collectOutputs(run, effect.outputs, 'command', checks);
    const reason = failure ?? problem;
    return { outcome: reason === undefined ? 'succeeded' : 'failed', reason, outputs };
  });
}

/** Gives the reason if the command has failed. */
async function runShell(
  { run, host, children }: Driver,
  effect: CommandEffect,
  attempt: Attempt,
  signal: AbortSignal,
): Promise<string | undefined> {
  const paths = effect.outputs.map(({ name, path }) => [name, join(run.directory, path)] as const);
  const ending = await children.shell({
    role: effect.judges ? 'gate' : undefined,
    text: effect.run,
    worktree: attempt.worktree.directory,
    variables: { ...effect.context.variables, ...Object.fromEntries(paths) },
    sealed: attempt.sealed,
    timeoutMs: effect.timeoutMs ?? host.settings.gateTimeoutMs,
    signal,
    onLine: attempt.onLine,
  });
  if (ending.kind === 'interrupted') return attempt.interrupt();
  return isSuccess(ending) ? undefined : `The ${effect.judges ? 'check' : 'command'} ${describeEnding(ending)}.`;
}
