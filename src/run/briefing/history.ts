import { leftUndoneBy } from '../../ledger/left-undone.js';
import { taskTitle } from '../../ledger/queries.js';
import type { RunView, StepView, TaskView } from '../../ledger/run-view.js';
import { clampLine } from '../../prompt/bound.js';

/** How far back a session is told of, so that its prompt is the same size in the last task as in the tenth. */
const RECENT_STEPS = 60;
const RECENT_HALTS = 5;
const NOTE_CHARS = 600;

/** What has happened lately that a fresh session should know, oldest first. */
export function historyOf(view: RunView): string[] {
  const steps = view.steps.slice(-RECENT_STEPS);
  const tasks = new Set(steps.flatMap(({ task }) => view.tasks.get(task ?? '') ?? []));
  const dated = [
    ...steps.map((step) => ({ at: step.endedAt, text: stepLine(step) })),
    ...[...tasks].map((task) => ({ at: task.endedAt, text: taskLine(view, task) })),
    ...view.halts
      .slice(-RECENT_HALTS)
      .map(({ at, stop }) => ({ at, text: stop && `The run stopped at ${stop.step}: ${brief(stop.note)}` })),
  ];
  const known = dated.flatMap(({ at, text }) => (at && text ? [{ at, text }] : []));
  return known.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(({ text }) => text);
}

function taskLine(view: RunView, task: TaskView): string {
  const title = taskTitle(view, task);
  const name = title ? `${task.id} (${title})` : task.id;
  return task.status === 'done'
    ? `Task ${name} is done.`
    : `Task ${name} failed${task.reason ? `: ${brief(task.reason)}` : '.'}`;
}

function stepLine(view: StepView): string | undefined {
  const { step, task, kind, stage, result, summary, partial } = view;
  if (!result || (kind !== 'agent' && kind !== 'approval')) return undefined;
  const name = task === undefined ? step : `${step} of ${task}`;
  const outputs = Object.values(result.outputs ?? {});
  const value = outputs.find((output) => output.value)?.value;
  const note = outputs.find((output) => output.text)?.text;

  if (result.outcome === 'failed') return `${name} failed: ${brief(result.reason ?? '')}`;
  const undone = leftUndoneBy(view);
  if (undone && partial)
    return `${name} did not finish, as it was allowed. What it built is judged by itself, and the rest is planned next: ${brief(undone)}`;
  if (undone) return `${name} says that it left this undone: ${brief(undone)}`;
  if (result.leftOut)
    return `${name} wrote what was not committed: ${brief(result.leftOut.map(({ path, why }) => `${path} (${why})`).join(', '))}`;
  if (result.verdict?.passed) return summary && `${name} passed: ${summary}`;
  const explainsAnAttempt = result.verdict !== undefined || stage === 'troubleshoot' || kind === 'approval';
  return explainsAnAttempt && (value ?? note)
    ? `${name} said ${[value, note && brief(note)].filter(Boolean).join(': ')}`
    : undefined;
}

function brief(text: string): string {
  return clampLine(text, NOTE_CHARS);
}
