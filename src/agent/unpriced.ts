import type { Settings } from '../options/settings.js';
import { CLIS } from './known.js';
import { loadPrices } from './price.js';

/** The models that the settings give an agent CLI, and that the table has no price for. */
export async function unpricedModels({ agentCommand, model, stages }: Settings): Promise<string[]> {
  const ofStages = Object.values(stages)
    .filter(({ agent }) => agent !== undefined || agentCommand === undefined)
    .flatMap((stage) => [stage.model, stage['fallback-model']]);
  const named = [agentCommand ? undefined : model, ...ofStages]
    .flatMap((name) => name ?? [])
    .filter((name) => !Object.values(CLIS).some((cli) => cli.isAlias?.(name)));
  if (named.length === 0) return [];

  const prices = await loadPrices();
  return [...new Set(named)].filter((name) => prices.costUsd(name, { input_tokens: 1 }) === undefined);
}
