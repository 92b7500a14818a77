import { safeName } from '../store/identity.js';

/** What a request in plain words runs, unless it names a pattern. */
export const PROMPT_PATTERN = 'task';

const NAME_WORDS = 4;

/** The plan file that such a request stands for. Its first words name the run and its branch. */
export function planOfPrompt(prompt: string): { path: string; text: string } {
  const words = prompt.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return { path: `${safeName(['prompt', ...words.slice(0, NAME_WORDS)].join('-'))}.md`, text: `${prompt.trim()}\n` };
}
