import { Refusal } from '../pattern/refusal.js';
import { cleanText } from '../pattern/toml/document.js';
import { placeholdersIn } from '../prompt/template.js';
import { readText } from './files.js';
import { type TierFile, winners } from './tiers.js';

const PLAN_CHANGE_SIGNALS = ['PLAN_CHANGE_DIFF', 'SOURCE_PLAN', 'SCOPED_PLAN_FILES', 'OUTPUTS'];

/** The text of every prompt, by id. Refuses an override that drops a placeholder which the run depends on. */
export function resolvePrompts(files: readonly TierFile[]): Record<string, string> {
  const shipped = winners(files.filter(({ tier }) => tier === 'bundled'));
  const prompts = [...winners(files).values()].map((file) => ({ file, text: textOf(file) }));

  const faults = prompts.flatMap(({ file, text }) => {
    const original = shipped.get(file.name);
    return original && original !== file ? overrideFault(file, text, original) : [];
  });
  if (faults.length > 0) throw new Refusal(faults.join('\n'));

  return Object.fromEntries(prompts.map(({ file, text }) => [file.name, text]));
}

function overrideFault(override: TierFile, text: string, original: TierFile): string[] {
  const shippedText = textOf(original);
  const signals = override.name === 'review-plan-change' ? PLAN_CHANGE_SIGNALS : ['OUTPUTS'];
  const dropped = signals.filter(
    (signal) => placeholdersIn(shippedText).has(signal) && !placeholdersIn(text).has(signal),
  );
  const names = dropped.map((signal) => `{{${signal}}}`).join(', ');
  const fix = `Bring it in line with ${original.label}, or delete it and start again from that text.`;

  if (dropped.length > 0) return [`${override.label}: This override drops ${names}, which the run depends on. ${fix}`];
  return text.trim() === '' ? [`${override.label}: This override is empty. ${fix}`] : [];
}

function textOf({ path, label }: TierFile): string {
  const text = readText(path, label);
  if (text === undefined) throw new Refusal(`${label} is a link to a file that is not there. Fix or remove it.`);
  return cleanText(text, label);
}
