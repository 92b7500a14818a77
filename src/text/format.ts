export function formatMoney(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

/** `0.4s`, `12s`, `3m 05s`, `2h 10m`. */
export function formatDuration(ms: number): string {
  if (ms < 950) return `${(Math.max(ms, 0) / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${twoDigits(seconds % 60)}s`;
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes % 60)}m`;
}

/** `2031-05-04 03:00 UTC`, rounded up to the minute. */
export function formatTime(time: string | number): string {
  const minute = Math.ceil(new Date(time).getTime() / 60_000) * 60_000;
  return `${new Date(minute).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** `7 sessions, $1.92`, or only the sessions where the agent reports no cost. */
export function formatSpend({ sessions, costUsd }: { sessions: number; costUsd?: number }): string {
  return counted(sessions, 'session') + (costUsd === undefined ? '' : `, ${formatMoney(costUsd)}`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** Milliseconds from a ledger time to a later one. */
export function elapsed(from: string, to: string): number {
  return Date.parse(to) - Date.parse(from);
}

/** A step's reason for failing, as words that follow its name: `exited with code 1`. */
export function asClause(reason: string): string {
  return reason.replace(/^The (gate|command) /, '').replace(/\.$/, '');
}

/** The end of a text, with a mark where lines were dropped. */
export function lastLines(text: string, count: number): string {
  const lines = text.trimEnd().split('\n');
  return (lines.length > count ? ['…', ...lines.slice(-count)] : lines).join('\n');
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}
