import { join } from 'node:path';
import { writeText } from '../../../catalog/files.js';
import type { Address, AgentEffect, Effect, GateEffect, StepContext } from '../../../engine/effects.js';
import { commitMessage } from '../../../git/commit-message.js';
import { evidenceFor } from '../../../ledger/evidence.js';
import { runTitle, taskTitle } from '../../../ledger/queries.js';
import type { Decorated } from '../../../ledger/run-events.js';
import type { RunView, StepView } from '../../../ledger/run-view.js';
import type { StepEnded } from '../../../ledger/thread-events.js';
import { lineage } from '../../../ledger/view.js';
import { ABOUT_PROMPT } from '../../../pattern/stage.js';
import { bound, clampLine } from '../../../prompt/bound.js';
import {
  aboutPrompt,
  commitPrompt,
  gateSummaryPrompt,
  parseAbout,
  parseCommitMessage,
  parseStopCard,
  parseSummary,
  reviewSummaryPrompt,
  stopCardPrompt,
} from '../../../prompt/decorations.js';
import { diffMaterial, fileMaterial, inputMaterial } from '../../briefing/materials.js';
import { Lookup } from '../../files/lookup.js';
import { titleOf } from '../../lifecycle/plan-source.js';
import type { Run } from '../../run.js';
import { type Driver, headOf, report } from '../driver.js';
import type { ResolvedGate } from '../gate-results.js';
import { clearOutputs } from '../outputs.js';

const SUBJECT_CHARS = 72;
const EVIDENCE_CHARS = 3000;

/** The message that a boundary has unless the cheap model writes a better one. */
export function mechanicalMessage(
  view: RunView,
  { step, context }: { step: string; context: Pick<StepContext, 'taskId' | 'task'> },
): string {
  const [task] = lineage(view, context.taskId);
  const subject = (task && taskTitle(view, task)) || (context.task && titleOf(context.task.prompt)) || runTitle(view);
  return `${clampLine(subject, SUBJECT_CHARS - step.length - 3)} (${step})`;
}

/** Gives a session's draft commit its message. The work is on record already, so a crash here costs nothing. */
export async function reword(
  driver: Driver,
  effect: Extract<Effect, { type: 'reword' }>,
  signal: AbortSignal,
): Promise<void> {
  const { run, decorator, worktrees } = driver;
  const { repository } = run.storage;
  const draft = headOf(run, effect);
  const parent = run.view.stepsByKey.get(effect.key)!.commit;
  const task = lineage(run.view, effect.task).find(({ file }) => file)?.file?.prompt;

  const prompt = async (): Promise<string> =>
    commitPrompt(run.bundle.prompts, { diff: (await diffMaterial(run, parent, draft, 'commit')).text, task });
  const text = await decorator.ask(effect, { id: 'commit', prompt, parse: parseCommitMessage }, signal);
  const provenance = { run: run.id, step: effect.step, task: effect.task };
  const commit =
    text === undefined
      ? draft
      : await repository.commit(await repository.treeOf(draft), [parent], commitMessage(text, provenance));

  const workspace = worktrees.asLeft(effect.workspace, draft)?.workspace;
  if (workspace?.commit === draft) workspace.accept(commit);
  report(run, effect, { type: 'reworded', commit });
}

export async function writeAbout(driver: Driver, effect: AgentEffect, signal: AbortSignal): Promise<void> {
  const { run, decorator } = driver;
  const { step, context, outputs: targets } = effect;
  clearOutputs(run.directory, targets);
  report(run, effect, {
    type: 'step-started',
    step,
    kind: 'decoration',
    task: context.taskId,
    commit: headOf(run, effect),
    prompt: ABOUT_PROMPT,
  });

  const lookup = new Lookup(run, context.directories, (await driver.worktrees.settled(effect)).directory);
  const inputs = effect.inputs.map((input) => inputMaterial(input, lookup));
  const answer = await decorator.ask(
    effect,
    {
      id: ABOUT_PROMPT,
      prompt: () => aboutPrompt(run.bundle.prompts, { plan: run.view.started.plan, inputs }),
      parse: (reply) => ({ about: parseAbout(reply), text: reply.trim() }),
      record: ({ about }) => ({ about }),
    },
    signal,
  );

  const [target] = targets;
  const written = target && answer?.about ? { [target.name]: { path: target.path, text: answer.text } } : {};
  for (const { path, text } of Object.values(written)) writeText(join(run.directory, path), `${text}\n`);
  report(run, effect, { type: 'step-ended', outcome: 'succeeded', outputs: written });
}

export async function summarizeGate(
  { run, decorator }: Driver,
  effect: GateEffect,
  gate: ResolvedGate,
  signal: AbortSignal,
): Promise<void> {
  const known = run.view.steps.findLast(
    ({ result, summary }) => summary && result?.judged?.gate === gate.digest,
  )?.summary;
  if (known !== undefined) return run.append({ type: 'decorated', ...summaryOf(effect)(known) });

  const prompt = (): string =>
    gateSummaryPrompt(run.bundle.prompts, { gate: gate.script ? fileMaterial(gate.script).text : gate.command });
  await decorator.ask(effect, { id: 'summarize-gate', prompt, parse: parseSummary, record: summaryOf(effect) }, signal);
}

export async function summarizeReview(
  { run, decorator }: Driver,
  effect: AgentEffect,
  ended: StepEnded,
  signal: AbortSignal,
): Promise<void> {
  const prompt = (): Promise<string> =>
    promptForReviewSummary(run, { ...run.view.stepsByKey.get(effect.key)!, result: ended });
  await decorator.ask(
    effect,
    { id: 'summarize-review', prompt, parse: parseSummary, record: summaryOf(effect) },
    signal,
  );
}

export async function promptForReviewSummary(run: Run, { commit, head, result }: StepView): Promise<string> {
  const review = [`Verdict: ${result?.verdict?.value}`, result?.verdict?.note, result?.excerpt]
    .filter(Boolean)
    .join('\n\n');
  const diff = await diffMaterial(run, commit, head, 'review');
  return reviewSummaryPrompt(run.bundle.prompts, { review, diff: diff.text });
}

export async function explainStop({ run, decorator }: Driver, address: Address, signal: AbortSignal): Promise<void> {
  const prompt = (): string => {
    const halt = run.view.halts.at(-1)!;
    const { kind, step, task, note } = halt.stop!;
    const facts = Object.entries({ Stop: kind, Step: step, Task: task, Cause: note }).flatMap(([name, text]) =>
      text ? `${name}: ${text}` : [],
    );
    const shown = evidenceFor(run.view, halt).map(({ label, text }) => `${label}:\n${bound(text, EVIDENCE_CHARS)}`);
    return stopCardPrompt(run.bundle.prompts, { bundle: [facts.join('\n'), ...shown].join('\n\n') });
  };
  await decorator.ask(
    address,
    { id: 'stop-summary', prompt, parse: parseStopCard, record: (card) => ({ stopCard: card }) },
    signal,
  );
}

function summaryOf({ key }: Address): (text: string) => Omit<Decorated, 'type'> {
  return (text) => ({ summary: { key, text } });
}
