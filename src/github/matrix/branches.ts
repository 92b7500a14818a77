import { currentStep } from '../../engine/scope.js';
import type { Invocation } from '../../engine/state.js';
import { isWithin } from '../../engine/stopping.js';
import { budgetedSpend } from '../../ledger/queries.js';
import type { Settings } from '../../options/settings.js';
import type { ParallelStep } from '../../pattern/program.js';
import type { Run } from '../../run/run.js';

export interface MatrixBranch {
  readonly thread: string;
  /** What the workflow's matrix calls it. */
  readonly label: string;
}

/** The most jobs that one matrix can have. */
const WAVE = 256;

/** The branches for the next matrix: no more than the budget has a session for. */
export function nextWave(run: Run): MatrixBranch[] {
  return openBranches(run).slice(0, Math.min(WAVE, Math.max(1, left(run).sessions)));
}

/** Whether the job that holds the run leaves this thread to a worker. It alone can pause for an answer or the budget. */
export function isForWorker(run: Run, thread: string): boolean {
  const { state } = run;
  const { sessions, costUsd } = left(run);
  const halts = state.stopping !== undefined || state.threads[thread]?.effect?.type === 'approval';
  return !halts && sessions > 0 && costUsd > 0 && openBranches(run).some((branch) => isWithin(thread, branch.thread));
}

/** Workers cannot see one another spend, so each gets an equal share of what is left. */
export function workerBudgets(run: Run): Pick<Settings, 'maxSessions' | 'maxCostUsd'> {
  const { maxSessions, maxCostUsd } = run.view.settings;
  const { sessions, costUsd } = left(run);
  const workers = nextWave(run).length;
  return {
    maxSessions: maxSessions - sessions + Math.floor(sessions / workers),
    maxCostUsd: maxCostUsd - costUsd + costUsd / workers,
  };
}

/** The running branches of the outermost steps that have `runners = "matrix"`. */
export function openBranches({ state, programs, directory }: Run): MatrixBranch[] {
  const context = { ...programs, orchestration: directory };
  const forks = Object.values(state.threads).flatMap(({ id, stack }) => {
    const fork = stack.at(-1);
    if (fork?.kind !== 'fork' || fork.files) return [];
    const { runners } = currentStep<ParallelStep>(context, stack.at(-2) as Invocation);
    return runners === 'matrix' ? [{ id, running: fork.branches.filter(({ status }) => status === 'running') }] : [];
  });

  const all = forks.flatMap(({ running }) => running);
  return forks
    .filter(({ id }) => !all.some(({ thread }) => isWithin(id, thread)))
    .flatMap(({ running }) => running.map(({ name, thread }) => ({ thread, label: `${name} (${thread})` })));
}

function left({ view }: Run): { sessions: number; costUsd: number } {
  const { sessions, costUsd = 0 } = budgetedSpend(view);
  return { sessions: view.settings.maxSessions - sessions, costUsd: view.settings.maxCostUsd - costUsd };
}
