import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionRequest, SessionResult } from '../../../agent/agent.js';
import { writeText } from '../../../catalog/files.js';
import type { AgentEffect } from '../../../engine/effects.js';
import type { StepEnded } from '../../../ledger/events.js';
import { bound } from '../../../prompt/bound.js';
import { renderBriefing } from '../../../prompt/render.js';
import { briefingFor } from '../../briefing/briefing.js';
import { Lookup } from '../../files/lookup.js';
import { stepFiles, transcriptFile } from '../../store/layout.js';
import { Attempt } from '../attempt.js';
import { insistOnBudget } from '../budget.js';
import type { Driver } from '../driver.js';
import { Held, Interrupted } from '../interruption.js';
import { schemaChecks } from '../output-schema.js';
import { collectOutputs, noteTimeOut } from '../outputs.js';
import { withTranscript } from '../transcript-file.js';
import { mechanicalMessage, summarizeReview } from './decorations.js';

/** The agent CLIs have already waited out a short overload by themselves. */
const RETRY_AFTER_MS = [5_000, 30_000];
const REPLY_CHARS = 8000;

/** One agent step. A provider's fault is no outcome: the step is tried again, or the run pauses before it. */
export async function performSession(driver: Driver, effect: AgentEffect, signal: AbortSignal): Promise<void> {
  const delays = [...RETRY_AFTER_MS];
  let mayContinue = true;

  for (;;) {
    const { attempt, result, notes } = await runSession(driver, effect, mayContinue, signal);
    const { ending, costUsd } = result;
    if (ending.kind === 'interrupted') return attempt.interrupt({ costUsd });
    if (ending.kind === 'finished' || ending.kind === 'dead') {
      const ended = await endSession(driver, effect, attempt, result, notes);
      return effect.summarize && ended.verdict ? summarizeReview(driver, effect, ended, signal) : undefined;
    }

    await attempt.giveUp({ costUsd, refused: true });
    if (ending.kind === 'no-conversation') {
      mayContinue = false;
      continue;
    }
    const delay = ending.transient ? delays.shift() : undefined;
    if (delay === undefined) throw new Held({ reason: 'provider', note: `${ending.reason}.` }, 'everything');
    driver.host.onNotice?.(`${ending.reason}. Trying again in ${delay / 1000} s.`);
    await sleep(delay, undefined, { signal }).catch(() => Promise.reject(new Interrupted()));
    // This also shows other jobs that the run is alive, which they judge by the time that one session may take.
    const halt = await driver.host.atBoundary?.(effect);
    if (halt) throw new Held(halt, 'everything');
  }
}

async function runSession(
  driver: Driver,
  effect: AgentEffect,
  mayContinue: boolean,
  signal: AbortSignal,
): Promise<{ attempt: Attempt; result: SessionResult; notes?: string[] }> {
  const { run, host, children } = driver;
  insistOnBudget(run.view);
  const { agent, model } = driver.agents()(effect.stage);
  const worktree = await driver.worktrees.prepared(effect, signal);
  const lookup = new Lookup(run, effect.context.directories, worktree.directory);

  const { conversation, handover, notes } = conversationFor(driver, effect, mayContinue ? agent.name : undefined);
  const prompt = run.storage.redactor.redact(renderBriefing(await briefingFor(driver, effect, lookup, handover)));
  writeText(stepFiles(run.directory, effect.key).prompt, prompt);

  // Another branch may have started the last session that the budget allows while this one was being briefed.
  insistOnBudget(run.view);
  if (signal.aborted) throw new Interrupted();
  const attempt = new Attempt(driver, effect, worktree, {
    kind: 'agent',
    stage: effect.stage,
    prompt: effect.prompt,
    partial: effect.partial,
    agent: agent.name,
    model,
  });
  const { task } = effect.context;
  const outputs = effect.outputs.map(
    ({ name, path }) => [`GANTRY_OUTPUT_${name.toUpperCase()}`, join(run.directory, path)] as const,
  );

  const result = await agent.run({
    prompt,
    cwd: worktree.directory,
    env: {
      ...children.agentEnv(worktree.directory),
      ...Object.fromEntries(outputs),
      GANTRY_STEP: effect.step,
      GANTRY_PROMPT: effect.prompt,
      GANTRY_TASK: task ? join(lookup[task.root], task.path) : '',
      GANTRY_ORCHESTRATION: run.directory,
    },
    model,
    oneShot: false,
    writable: [run.directory],
    conversation,
    timeoutMs: effect.timeoutMs ?? host.settings.sessionTimeoutMs,
    signal,
    launch: withTranscript(
      children.launcher(worktree.directory, attempt.sealed),
      transcriptFile(run.directory, effect.key),
      { agent: agent.name, model },
    ),
    onActivity: attempt.onLine,
  });
  return { attempt, result, notes };
}

/** The conversation to continue or, where that cannot be had, its last reply. */
function conversationFor(
  { run }: Driver,
  { conversation }: AgentEffect,
  agent: string | undefined,
): { conversation?: SessionRequest['conversation']; handover: string[]; notes?: string[] } {
  const earlier = conversation && run.view.stepsByKey.get(conversation.key);
  if (!earlier) return { handover: [] };

  const id = earlier.agent === agent ? earlier.result?.conversation : undefined;
  if (id !== undefined) return { conversation: { id, mode: conversation.mode }, handover: [] };
  return {
    handover: [
      `You follow on from the session ${earlier.step}, whose conversation is not available. Its final reply was:\n\n${earlier.result?.excerpt ?? '(none)'}`,
    ],
    notes: [
      `The conversation of ${earlier.step} could not be continued, so this session started fresh from its final reply.`,
    ],
  };
}

async function endSession(
  driver: Driver,
  effect: AgentEffect,
  attempt: Attempt,
  result: SessionResult,
  notes?: string[],
): Promise<StepEnded> {
  const { run, decorator } = driver;
  const { ending, reply, costUsd, tokens, conversation } = result;
  const spent = {
    excerpt: bound(reply, REPLY_CHARS) || undefined,
    costUsd,
    tokens,
    conversation,
    notes,
    draft: decorator.isOn,
  };

  const checks = await schemaChecks(effect.outputs);
  return attempt.end(spent, effect.readOnly ? undefined : mechanicalMessage(run.view, effect), () => {
    const isCutShort = ending.kind === 'dead' && ending.timedOut && effect.partial;
    if (isCutShort) noteTimeOut(run.directory, effect.outputs);
    const { outputs, problem } = collectOutputs(run, effect.outputs, 'agent', checks);
    const reason = ending.kind === 'dead' && !isCutShort ? `${ending.reason}.` : problem;
    if (reason === undefined) return { outcome: 'succeeded', outputs, verdict: verdictOf(effect, outputs) };

    // What a failed session wrote is evidence, but its word decides nothing.
    const files = Object.entries(outputs).filter(([, { value }]) => value === undefined);
    return { outcome: 'failed', reason, outputs: Object.fromEntries(files) };
  });
}

function verdictOf(
  { stage, outputs: targets }: AgentEffect,
  outputs: NonNullable<StepEnded['outputs']>,
): StepEnded['verdict'] {
  const decision = targets.find(({ values }) => values);
  const value = decision && outputs[decision.name]?.value;
  if (stage !== 'review' || value === undefined) return undefined;

  const note = targets.find(({ values, isDirectory }) => !values && !isDirectory);
  return { value, passed: value === decision!.values![0], note: note && outputs[note.name]?.text };
}
