import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionRequest } from '../../agent/agent.js';
import type { AgentEffect } from '../../engine/effects.js';
import { applyPatch } from '../../git/apply-patch.js';
import { statsOf } from '../../git/file-stats.js';
import type { Workspace } from '../../git/workspace.js';
import type { StepView } from '../../ledger/run-view.js';
import { noteMessage } from '../../prompt/steering.js';
import type { Run } from '../run.js';
import { PATCHES } from '../store/layout.js';

/** What a session begins with besides its briefing. */
export interface Start {
  readonly conversation?: SessionRequest['conversation'];
  /** In place of the briefing, which the conversation has had already. */
  readonly prompt?: string;
  /** For the agent. */
  readonly notices: readonly string[];
  /** For the report. */
  readonly notes?: string[];
  /** Puts earlier work back, once the attempt has been opened. */
  restore?(): Promise<void>;
}

const CONTINUE =
  'A limit interrupted you, and has now been lifted. Your changes to the files are in place, but whatever you left running has ended, and any one-word output must be written again. Continue, and finish the task.';
const TAKE_OVER =
  'An earlier session at this step was interrupted by a limit. Its unfinished work is in the worktree, uncommitted, and in the output files. Read that first, and continue from there.';

/**
 * Where a limit cut the step's last session short, the next takes up its work and, if `agent` is the same, its
 * conversation. Undefined otherwise, or if that work no longer fits, as after a person's commit to the same lines.
 */
export async function afterCutShort(
  run: Run,
  effect: AgentEffect,
  workspace: Workspace,
  agent: string | undefined,
): Promise<Start | undefined> {
  const earlier = attemptsAt(run, effect).findLast(
    ({ interruption }) => interruption?.conversation || !interruption?.refused,
  );
  const { conversation: id, patch: name } = earlier?.interruption ?? {};
  if (id === undefined) return undefined;
  const patch = name !== undefined && statsOf(join(run.directory, name))?.size !== 0 && join(run.directory, name);
  if (patch && !(await applyPatch(workspace, patch, { dryRun: true }))) return undefined;

  const restore = async (): Promise<void> => {
    if (patch) await applyPatch(workspace, patch);
    copyOutputs(effect, keptOutputs(run, effect), run.directory);
  };
  return earlier?.agent === agent
    ? {
        conversation: { id, mode: 'continue' },
        prompt: [CONTINUE, ...notesSince(run, earlier!)].join('\n\n'),
        notices: [],
        restore,
      }
    : { notices: [TAKE_OVER], restore };
}

/** A conversation that continues gets no new briefing to find them in. */
function notesSince({ entries }: Run, { startedAt }: StepView): string[] {
  const said = entries.filter(({ at }) => at >= startedAt);
  return said
    .flatMap((entry) => (entry.type === 'noted' ? entry.text : (entry.type === 'resumed' && entry.note) || []))
    .map(noteMessage);
}

/** After any other interruption, the work is only offered. */
export function offerOfPatch(run: Run, effect: AgentEffect): string[] {
  const patch = attemptsAt(run, effect).findLast((step) => step.interruption?.patch)?.interruption?.patch;
  if (patch === undefined) return [];
  return [
    `An earlier session at this step was interrupted. What it had written is in ${join(run.directory, patch)}: apply it with \`git apply\` if it helps.`,
  ];
}

/** A planner's whole work is in its outputs, which the next attempt begins by deleting. */
export function keepOutputs(run: Run, effect: AgentEffect): void {
  rmSync(keptOutputs(run, effect), { recursive: true, force: true });
  copyOutputs(effect, run.directory, keptOutputs(run, effect));
}

export function attemptsAt({ view }: Run, { key }: AgentEffect): StepView[] {
  return view.stepsByKey.has(key) ? view.steps.filter((step) => step.key === key) : [];
}

function keptOutputs({ directory }: Run, { key }: AgentEffect): string {
  return join(directory, PATCHES, `${key}.outputs`);
}

/** Never a verdict, which only a session that has finished may give. */
function copyOutputs({ outputs }: AgentEffect, from: string, to: string): void {
  const isPlain = (path: string): boolean => statsOf(path)?.isFile() === true || statsOf(path)?.isDirectory() === true;
  for (const { path } of outputs.filter(({ values, path }) => !values && isPlain(join(from, path)))) {
    cpSync(join(from, path), join(to, path), { recursive: true, filter: isPlain });
  }
}
