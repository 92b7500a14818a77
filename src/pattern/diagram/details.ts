import type { IfStep } from '../arms.js';
import { outputsOf } from '../graph.js';
import type { BoundaryReference, Step } from '../program.js';

type Phrase = string | false | undefined;

/** What a diagram says of a step beyond its type and name, a short phrase each. */
export function detailsOf(step: Exclude<Step, IfStep>): string[] {
  const outputs = outputsOf(step).map(({ name }) => name);
  const phrases = [
    ...ownDetails(step),
    'restore' in step && step.restore && `first restores ${boundaryName(step.restore)}`,
    ...Object.entries(('budget' in step && { ...step.budget }) || {}).map(
      ([unit, most]) => `at most ${clip(most)} ${unit}`,
    ),
    outputs.length > 0 && `writes ${outputs.join(', ')}`,
  ];
  return phrases.filter((phrase) => typeof phrase === 'string');
}

/** The start of a text on one line, with nothing in it that a terminal would obey. */
export function clip(text: string, length = 40): string {
  const line = text.replace(/[\s\p{C}]+/gu, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 3).trimEnd()}...` : line;
}

function ownDetails(step: Exclude<Step, IfStep>): Phrase[] {
  switch (step.type) {
    case 'agent':
      return [
        step.prompt !== step.name && `prompt ${clip(step.prompt)}`,
        step.readOnly && 'read-only',
        step.coach && 'coached',
        step.conversation && `${step.conversation.mode}s ${step.conversation.step}`,
        step.onPlanChange && `on plan change ${step.onPlanChange}`,
      ];
    case 'gate':
      return [clip(step.command)];
    case 'command':
      return [step.builtin?.name ?? (!step.run.trim().includes('\n') && clip(step.run)), step.judges && 'judges'];
    case 'service':
      return [clip(step.run)];
    case 'approval':
      return [`"${clip(step.question)}"`];
    case 'stop':
      return [`"${clip(step.note, 60)}"`];
    case 'call':
      return [step.recursive ? `loops to ${step.pattern}` : step.pattern];
    case 'for':
      return [
        `${step.body} for each of ${clip(step.directory)}`,
        step.jobs && `${clip(step.jobs)} at once when ready`,
        step.fail === 'continue' && 'continues past failures',
      ];
    case 'parallel':
      return [
        'branches' in step.over
          ? step.over.branches.join(' & ')
          : `${step.over.body} for each of ${clip(step.over.directory)}`,
        `${clip(step.limit)} at once`,
        `join ${step.join}`,
        step.runners === 'matrix' && 'on matrix runners',
        step.fail === 'continue' && 'continues past failures',
      ];
    case 'adopt':
      return [`${clip(step.choice)} from ${step.from}`];
  }
}

function boundaryName(boundary: BoundaryReference): string {
  if (typeof boundary === 'string') return boundary;
  return 'before' in boundary ? `before ${boundary.before}` : `after ${boundary.after}`;
}
