import { basename } from 'node:path';
import type { ApprovalEffect, Effect, ServiceEffect } from '../../../engine/effects.js';
import { ABOUT_PROMPT } from '../../../pattern/stage.js';
import { bound } from '../../../prompt/bound.js';
import { counted } from '../../../text/format.js';
import { inputMaterial } from '../../briefing/materials.js';
import { Lookup } from '../../files/lookup.js';
import { type Driver, headOf, report } from '../driver.js';
import { askHost, Held } from '../interruption.js';
import { performCommand } from './command.js';
import { explainStop, reword, writeAbout } from './decorations.js';
import { describePullRequest } from './description.js';
import { performGate } from './gate.js';
import { deriveMerge } from './merge.js';
import { restore, undoPlanChange } from './restore.js';
import { collectBranches } from './results.js';
import { performSession } from './session.js';
import { openBranches, openNextTask } from './tasks.js';

const QUESTION_INPUT_CHARS = 24_000;

/** Does what an effect asks, and appends the event that answers it. Throws `Held` or `Interrupted` if it cannot. */
export async function perform(driver: Driver, effect: Effect, signal: AbortSignal): Promise<void> {
  const { run, host } = driver;
  switch (effect.type) {
    case 'agent':
      if (effect.prompt === ABOUT_PROMPT) return writeAbout(driver, effect, signal);
      askHost(host, effect);
      return performSession(driver, effect, signal);
    case 'gate':
      return performGate(driver, effect, signal);
    case 'command':
      return performCommand(driver, effect, signal);
    case 'service':
      askHost(host, effect);
      return startService(driver, effect, signal);
    case 'approval':
      return askPerson(driver, effect);
    case 'reword':
      return reword(driver, effect, signal);
    case 'restore':
      return restore(driver, effect);
    case 'undo-plan-change':
      return undoPlanChange(driver, effect);
    case 'next-task':
      return openNextTask(driver, effect);
    case 'end-task': {
      const { id, status, reason } = effect;
      return report(run, effect, { type: 'task-ended', id, status, reason, commit: headOf(run, effect) });
    }
    case 'open-branches':
      return openBranches(driver, effect);
    case 'collect-branches':
      return collectBranches(driver, effect);
    case 'derive-merge':
      return deriveMerge(driver, effect);
    case 'stop':
      run.append({ type: 'stopped', stop: effect.stop });
      return explainStop(driver, effect, signal);
    case 'complete':
      await driver.worktrees.finish(effect, signal);
      await complete(driver, effect.green);
      return describePullRequest(driver, effect, signal);
  }
}

async function startService(
  { run, worktrees, services }: Driver,
  effect: ServiceEffect,
  signal: AbortSignal,
): Promise<void> {
  const worktree = await worktrees.prepared(effect, signal);
  worktree.markUsed();
  const { step, context } = effect;
  report(run, effect, {
    type: 'step-started',
    step,
    kind: 'service',
    task: context.taskId,
    commit: headOf(run, effect),
  });
  const failure = await services.start(effect, worktree.directory, signal).catch((error: unknown) => {
    report(run, effect, { type: 'step-interrupted' });
    throw error;
  });
  report(run, effect, { type: 'step-ended', outcome: failure ? 'failed' : 'succeeded', ...failure });
}

/** The driver never answers an approval. It only puts the question. */
async function askPerson({ run, worktrees }: Driver, effect: ApprovalEffect): Promise<never> {
  const { key, step, question: text, outputs, context } = effect;
  const lookup = new Lookup(run, context.directories, (await worktrees.settled(effect)).directory);
  const inputs = effect.inputs.map((input) => {
    const material = inputMaterial(input, lookup);
    return {
      name: material.path === undefined ? 'Note' : basename(material.path),
      text: bound(material.text, QUESTION_INPUT_CHARS),
    };
  });
  const values = outputs.find((output) => output.values)?.values ?? [];
  const question = { key, step, task: context.taskId, text, values, inputs };
  throw new Held({ reason: 'approval', note: text, question }, 'thread');
}

async function complete({ run, host }: Driver, green: boolean): Promise<void> {
  const { head: commit, started } = run.view;
  const obstacle = await run.branch.catchUp();
  if (obstacle) {
    const note = `${started.branch} could not be moved to the finished work, because ${obstacle}. Switch to another branch.`;
    throw new Held({ reason: 'delivery', note }, 'everything');
  }
  const failures = `${counted(run.state.failedTasks, 'task')} failed, so the run is not green. The rest of the work is on ${started.branch}.`;
  const note = green ? await host.land(commit) : failures;
  if (typeof note !== 'string') throw new Held(note, 'everything');
  run.append({ type: 'completed', commit, green, note });
}
