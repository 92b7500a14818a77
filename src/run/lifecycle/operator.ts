import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import { pendingEffects } from '../../engine/engine.js';
import type { Resumed } from '../../ledger/run-events.js';
import type { Produced } from '../../ledger/thread-events.js';
import { openQuestion } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Run } from '../run.js';
import { pathsOf, type RunPaths } from '../store/paths.js';
import type { RunStorage } from '../store/storage.js';

export type HaltRequest = 'pause' | 'abort';

/** Lets a stopped run continue, and puts a note into the history that agents see. Follow it with `drive`. */
export function resume(run: Run, details: Omit<Resumed, 'type'> = {}): void {
  if (run.view.status !== 'complete') run.append({ type: 'resumed', ...details });
}

/** Answers the approval that the run is paused at. Follow it with `drive`. */
export function approve(run: Run, answer: { value?: string; note?: string; by: string }): void {
  const question = openQuestion(run.view);
  const effect = pendingEffects(run.state).find(({ key }) => key === question?.key);
  if (!question || effect?.type !== 'approval') throw new Refusal(`${run.id} is not waiting for an answer.`);

  const { value: given = question.values[0]!, note = '', by } = answer;
  const value =
    question.values.find((each) => each === given) ?? question.values.find((each) => each === given.toLowerCase());
  if (value === undefined)
    throw new Refusal(`"${given}" is no answer to this question. Answer with one of: ${question.values.join(', ')}`);

  const outputs: Record<string, Produced> = {};
  for (const { name, path, values } of effect.outputs) {
    const text = values ? value : run.storage.redactor.redact(note.trim());
    writeText(join(run.directory, path), `${text}\n`);
    outputs[name] = values ? { path, value } : { path, text };
  }

  const { thread, key, step, context } = effect;
  run.append({ type: 'resumed', by });
  run.append({
    type: 'step-started',
    thread,
    key,
    step,
    kind: 'approval',
    task: context.taskId,
    commit: run.state.threads[thread]!.head,
  });
  run.append({ type: 'step-ended', thread, key, outcome: 'succeeded', outputs, by });
}

export function abort(run: Run, note: string): void {
  if (run.view.status === 'complete') throw new Refusal(`${run.id} is complete, so there is nothing to abort.`);
  run.append({ type: 'stopped', stop: { kind: 'aborted', step: run.view.steps.at(-1)?.step ?? '', note } });
}

/** Leaves word for the process of this machine that has the run. */
export function requestHalt(storage: RunStorage, id: string, request: HaltRequest): void {
  writeText(pathsOf(storage, id).request, request);
}

export function takeHaltRequest({ request }: RunPaths): HaltRequest | undefined {
  if (!existsSync(request)) return undefined;
  const text = readFileSync(request, 'utf8');
  rmSync(request);
  return text === 'abort' ? 'abort' : 'pause';
}
