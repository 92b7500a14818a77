import type { Question } from '../../ledger/run-events.js';
import { listed } from '../../pattern/spelling.js';
import { oneLine } from '../../report/terminal/style.js';
import type { RunStorage } from '../../run/store/storage.js';
import { ask } from '../ask.js';
import type { Context } from '../context.js';

/** Undefined if the person would rather answer later. */
export async function askForAnswer(
  context: Context,
  { values }: Question,
): Promise<{ value: string; note?: string } | undefined> {
  const choices = oneLine(listed(values, 'or'));
  let prompt = `\nAnswer ${choices}, or press Enter to answer later: `;

  for (let typed = await ask(context, prompt); typed; typed = await ask(context, prompt)) {
    const value = values.find((candidate) => candidate.toLowerCase() === typed.toLowerCase());
    if (value !== undefined) {
      const note = await ask(context, 'A note for the agents, if you have one: ');
      return note === undefined ? undefined : { value, note: note || undefined };
    }
    prompt = `The answer must be ${choices}: `;
  }
  return undefined;
}

/** Who the ledger says answered or resumed. */
export function operatorName({ repository }: RunStorage, { env }: Context): string {
  return repository.setting('user.name') ?? env.USER ?? 'the operator';
}
