import type { RunView, StepView } from '../../ledger/run-view.js';
import { elapsed, formatDuration, shortCommit } from '../../text/format.js';
import { stepOutcome } from '../terminal/marks.js';
import { styleFor } from '../terminal/style.js';
import { type Block, row, table } from './blocks.js';
import { code, inline } from './text.js';

const PLAIN = styleFor({ colour: false, columns: Infinity });
const STEPS_SHOWN = 20;

/** The latest of these steps, without the commands that are only a pattern's plumbing: at most 12 KB. */
export function stepTable(steps: readonly StepView[]): Block {
  const rows = steps
    .filter(({ kind }) => kind !== 'command' && kind !== 'decoration')
    .slice(-STEPS_SHOWN)
    .map((step) => {
      const commit = step.result?.commit && shortCommit(step.head);
      return row([`${stepIcon(step)} ${code(step.step, 100)}`, stepResult(step), stepTime(step), commit]);
    });
  return table(['Step', 'Result', 'Time', 'Commit'], rows);
}

export function stepIcon({ status, kind, result }: StepView): string {
  if (status === 'running') return kind === 'approval' ? '🙋' : '⏳';
  if (status === 'interrupted') return '⏸️';
  return status === 'failed' || result?.verdict?.passed === false ? '❌' : '✅';
}

/** How a step ended, or what it waits for, in the terminal's words. */
export function stepResult(step: StepView): string {
  return inline(stepOutcome(step, PLAIN), 300);
}

export function stepTime({ startedAt, endedAt }: StepView): Block {
  return endedAt && formatDuration(elapsed(startedAt, endedAt));
}

/** A step by its name and task. */
export function stepName({ step, task }: StepView): string {
  return code(step, 100) + (task === undefined ? '' : ` in ${code(task, 300)}`);
}

export function byEnd(one: StepView, other: StepView): number {
  return elapsed(other.endedAt ?? other.startedAt, one.endedAt ?? one.startedAt);
}

/** A gate's command as people know it. The `gate` and `goal-check` options run as scripts of the run's own. */
export function gateCommand({ started }: RunView, { command }: StepView): string | undefined {
  const shown = command?.replace(/"?\$orchestration"?\//, '');
  if (shown === 'bin/gate') return started.settings.gate ?? shown;
  return shown === 'bin/goal-check' ? (started.settings.goalCheck ?? shown) : shown;
}
