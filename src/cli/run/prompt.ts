import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { planOfPrompt } from '../../run/lifecycle/prompt-plan.js';

/** Gives `work` a plan file that holds the prompt. A run keeps its own copy, so this one is removed afterwards. */
export async function withPromptAsPlan(prompt: string, work: (plan: string) => Promise<void>): Promise<void> {
  const { path, text } = planOfPrompt(prompt);
  const folder = mkdtempSync(join(tmpdir(), 'gantry-prompt-'));
  try {
    writeFileSync(join(folder, path), text);
    await work(join(folder, path));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
