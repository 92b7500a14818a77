import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEffect } from '../../engine/effects.js';
import { MAIN_THREAD } from '../../engine/state.js';
import type { StepView } from '../../ledger/run-view.js';
import { leadingScript, quoteWord } from '../../pattern/shell.js';
import type { Briefing, Material } from '../../prompt/material.js';
import { counted } from '../../text/format.js';
import { type Driver, headOf } from '../execute/driver.js';
import type { Lookup } from '../files/lookup.js';
import { weakeningsIn } from '../integrity/weakenings.js';
import type { Run } from '../run.js';
import { findAttachments, findFrozenPlan } from '../store/frozen.js';
import { PROJECT_GATE } from '../store/layout.js';
import { fullestLog } from '../store/step-log.js';
import { changeBetween } from './change.js';
import { historyOf } from './history.js';
import { fileMaterial, inputMaterial } from './materials.js';

const ENVIRONMENT = 'environment.md';

/** Gathers all that a session is told. */
export async function briefingFor(
  driver: Driver,
  effect: AgentEffect,
  lookup: Lookup,
  notices: readonly string[],
): Promise<Briefing> {
  const { run, host, children } = driver;
  const { context } = effect;
  const { root } = run.storage.repository;
  const diff =
    effect.diff === undefined ? undefined : await changeBetween(run, effect.diff, headOf(run, effect), effect.key);
  const plan = findFrozenPlan(run.directory);

  return {
    prompt: effect.prose === undefined ? { template: run.bundle.prompts[effect.prompt]! } : { prose: effect.prose },
    preamble: run.bundle.prompts.preamble ?? '',
    facts: {
      run: run.id,
      step: effect.step,
      worktree: lookup.worktree,
      repository: root === lookup.worktree ? undefined : root,
      orchestration: run.directory,
      taskDirectory: lookup.runDirectories[0]!,
      plan: run.view.started.source,
      gateScript: gateScript(run, effect.judgingGate ?? PROJECT_GATE, lookup),
      readOnly: effect.readOnly,
      sandboxed: children.sandbox !== undefined,
      protected: [...effect.protected, ...host.settings.protect],
      environment: environmentNotes(run, lookup),
      history: historyOf(run.view),
      operatorNotes: run.view.notes,
      notices: [...attachedImages(run), ...timeNotices(driver, effect), ...otherBranches(effect), ...notices],
    },
    inputs: effect.inputs.map((input) => inputMaterial(input, lookup)),
    outputs: effect.outputs.map(({ path, isDirectory, ...output }) => {
      return { ...output, path: join(run.directory, path, isDirectory ? '/' : '') };
    }),
    text: effect.text,
    supplied: effect.supplied,
    task: context.task && { path: join(lookup[context.task.root], context.task.path), text: context.task.prompt },
    sourcePlan: plan === undefined ? undefined : fileMaterial(plan),
    diff,
    weakenings: diff?.path === undefined ? [] : weakeningsIn(diff.path).map(({ path, what }) => `${path}: ${what}`),
    judgingGate: effect.judgingGate && shownGate(effect.judgingGate, lookup),
    redGate: redGateOutput(run, run.view.stepsByKey.get(effect.redGate ?? '')),
    planDirectories: context.planDirectories.flatMap((directory) => lookup.find(directory) ?? []),
  };
}

/** The user's own notes, and the nearest that a session wrote. */
function environmentNotes({ directory }: Run, lookup: Lookup): string[] {
  const nearest = lookup.runDirectories.map((each) => join(each, ENVIRONMENT)).find((file) => existsSync(file));
  const files = new Set([join(directory, ENVIRONMENT), nearest].filter((file) => file !== undefined));
  return [...files].filter((file) => existsSync(file)).map((file) => fileMaterial(file).text);
}

function attachedImages({ directory }: Run): string[] {
  return findAttachments(directory).map((path) => `An image that came with the plan, for you to open: \`${path}\``);
}

function timeNotices({ host: { settings } }: Driver, { stage, partial, timeoutMs }: AgentEffect): string[] {
  const minutes = (ms: number): string => counted(Math.ceil(ms / 60_000), 'minute');
  if (stage === 'plan') return [`A session that builds may take up to ${minutes(settings.sessionTimeoutMs)}.`];
  if (!partial) return [];
  return [
    `You have ${minutes(timeoutMs ?? settings.sessionTimeoutMs)}. Try to finish. If the work is too much for that, finish a part of it, leave the gate green, and say what you left undone: that is then planned and built after you.`,
  ];
}

function otherBranches({ workspace, readOnly }: AgentEffect): string[] {
  if (workspace === MAIN_THREAD || readOnly) return [];
  return [
    'Other sessions may be at work now, in worktrees of their own. You do not see their changes, so touch no more files than you must.',
  ];
}

/** A gate's path says nothing of what it checks. */
function gateScript({ view }: Run, command: string, lookup: Lookup): string | undefined {
  const leading = leadingScript(command);
  const script = leading && lookup.find(leading.path);
  if (script === join(lookup.orchestration, PROJECT_GATE) && view.settings.gate) return view.settings.gate;
  const text = script !== undefined && statSync(script).isFile() ? fileMaterial(script).text : undefined;
  return text?.includes('\0') ? undefined : text;
}

/** A command that the session can run as it stands, from its worktree. */
function shownGate(command: string, lookup: Lookup): string {
  const leading = leadingScript(command);
  const script = leading && lookup.find(leading.path);
  return script !== undefined && lookup.locate(script)?.root === 'orchestration'
    ? quoteWord(script) + leading!.rest
    : command;
}

function redGateOutput({ directory }: Run, gate: StepView | undefined): Material | undefined {
  if (!gate?.result) return undefined;
  const log = fullestLog(directory, gate.key);
  const printed = existsSync(log) ? fileMaterial(log) : { text: gate.result.excerpt ?? '' };
  return { ...printed, text: `${printed.text.trimEnd()}\n\n${gate.result.reason}`.trim() };
}
