/** Lets gates run side by side, and one run alone when it has to. */
export class GateTraffic {
  readonly #running = new Map<Promise<unknown>, { wasAlone: boolean }>();
  #queue: Promise<unknown> = Promise.resolve();

  /** Also says whether no other gate ran at any time during it. */
  async together<Result>(work: () => Promise<Result>): Promise<{ result: Result; wasAlone: boolean }> {
    for (let queue; queue !== this.#queue;) await (queue = this.#queue);

    const company = { wasAlone: this.#running.size === 0 };
    for (const other of this.#running.values()) other.wasAlone = false;
    const running = work();
    this.#running.set(running, company);
    const result = await running.finally(() => this.#running.delete(running));
    return { result, wasAlone: company.wasAlone };
  }

  alone<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#queue.then(() => Promise.allSettled(this.#running.keys())).then(work);
    this.#queue = turn.catch(() => {});
    return turn;
  }
}
