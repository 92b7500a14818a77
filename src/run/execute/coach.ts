import { mkdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DECORATION_STAGE } from '../../agent/choose.js';
import type { AgentEffect } from '../../engine/effects.js';
import { writeUncommittedDiff } from '../../git/diff.js';
import type { RunView } from '../../ledger/run-view.js';
import { coachPrompt, objectionMessage, parseObjection } from '../../prompt/steering.js';
import { readEnds } from '../files/read-ends.js';
import type { Attempt } from './attempt.js';
import { leftUsd } from './budget.js';
import { oneShot } from './decorator.js';
import type { Driver } from './driver.js';

const MATERIAL_BYTES = 64 * 1024;

/** Runs a session with the step's coach beside it, if it names one. Nothing that befalls the coach affects the session. */
export async function withCoach<T>(
  driver: Driver,
  effect: AgentEffect,
  { attempt, brief }: { attempt: Attempt; brief: string },
  session: () => Promise<T>,
): Promise<T> {
  if (!effect.coach) return session();
  const ended = new AbortController();
  const coaching = coach(driver, effect, effect.coach, { attempt, brief }, ended.signal).catch((error: Error) => {
    if (!ended.signal.aborted) driver.host.onNotice?.(`The coach of ${effect.step} gave up: ${error.message}`);
  });
  try {
    return await session();
  } finally {
    ended.abort();
    await coaching;
  }
}

/** Not every CLI can be told in mid-turn, so the task's later sessions are told too. One that judges makes up its own mind. */
export function earlierObjections({ steps }: RunView, { judges, context }: AgentEffect): string[] {
  if (judges) return [];
  const coached = steps.findLast(({ task, objections }) => task === context.taskId && objections);
  return (coached?.objections ?? []).map(
    (text) => `About the earlier session ${coached!.step}. ${objectionMessage(text)}`,
  );
}

async function coach(
  driver: Driver,
  { key }: AgentEffect,
  { prompt: id, everyMs }: NonNullable<AgentEffect['coach']>,
  { attempt, brief }: { attempt: Attempt; brief: string },
  signal: AbortSignal,
): Promise<void> {
  const { run } = driver;
  const { repository } = run.storage;
  const step = run.view.stepsByKey.get(key)!;
  // It is shown the work, and is not let into the worktree, where the session would be blamed for what it did.
  const cwd = repository.scratch(`coach-${key}`);
  const diffFile = `${cwd}.diff`;
  mkdirSync(cwd, { recursive: true });

  for (let seen = ''; ;) {
    await sleep(everyMs, undefined, { signal });
    await writeUncommittedDiff(repository, attempt.worktree.directory, step.commit, diffFile);
    const work = { diff: readEnds(diffFile, MATERIAL_BYTES), activity: attempt.capture.excerpt(MATERIAL_BYTES) };
    rmSync(diffFile);
    const now = work.diff + work.activity;
    if (now === seen || leftUsd(run.view) <= 0 || signal.aborted) continue;
    seen = now;

    const prompt = coachPrompt(run.bundle.prompts[id]!, { brief, ...work, earlier: step.objections ?? [] });
    const cheap = driver.agents()(DECORATION_STAGE);
    const { ending, reply, costUsd } = await oneShot(driver, cheap, { id, prompt, cwd, signal });
    const text = ending.kind === 'finished' ? parseObjection(reply) : undefined;
    if (text || costUsd !== undefined)
      run.append({ type: 'decorated', costUsd, objection: text ? { key, text } : undefined });
  }
}
