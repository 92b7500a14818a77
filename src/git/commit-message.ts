export interface Provenance {
  readonly run: string;
  readonly step: string;
  readonly task?: string;
}

const ISSUE = String.raw`(?:[\w.-]+/[\w.-]+)?#\d|GH-\d|https?://`;
const CLOSES_AN_ISSUE = new RegExp(String.raw`\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:\s]*(?=${ISSUE})`, 'gi');
const SKIPS_CI = /\[\s*(skip ci|ci skip|no ci|skip actions|actions skip)\s*\]/gi;
const TRAILER = /^(\s*(?:gantry-\w+|skip-checks|co-authored-by|signed-off-by)):/gim;
const MENTION = /(?<![\w`])@[a-z\d][\w-]*(?:\/[\w.-]+)?/gi;

/** A boundary's message. The text may be an agent's, so it can close no issue, skip no CI and forge no trailer. */
export function commitMessage(text: string, { run, step, task }: Provenance): string {
  const trailers = Object.entries({ Run: run, Step: step, Task: task }).flatMap(([name, value]) =>
    value === undefined ? [] : `Gantry-${name}: ${inert(value.replace(/\s+/g, ' '))}`,
  );
  return `${inert(text).trim()}\n\n${trailers.join('\n')}\n`;
}

/** `author` is as `git var` gives it. Only a boundary reaches a branch, so other messages stay as they are. */
export function signedOff(message: string, author: string): string {
  const isDue = /^Gantry-Run: /m.test(message) && !/^Signed-off-by: /m.test(message);
  return isDue ? `${message.trimEnd()}\nSigned-off-by: ${author.replace(/ \d+ [-+]\d+$/, '')}\n` : message;
}

function inert(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .replace(CLOSES_AN_ISSUE, '$1 issue ')
    .replace(SKIPS_CI, '($1)')
    .replace(TRAILER, '$1')
    .replace(MENTION, '`$&`');
}
