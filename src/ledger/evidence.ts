import { asClause, lastLines } from '../text/format.js';
import { isGate } from './queries.js';
import type { Pause, Stop } from './run-events.js';
import type { Halt, RunView, StepView } from './run-view.js';

export interface Evidence {
  /** `log` keeps its layout, `prose` may be wrapped, and `path` names a file in the orchestration directory. */
  readonly kind: 'log' | 'prose' | 'path';
  readonly label: string;
  /** From an agent or a gate, so not to be trusted. */
  readonly text: string;
  /** The step whose log holds more. */
  readonly key?: string;
  /** The file in the orchestration directory that the text was read from. */
  readonly path?: string;
}

const LOG_TAIL_LINES = 30;

export function evidenceFor(view: RunView, halt: Halt): Evidence[] {
  const steps = view.steps.slice(0, halt.afterSteps);
  const found = halt.stop ? stopEvidence(view, halt.stop, steps) : pauseEvidence(halt.pause, steps);
  return found.filter(({ text }) => text.trim() !== '');
}

function stopEvidence(view: RunView, stop: Stop, all: StepView[]): Evidence[] {
  if (stop.kind === 'aborted') return interruptedWork(all);

  const steps = all.filter((step) => step.result && onOneLine(step.task, stop.task));
  const gate = steps.findLast(isGate);
  const culprit = steps.findLast((step) => step.step === stop.step);
  const review = steps.findLast((step) => step.result?.verdict);
  const session = steps.findLast((step) => step.kind === 'agent');

  const failed = new Set([gate, culprit].filter((step) => step?.status === 'failed'));
  const authors = new Set([review, session].filter((step) => !step?.result?.verdict?.passed));
  const shown = steps.filter((step) => failed.has(step) || authors.has(step));
  return [
    ...(stop.kind === 'merge' ? unmergedFiles(view) : []),
    ...shown.flatMap((step) => [...(failed.has(step) ? [failure(step)] : []), ...fileOutputs(step), ...patch(step)]),
  ];
}

function pauseEvidence({ question }: Pause, steps: StepView[]): Evidence[] {
  if (!question) return interruptedWork(steps);
  return question.inputs.map(({ name, text }) => ({ kind: 'prose', label: name, text }));
}

/** Whether one task encloses the other, which keeps the steps of other parallel branches off the card. */
function onOneLine(one: string | undefined, other: string | undefined): boolean {
  if (one === undefined || other === undefined) return true;
  return `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);
}

function failure(step: StepView): Evidence {
  const { excerpt = '', reason } = step.result ?? {};
  const label = isGate(step) ? `${step.step} is red` : `${step.step} failed`;
  const text = lastLines(excerpt, LOG_TAIL_LINES);
  return { kind: 'log', label: reason ? `${label} (${asClause(reason)})` : label, text, key: step.key };
}

function fileOutputs({ step, result }: StepView): Evidence[] {
  return Object.entries(result?.outputs ?? {})
    .filter(([, output]) => output.value === undefined)
    .map(([name, { text = '', path }]) => ({
      kind: text.startsWith('#!') ? 'log' : 'prose',
      label: `${name}, written by ${step}`,
      text,
      path,
    }));
}

function patch({ step, result, interruption }: StepView): Evidence[] {
  const path = result?.patch ?? interruption?.patch;
  return path === undefined ? [] : [{ kind: 'path', label: `The work of ${step} is kept as a patch`, text: path }];
}

function interruptedWork(steps: StepView[]): Evidence[] {
  const latestByThread = new Map(steps.map((step) => [step.thread, step]));
  return [...latestByThread.values()].filter((step) => step.status === 'interrupted').flatMap(patch);
}

function unmergedFiles(view: RunView): Evidence[] {
  const merge = view.merges.at(-1);
  if (!merge) return [];
  const text = merge.files.map(({ path, problem }) => `${path}: ${problem}`).join('\n');
  return [{ kind: 'log', label: `Files that did not merge with ${merge.from}`, text }];
}
