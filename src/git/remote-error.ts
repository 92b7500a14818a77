import { setTimeout as sleep } from 'node:timers/promises';

/** The remote could not be reached, or said no. The message is git's. */
export class RemoteError extends Error {
  override readonly name = 'RemoteError';

  get unauthenticated(): boolean {
    return /Authentication failed|could not read Username|Authorization error|error: 401/.test(this.message);
  }

  get forbidden(): boolean {
    return /error: 403|Permission to .* denied|Write access to repository not granted/.test(this.message);
  }

  /** The server took the push in, and a rule turned it down. */
  get declined(): boolean {
    return /\[remote rejected\]/.test(this.message) && !PASSING_TROUBLE.test(this.message);
  }

  /** Trying again will not help. */
  get lasting(): boolean {
    return this.unauthenticated || this.forbidden || this.declined;
  }
}

const PASSING_TROUBLE = /Unable to determine if workflow|cannot lock ref|failed to lock|Internal Server Error/;

/** Tries again, twice, while the trouble may pass. */
export async function persistently<Result>(work: () => Promise<Result>, waitsMs = [1000, 3000]): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof RemoteError) || error.lasting || waitsMs.length === 0) throw error;
    await sleep(waitsMs[0]);
    return persistently(work, waitsMs.slice(1));
  }
}
