import { bound } from './bound.js';
import { fenced, fillTemplate } from './template.js';

const BRIEF_CHARS = 16_000;
const WORK_CHARS = 16_000;
const ACTIVITY_CHARS = 4000;
const OBJECTION_CHARS = 1000;

export interface CoachMaterial {
  readonly brief: string;
  readonly diff: string;
  readonly activity: string;
  /** What the coach has said to this session already. */
  readonly earlier: readonly string[];
}

/** A person's note, as a running session gets it. */
export function noteMessage(text: string): string {
  return `A note from the people who run this. Take it into account, and continue your task:\n\n${text}`;
}

export function objectionMessage(text: string): string {
  return `A coach that watches for drift from the brief objects. It is only advice, and the brief wins:\n\n${text}`;
}

export function coachPrompt(template: string, { brief, diff, activity, earlier }: CoachMaterial): string {
  const quote = (text: string, maxChars: number): string => (text.trim() ? fenced(bound(text, maxChars)) : '(none)');
  const values: Readonly<Record<string, string>> = {
    BRIEF: quote(brief, BRIEF_CHARS),
    DIFF: quote(diff, WORK_CHARS),
    ACTIVITY: quote(activity, ACTIVITY_CHARS),
    EARLIER: quote(earlier.join('\n\n'), ACTIVITY_CHARS),
  };
  return fillTemplate(template, (name) => values[name]);
}

/** Only a reply that says it is an objection is one, so that no small talk reaches a session. */
export function parseObjection(reply: string): string | undefined {
  const text = /^[\s*_#>`]*objection[*_]*:[*_]*([^]+)/im.exec(reply)?.[1]?.trim();
  return text && !/^none\W*$/i.test(text) ? bound(text, OBJECTION_CHARS) : undefined;
}
