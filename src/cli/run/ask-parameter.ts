import type { Parameter } from '../../pattern/program.js';
import { Refusal } from '../../pattern/refusal.js';
import { oneLine } from '../../report/terminal/style.js';
import { ask, canAsk } from '../ask.js';
import type { Context } from '../context.js';

export async function askForParameter(context: Context, parameter: Parameter): Promise<string | undefined> {
  if (!canAsk(context)) return undefined;

  const { name, description, example } = parameter;
  const question = [parameter.ask ?? description, example && `(for example: ${example})`].filter(Boolean).join(' ');
  if (question) context.stderr.write(`${oneLine(question)}\n`);
  const answer = await ask(context, `${name}: `);
  if (!answer) throw new Refusal(`The parameter ${name} needs a value. Type one, or pass: --param ${name} <value>`);
  return answer;
}
