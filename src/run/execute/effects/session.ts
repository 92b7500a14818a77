import { join } from 'node:path';
import type { SessionResult } from '../../../agent/agent.js';
import { writeText } from '../../../catalog/files.js';
import type { AgentEffect } from '../../../engine/effects.js';
import type { StepEnded } from '../../../ledger/thread-events.js';
import { bound } from '../../../prompt/bound.js';
import { renderBriefing } from '../../../prompt/render.js';
import { briefingFor } from '../../briefing/briefing.js';
import { Lookup } from '../../files/lookup.js';
import { stepFiles, transcriptFile } from '../../store/layout.js';
import { Attempt } from '../attempt.js';
import { budgetOf, insistOnBudget, overCostLimit, warnOfUnpriced } from '../budget.js';
import { earlierObjections, withCoach } from '../coach.js';
import { afterCutShort, keepOutputs, offerOfPatch, type Start } from '../cut-short.js';
import type { Driver } from '../driver.js';
import { Held, Interrupted } from '../interruption.js';
import { schemaChecks } from '../output-schema.js';
import { collectOutputs, noteTimeOut } from '../outputs.js';
import { afterFault, fallbackModel, waitedForRetry } from '../provider-wait.js';
import { withTranscript } from '../transcript-file.js';
import { mechanicalMessage, summarizeReview } from './decorations.js';

const REPLY_CHARS = 8000;
const MOST_DENIED = 20;

/** One agent step. A provider's fault or the cost limit is no outcome: the step continues later, or after a pause. */
export async function performSession(driver: Driver, effect: AgentEffect, signal: AbortSignal): Promise<void> {
  if (await waitedForRetry(driver, effect, signal)) return;

  let session = await runSession(driver, effect, true, signal);
  if (session.result.ending.kind === 'no-conversation') {
    await session.attempt.giveUp({ refused: true });
    session = await runSession(driver, effect, false, signal);
  }

  const { attempt, result, notes } = session;
  const { ending, costUsd, conversation } = result;
  const cutShort = (retryAt?: string): Promise<void> => {
    if (conversation) keepOutputs(driver.run, effect);
    return attempt.giveUp({ costUsd, refused: true, conversation, retryAt });
  };

  switch (ending.kind) {
    case 'interrupted':
      return attempt.interrupt({ costUsd });
    case 'over-budget':
      await cutShort();
      throw overCostLimit(driver.run.view);
    case 'provider-fault': {
      const next = afterFault(driver, effect, ending);
      await cutShort(next.retryAt);
      if (next.pause) throw new Held(next.pause, 'everything');
      return driver.host.onNotice?.(next.notice);
    }
    case 'no-conversation':
      throw new Error('An agent that was given no conversation cannot have missed one.');
    case 'finished':
    case 'dead': {
      const ended = await endSession(driver, effect, attempt, result, notes);
      return effect.summarize && ended.verdict ? summarizeReview(driver, effect, ended, signal) : undefined;
    }
  }
}

async function runSession(
  driver: Driver,
  effect: AgentEffect,
  mayContinue: boolean,
  signal: AbortSignal,
): Promise<{ attempt: Attempt; result: SessionResult; notes?: string[] }> {
  const { run, host, children, instructions, steering } = driver;
  await Promise.all([driver.monthlySpend.refresh(), steering.catchUp()]);
  insistOnBudget(run.view);
  const { agent, model: usualModel } = driver.agents()(effect.stage);
  const model = fallbackModel(driver, effect) ?? usualModel;
  const worktree = await driver.worktrees.prepared(effect, signal);
  const lookup = new Lookup(run, effect.context.directories, worktree.directory);

  const continuer = mayContinue ? agent.name : undefined;
  const start =
    (await afterCutShort(run, effect, worktree.workspace, continuer)) ?? freshStart(driver, effect, continuer);
  const judged = effect.judges ? await instructions.asInBase(worktree.workspace) : undefined;
  const notices = [...start.notices, ...(judged?.notices ?? []), ...earlierObjections(run.view, effect)];
  const messages = steering.messagesFor(effect.key);
  const briefing = run.storage.redactor.redact(renderBriefing(await briefingFor(driver, effect, lookup, notices)));
  writeText(stepFiles(run.directory, effect.key).prompt, briefing);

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

  const work = (): Promise<SessionResult> =>
    agent.run({
      prompt: start.prompt ?? briefing,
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
      options: host.settings.stages[effect.stage],
      oneShot: false,
      writable: [run.directory],
      conversation: start.conversation,
      budget: budgetOf(run.view, effect.key),
      timeoutMs: effect.timeoutMs ?? host.settings.sessionTimeoutMs,
      signal,
      launch: withTranscript(
        children.launcher(worktree.directory, attempt.sealed),
        transcriptFile(run.directory, effect.key),
        { agent: agent.name, model },
      ),
      network: children.network,
      readBase: (path) => instructions.readBase(path),
      messages,
      onActivity: attempt.onLine,
    });

  await start.restore?.();
  instructions.resetHome();
  const result = await withCoach(driver, effect, { attempt, brief: briefing }, () =>
    judged ? judged.during(work) : work(),
  );
  instructions.resetHome();
  if (result.unpriced) warnOfUnpriced(run, result.unpriced);
  return { attempt, result, notes: start.notes };
}

/** The conversation that the pattern names or, where that cannot be had, its last reply. */
function freshStart({ run }: Driver, effect: AgentEffect, agent: string | undefined): Start {
  const { conversation } = effect;
  const notices = offerOfPatch(run, effect);
  const earlier = conversation && run.view.stepsByKey.get(conversation.key);
  if (!earlier) return { notices };

  const id = earlier.agent === agent ? earlier.result?.conversation : undefined;
  if (id !== undefined) return { conversation: { id, mode: conversation.mode }, notices };
  return {
    notices: [
      ...notices,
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
  const { ending, reply, costUsd, tokens, conversation, denied } = result;
  const spent = {
    excerpt: bound(reply, REPLY_CHARS) || undefined,
    costUsd,
    tokens,
    conversation,
    denied: denied?.slice(0, MOST_DENIED),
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
  { verdict, outputs: targets }: AgentEffect,
  outputs: NonNullable<StepEnded['outputs']>,
): StepEnded['verdict'] {
  const decision = targets.find(({ name }) => name === verdict);
  const value = decision && outputs[decision.name]?.value;
  if (value === undefined) return undefined;

  const note = targets.find(({ values, isDirectory }) => !values && !isDirectory);
  return { value, passed: value === decision!.values![0], note: note && outputs[note.name]?.text };
}
