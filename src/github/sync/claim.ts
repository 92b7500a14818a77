import { currentHalt } from '../../ledger/view.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { longestStepMs } from '../../run/lifecycle/silence.js';

/**
 * Whoever has a run. A claim is the ledger's last `opened` event, pushed to the state ref without force: of two that
 * claim at once, git lets one through. A halt or a finish that is pushed lets the run go.
 */
export interface Holder {
  readonly job: string;
  /** Absent for a process outside GitHub Actions, as is `url`. */
  readonly workflowRun?: WorkflowRun;
  readonly url?: string;
  /** It has pushed nothing for longer than a step may take. */
  readonly silent: boolean;
}

export interface WorkflowRun {
  readonly id: number;
  readonly attempt: number;
}

/** For what a job does between two steps. */
const SLACK_MS = 15 * 60_000;

export function holderOf(run: Pick<StoredRun, 'view' | 'programs'>, now = Date.now()): Holder | undefined {
  const { view } = run;
  const job = view.jobs.at(-1);
  if (job === undefined) return undefined;

  const workflowRun = workflowRunOf(job);
  const { jobUrl, keepsThrough } = workflowRun ? view.origin : {};
  const pause = currentHalt(view)?.pause;
  if (view.status !== 'running' && !(pause && pause.reason === keepsThrough)) return undefined;

  // A job that waits for a limit to reset has nothing to push until then.
  const waitsUntil = Date.parse(view.steps.findLast((step) => step.interruption?.retryAt)?.interruption?.retryAt ?? '');
  const silent =
    now - Math.max(Date.parse(view.updatedAt), waitsUntil || 0) > longestStepMs(run.programs, view.settings) + SLACK_MS;
  return { job, workflowRun, url: jobUrl, silent };
}

/** The `nonce` tells the jobs of one workflow run apart, which nothing in their environment does. */
export function jobIdentity({ id, attempt }: WorkflowRun, nonce: string): string {
  return `actions-${id}-${attempt}-${nonce}`;
}

function workflowRunOf(job: string): WorkflowRun | undefined {
  const match = /^actions-(\d+)-(\d+)-/.exec(job);
  return match ? { id: Number(match[1]), attempt: Number(match[2]) } : undefined;
}

export function whereHeld({ url }: Holder): string {
  return url === undefined ? "on someone's own machine" : `in ${url}`;
}
