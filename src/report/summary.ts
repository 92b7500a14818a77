import type { Digest } from '../ledger/digest.js';
import { gateColour, latestCommit, latestGate, latestReview, runTitle, taskTitle } from '../ledger/queries.js';
import type { Pause, Stop } from '../ledger/run-events.js';
import type { RunView, Spend, TaskView } from '../ledger/run-view.js';
import { currentHalt } from '../ledger/view.js';
import { type Callout, calloutsOf } from './callouts.js';
import { proofColours } from './proof.js';

/** What `--json` prints. Scripts read it, so it may gain keys but never loses or renames one. */
export interface Summary {
  readonly run: string;
  readonly status: RunView['status'];
  /** Complete, with no failed task. */
  readonly green: boolean;
  readonly title: string;
  readonly pattern: string;
  readonly branch: string;
  readonly base: string;
  readonly head: string;
  readonly sessions: number;
  readonly cost_usd: number | null;
  readonly tasks: readonly TaskSummary[];
  readonly proof: ReturnType<typeof proofColours>;
  readonly stop: Stop | null;
  readonly pause: Pause | null;
  /** Where a complete run's work is. */
  readonly note: string | null;
  readonly callouts: readonly Omit<Callout, 'patch'>[];
  readonly warnings: readonly string[];
}

export interface TaskSummary {
  readonly id: string;
  readonly status: TaskView['status'];
  readonly title: string | null;
  readonly gate: 'green' | 'red' | null;
  readonly verdict: string | null;
  readonly commit: string | null;
}

export function summaryOf(view: RunView): Summary {
  const { started, spent, completed } = view;
  const halt = currentHalt(view);
  return {
    run: started.run,
    status: view.status,
    green: completed?.green ?? false,
    title: runTitle(view),
    pattern: started.pattern,
    branch: started.branch,
    base: started.base,
    head: view.head,
    sessions: spent.sessions,
    cost_usd: dollars(spent),
    tasks: [...view.tasks.values()].map((task) => summarizeTask(view, task)),
    proof: proofColours(view),
    stop: halt?.stop ?? null,
    pause: halt?.pause ?? null,
    note: completed?.note ?? null,
    callouts: calloutsOf(view).map(({ patch, ...callout }) => callout),
    warnings: view.warnings,
  };
}

/** An entry of `gantry runs --json`. */
export interface ListedSummary extends Pick<
  Summary,
  'run' | 'status' | 'green' | 'title' | 'pattern' | 'branch' | 'base' | 'head' | 'sessions' | 'cost_usd'
> {
  readonly pull_request: number | null;
  readonly started_at: string;
  readonly updated_at: string;
}

export function listedSummary(digest: Digest): ListedSummary {
  const { id, status, green, title, pattern, branch, base, head, spent } = digest;
  return {
    run: id,
    status,
    green,
    title,
    pattern,
    branch,
    base,
    head,
    sessions: spent.sessions,
    cost_usd: dollars(spent),
    pull_request: digest.pull?.number ?? null,
    started_at: digest.startedAt,
    updated_at: digest.updatedAt,
  };
}

/** A sum of floats ends in noise. */
function dollars({ costUsd }: Spend): number | null {
  return costUsd === undefined ? null : Number(costUsd.toFixed(6));
}

function summarizeTask(view: RunView, task: TaskView): TaskSummary {
  const gate = latestGate(task);
  return {
    id: task.id,
    status: task.status,
    title: taskTitle(view, task) ?? null,
    gate: gate ? gateColour(gate) : null,
    verdict: latestReview(task)?.result?.verdict?.value ?? null,
    commit: latestCommit(task) ?? null,
  };
}
