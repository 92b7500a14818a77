import { entryParameters } from '../../pattern/graph.js';
import type { Parameter, Program } from '../../pattern/program.js';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';

/** The entry's parameters that have been given a value: by name, by position, or by the person who is asked. */
export async function bindParameters(
  program: Program,
  named: readonly (readonly [name: string, value: string])[],
  positionals: readonly string[],
  ask?: (parameter: Parameter) => Promise<string | undefined>,
): Promise<Record<string, string>> {
  const declared = entryParameters(program);
  const names = declared.map(({ name }) => name);
  const takes = names.length === 0 ? 'It takes none.' : `It takes: ${names.join(', ')}.`;

  const bound = new Map<string, string>();
  for (const [name, value] of named) {
    if (!names.includes(name))
      throw new Refusal(`The pattern ${program.name} has no parameter "${name}".${suggest(name, names)} ${takes}`);
    if (bound.has(name)) throw new Refusal(`The parameter ${name} is given twice. Keep one.`);
    bound.set(name, value);
  }

  const open = declared.filter(({ name }) => !bound.has(name));
  const extra = positionals[open.length];
  if (extra !== undefined)
    throw new Refusal(`The pattern ${program.name} has no parameter left for "${extra}". ${takes}`);
  for (const [index, parameter] of open.entries()) {
    const value = positionals[index] ?? (parameter.default === undefined ? await ask?.(parameter) : undefined);
    if (value !== undefined) bound.set(parameter.name, value);
  }

  const missing = declared.filter(({ name, default: fallback }) => fallback === undefined && !bound.has(name));
  if (missing.length > 0)
    throw new Refusal([`The pattern ${program.name} needs a value for:`, ...missing.map(describe)].join('\n'));
  return Object.fromEntries(bound);
}

function describe({ name, ask, description, example }: Parameter): string {
  return `  ${name}: ${ask ?? description ?? 'no description'}${example === undefined ? '' : ` (for example: ${example})`}`;
}
