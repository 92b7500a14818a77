import type { SessionRequest } from './agent.js';

/**
 * Claude Code and Codex report totals for a whole conversation, whose earlier sessions have been counted already.
 * So our id for one is the CLI's own, followed by the totals at which it stood.
 */
export function conversationId(own: string, totals: readonly number[]): string {
  return [own, ...totals].join(':');
}

export function earlierConversation({ conversation }: SessionRequest): { own: string; totals: number[] } {
  const [own = '', ...totals] = conversation?.id.split(':') ?? [];
  return { own, totals: totals.map(Number) };
}

export function growth(before: readonly number[], totals: readonly number[]): number[] {
  return totals.map((total, index) => Math.max(total - (before[index] ?? 0), 0));
}
