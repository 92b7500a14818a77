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
    return (
      /\[remote rejected\]/.test(this.message) && !this.workflowCheckTimedOut && !PASSING_TROUBLE.test(this.message)
    );
  }

  /** The push holds a workflow file that no branch has, and the token lacks the `workflows` permission. */
  get aboutWorkflows(): boolean {
    return /to create or update workflow/.test(this.message);
  }

  /** GitHub ran out of time while it searched the push for such a file. */
  get workflowCheckTimedOut(): boolean {
    return /Unable to determine if workflow/.test(this.message);
  }

  /** Trying again will not help. */
  get lasting(): boolean {
    return this.unauthenticated || this.forbidden || this.declined;
  }
}

const PASSING_TROUBLE = /cannot lock ref|failed to lock|Internal Server Error/;

const WAITS_MS = [1000, 3000];
const WAITS_FOR_WORKFLOW_CHECK_MS = [...WAITS_MS, 8000, 16_000];

/** Tries again while the trouble may pass. */
export async function persistently<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof RemoteError) || error.lasting) throw error;
      const waitMs = (error.workflowCheckTimedOut ? WAITS_FOR_WORKFLOW_CHECK_MS : WAITS_MS)[failures];
      if (waitMs === undefined) throw error;
      await sleep(waitMs);
    }
  }
}
