import { gateColour, isGate, latestGate, latestReview } from '../../ledger/queries.js';
import type { StepView, TaskView } from '../../ledger/run-view.js';
import { asClause } from '../../text/format.js';
import { oneLine, type Style } from './style.js';

export function stepMark(step: StepView, { paint }: Style, spinner = '▸'): string {
  if (step.status === 'running') return paint.cyan(spinner);
  if (step.status === 'interrupted') return paint.yellow('‖');
  if (step.status === 'failed') return paint.red('✗');
  if (step.kind === 'service') return paint.cyan('◆');
  return step.result?.verdict?.passed === false ? paint.yellow('!') : paint.green('✓');
}

export function taskMark({ status }: TaskView, { paint }: Style): string {
  return { running: paint.cyan('●'), done: paint.green('✓'), failed: paint.red('✗'), dropped: paint.dim('–') }[status];
}

/** How a step ended or what it waits for, in a few words. Empty where its mark says it all. */
export function stepOutcome(step: StepView, { paint }: Style): string {
  const { status, kind, result } = step;
  if (status === 'interrupted') return paint.yellow('interrupted');
  if (!result) return kind === 'service' ? 'starting' : '';

  const reason = result.reason === undefined ? '' : paint.dim(` (${asClause(oneLine(result.reason))})`);
  if (isGate(step) && status === 'failed') return paint.red('red') + reason;
  if (isGate(step))
    return (
      paint.green('green') + (result.flaky ? paint.yellow(' on a retry') : result.reused ? paint.dim(' already') : '')
    );
  if (status === 'failed') return paint.red('failed') + reason;
  if (kind === 'comparison') return result.found ?? 'not tried';
  if (kind === 'service') return 'service ready';
  if (kind === 'approval') return oneLine(`${valueOf(step)} by ${result.by ?? 'a person'}`);
  return verdictOf(step, { paint });
}

/** A finished task's last gate and verdict. */
export function taskOutcome(task: TaskView, { paint }: Style): string {
  const gate = latestGate(task);
  const review = latestReview(task);
  const wasRepaired =
    gate?.status === 'succeeded' && task.steps.some((step) => isGate(step) && step.status === 'failed');
  return [
    gate && `gate ${wasRepaired ? `${paint.red('red')} → ` : ''}${paint[gateColour(gate)](gateColour(gate))}`,
    review && `review ${verdictOf(review, { paint })}`,
    task.status === 'dropped' && 'dropped',
  ]
    .filter(Boolean)
    .join(', ');
}

function verdictOf({ result }: StepView, { paint }: Pick<Style, 'paint'>): string {
  if (!result?.verdict) return '';
  return (result.verdict.passed ? paint.green : paint.yellow)(oneLine(result.verdict.value));
}

function valueOf({ result }: StepView): string {
  return Object.values(result?.outputs ?? {}).find((output) => output.value !== undefined)?.value ?? 'answered';
}
