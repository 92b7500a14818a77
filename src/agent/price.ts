import type { Usage } from '@pydantic/genai-prices';

export type { Usage };

/** The shapes in which providers report what a request used. */
export type UsageFormat = 'messages' | 'responses' | 'chat' | 'gemini';

export interface PriceTable {
  /** Undefined for a model that the table does not know. `model` may begin with its provider and a slash. */
  costUsd(model: string, usage: Usage): number | undefined;
  /** Undefined if `reported` is not in that format. */
  usageOf(format: UsageFormat, reported: unknown): Usage | undefined;
}

const EXTRACTORS = {
  messages: ['anthropic', 'default'],
  responses: ['openai', 'responses'],
  chat: ['openai', 'chat'],
  gemini: ['google', 'default'],
} as const;

/** The table takes a tenth of a second to load, so only a run with an agent CLI does that. */
export async function loadPrices(): Promise<PriceTable> {
  const { calcPrice, extractUsage, findProvider } = await import('@pydantic/genai-prices');
  return {
    costUsd(model, usage) {
      const [providerId, ...rest] = model.split('/');
      // A gateway or a cloud puts its own prefix before the maker's name for the model.
      const bare = model.replace(/^.*(\/|\banthropic\.)/, '');
      const price = unlessRefused(
        () => (rest.length > 0 && calcPrice(usage, rest.join('/'), { providerId })) || calcPrice(usage, bare),
      );
      return price?.total_price;
    },
    usageOf(format, reported) {
      const [providerId, flavor] = EXTRACTORS[format];
      const body = { usage: reported, usageMetadata: reported };
      return unlessRefused(() => extractUsage(findProvider({ providerId })!, body, flavor).usage);
    },
  };
}

/** The library throws on counts that are missing or do not add up, and a gateway may send either. */
function unlessRefused<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}
