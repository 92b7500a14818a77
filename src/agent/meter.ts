import type { PriceTable, UsageFormat } from './price.js';

export interface ModelRequest {
  readonly model?: string;
  readonly format: UsageFormat;
  /** As the provider reported it. */
  readonly usage: unknown;
}

export interface Reading {
  readonly input: number;
  readonly output: number;
  readonly costUsd?: number;
}

/** Prices a session's requests one by one, so that its cost is known while it runs, and if it never reports one. */
export class Meter {
  /** A model that the table has no price for. */
  unpriced?: string;
  readonly #requests = new Map<unknown, Reading>();

  constructor(
    private readonly prices: PriceTable,
    private readonly sessionModel: string | undefined,
  ) {}

  /** A later count for the same `id` takes the place of the earlier one. */
  count(id: unknown, request: ModelRequest): void {
    const reading = this.read(request);
    if (reading) this.#requests.set(id, reading);
  }

  read({ model, format, usage: reported }: ModelRequest): Reading | undefined {
    const usage = this.prices.usageOf(format, reported);
    if (!usage) return undefined;
    const names = [model, this.sessionModel].flatMap((name) => name ?? []);
    const costUsd = names.map((name) => this.prices.costUsd(name, usage)).find((cost) => cost !== undefined);
    if (costUsd === undefined) this.unpriced ??= names.at(-1);
    return { input: usage.input_tokens ?? 0, output: usage.output_tokens ?? 0, costUsd };
  }

  get total(): Reading | undefined {
    return [...this.#requests.values()].reduce<Reading | undefined>(added, undefined);
  }
}

export function added(sum: Reading | undefined, more: Reading): Reading {
  return {
    input: (sum?.input ?? 0) + more.input,
    output: (sum?.output ?? 0) + more.output,
    costUsd: more.costUsd === undefined ? sum?.costUsd : (sum?.costUsd ?? 0) + more.costUsd,
  };
}
