import { RemoteError } from '../../git/remote-error.js';
import { stateRef } from '../../git/state-ref.js';
import { monthOf } from '../../ledger/view.js';
import type { Run } from '../run.js';
import { RunIndex } from '../store/all-runs.js';
import { setSpendOfOthers } from './budget.js';
import type { Host } from './host.js';

const UNREACHED =
  'The runs on the server could not be read, so max-monthly-cost-usd counted only those that were known here.';

/** Keeps the budget told of what the repository's other runs have spent this month. */
export class MonthlySpend {
  #index: RunIndex | undefined;
  #serverRefs: ReadonlyMap<string, string> = new Map();
  #refreshing: Promise<void> | undefined;

  constructor(
    private readonly run: Run,
    private readonly host: Host,
  ) {}

  /** Branches that start together share one look. */
  async refresh(): Promise<void> {
    if (this.host.settings.maxMonthlyCostUsd === undefined) return;
    await (this.#refreshing ??= this.#look().finally(() => (this.#refreshing = undefined)));
  }

  async #look(): Promise<void> {
    const { run } = this;
    const { remote } = this.host;
    const month = monthOf(Date.now());
    const index = (this.#index ??= new RunIndex(run.storage, Date.parse(month)));
    try {
      const refs = (await remote?.list(stateRef('*'))) ?? new Map<string, string>();
      refs.delete(stateRef(run.id));
      if (remote) await index.fetch(remote, refs);
      this.#serverRefs = refs;
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      if (!run.view.warnings.includes(UNREACHED)) run.append({ type: 'warned', warning: UNREACHED });
    }

    const others = (await index.read(this.#serverRefs)).digests.filter(({ id }) => id !== run.id);
    const costUsd = others.reduce((sum, { spentByMonth }) => sum + (spentByMonth[month]?.costUsd ?? 0), 0);
    setSpendOfOthers(run.view, month, costUsd);
  }
}
