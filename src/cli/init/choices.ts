import { variableOfInput } from '../../agent/environment.js';
import { CLIS } from '../../agent/known.js';
import type { AgentName } from '../../options/values.js';

/** All that the generated workflows depend on. */
export interface Choices {
  /** As `uses:` takes it. */
  readonly action: string;
  readonly agent: AgentName;
  readonly gates: 'steps' | 'inline';
  /** How many gates one job has steps for. */
  readonly pairs: number;
  readonly enterpriseServer: boolean;
  readonly goal: string;
  readonly setup?: string;
  readonly gate?: string;
  readonly tool?: string;
  readonly node?: string;
}

export const DEFAULT_CHOICES = {
  action: 'OWNER/gantry@v1',
  agent: 'claude',
  gates: 'steps',
  pairs: 6,
  enterpriseServer: false,
  goal: 'GOAL.md',
} as const satisfies Choices;

export function keyFor(agent: AgentName): { input: string; secret: string } {
  const input = CLIS[agent].inputs[0]!;
  return { input, secret: variableOfInput(input) };
}
