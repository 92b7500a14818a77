import { variableOfInput } from '../../agent/environment.js';
import { CLIS } from '../../agent/known.js';
import type { AgentName } from '../../options/values.js';

export const TRIGGER_KINDS = ['plan', 'issues', 'goal'] as const;

export type TriggerKind = (typeof TRIGGER_KINDS)[number];

/** How the user wants the workflows written. */
export interface Choices {
  /** As `uses:` takes it. */
  readonly action: string;
  readonly agent: AgentName;
  readonly gates: 'steps' | 'inline';
  /** How many gates one job has steps for. */
  readonly pairs: number;
  readonly enterpriseServer: boolean;
  readonly goal: string;
}

export const DEFAULT_CHOICES = {
  // A fork has this branch, and has no tag until it publishes a release.
  action: 'OWNER/gantry@main',
  agent: 'claude',
  gates: 'steps',
  pairs: 10,
  enterpriseServer: false,
  goal: 'GOAL.md',
} as const satisfies Choices;

export function keyFor(agent: AgentName): { input: string; secret: string } {
  const input = CLIS[agent].inputs[0]!;
  return { input, secret: variableOfInput(input) };
}
