/** What the Action stores in a run's ledger. A run that began on a person's machine has none of it. */
export type Origin = Partial<RunOrigin> & JobMetadata;

/** Written once, when the run starts. */
export interface RunOrigin {
  readonly trigger: 'dispatch' | 'label' | 'schedule' | 'revise';
  /** The file of the one workflow that answers for the run, and the ref that it ran on. */
  readonly workflow?: string;
  readonly ref?: string;
  /** The workflow run that began this generation, so that running it again begins no other. */
  readonly begunBy?: number;
  /** The pattern as it was asked for, which may be a file. */
  readonly selector?: string;
  readonly issue?: number;
  /** How many of the issue's comments were by strangers, and so were given to no agent. */
  readonly commentsLeftOut?: number;
  /** The run on whose branch and pull request this one works. */
  readonly revises?: string;
  /** For a revision: its pull request, and why it began. The first release recorded neither. */
  readonly pull?: number;
  readonly revision?: 'request' | 'ci' | 'update';
  /** The pull request is someone else's, so it gets green commits and comments, and nothing more. */
  readonly foreign?: boolean;
  /** The base is merged into someone else's branch only when they ask. */
  readonly mergesBase?: boolean;
  /** The plan is the `prompt` input, and no file. */
  readonly prompted?: boolean;
  /** The generation whose goal this one checks again. */
  readonly rechecks?: string;
}

/** Written by each job, over what earlier jobs wrote. */
export interface JobMetadata {
  readonly jobUrl?: string;
  /** A pause through which the job keeps the run, since its own later steps or jobs continue it. */
  readonly keepsThrough?: 'gate' | 'matrix' | null;
  /** The tip of the base branch that the job found. */
  readonly homeTip?: string;
  /** The budgets that the workflow's inputs last asked for. */
  readonly budgetInputs?: Budgets;
  readonly jobsUsed?: number;
  readonly maxJobs?: number;
  /** All that the run has been given so far. */
  readonly feedback?: TakenFeedback;
  /** The repository's workflow that must be green before the run is. */
  readonly ciWorkflow?: string | null;
}

/** What people and checks said on GitHub that a run was given to work on. */
export interface TakenFeedback {
  /** Such as `comment-12`, `review-34` and `check-56`. */
  readonly keys: readonly string[];
  /** The first comment of each review thread that is owed a reply. Agents know them by their place here, from 1. */
  readonly threads: readonly number[];
}

export interface Budgets {
  readonly maxSessions?: number;
  readonly maxCostUsd?: number;
  readonly maxMonthlyCostUsd?: number;
  readonly maxJobs?: number;
}
