import type { Settings } from '../options/settings.js';
import type { JobMetadata, Origin } from './origin.js';
import type { IgnoredFile } from './proof.js';

/** Concerns the run as a whole. */
export type RunEvent =
  | Started
  | Opened
  | { readonly type: 'paused'; readonly pause: Pause }
  | Resumed
  | { readonly type: 'stopped'; readonly stop: Stop }
  | Completed
  | { readonly type: 'branch-moved'; readonly commit: string }
  | Integrated
  | CiReport
  | Decorated
  | Noted
  | PullRequestOpened
  | { readonly type: 'ignored-files'; readonly files: readonly IgnoredFile[] }
  | { readonly type: 'warned'; readonly warning: string };

export interface RunSettings {
  readonly settings: Settings;
  /** What `.gantry/config.toml` said at the time, from which a later process sees what has been edited. */
  readonly config?: Partial<Settings>;
}

export interface Started extends RunSettings {
  readonly type: 'started';
  readonly format: number;
  readonly run: string;
  /** The plan source's safe name, which begins the run id. */
  readonly plan: string;
  readonly pattern: string;
  /** The entry's parameters as they were given. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly source?: PlanSource;
  readonly branch: string;
  /** The branch that the run started from and finishes into. Absent on a detached HEAD. */
  readonly home?: string;
  readonly base: string;
  /** The files that the user put in the orchestration directory. */
  readonly supplied: readonly string[];
  readonly origin: Origin;
}

export interface PlanSource {
  readonly parameter: string;
  /** The copy that the run reads. */
  readonly path: string;
  /** The plan's first heading or line, and its opening text. */
  readonly title: string;
  readonly excerpt: string;
  /** Where the plan is, from the repository's root. Absent for one from anywhere else. */
  readonly location?: string;
  readonly list?: PlanList;
}

/** The plan's own list of tasks, where it marks what is done. */
export interface PlanList {
  /** The file that holds it: the plan's name or, in a folder, its path there. */
  readonly file: string;
  /** Which of its lists, where it holds several as Task Master's does. */
  readonly tag?: string;
  readonly open: number;
  /** That file from the repository's root, if it is in the repository. */
  readonly location?: string;
  /** The run's base has that file as it was read, so it is ticked on the run branch and not in the checkout. */
  readonly isCommitted?: boolean;
}

/** A process opened the run. The processes of one workflow job share a `job`. */
export interface Opened extends RunSettings {
  readonly type: 'opened';
  readonly job: string;
  readonly origin: JobMetadata;
}

export interface Resumed {
  readonly type: 'resumed';
  readonly note?: string;
  readonly by?: string;
  /** The budgets count from here on, as each time that a schedule fires. */
  readonly freshBudgets?: boolean;
}

/** What a person told the run while it was going. */
export interface Noted {
  readonly type: 'noted';
  /** By which a note that waits on the server is taken only once. */
  readonly id: string;
  readonly text: string;
  readonly by: string;
}

export interface PullRequestOpened {
  readonly type: 'pull-request';
  readonly number: number;
  readonly url: string;
}

export interface Completed {
  readonly type: 'completed';
  readonly commit: string;
  /** False when the run continued past failed tasks. In the view, also when the repository's CI is red. */
  readonly green: boolean;
  /** Where the work is now, and what is left for a person to do. */
  readonly note: string;
}

/** Commits that people made were merged into the run branch. */
export interface Integrated {
  readonly type: 'integrated';
  readonly from: string;
  readonly before: string;
  /** Their tip. Format 1 did not record it. */
  readonly theirs?: string;
  readonly commit: string;
}

/** How the repository's own workflow stands on the run's head. It holds until the head moves. */
export interface CiReport {
  readonly type: 'ci';
  readonly workflow: string;
  /** `void` when it gave no verdict, as when it was cancelled. */
  readonly state: 'waiting' | 'green' | 'red' | 'void';
  /** The workflow's runs up to this id came before the dispatch. */
  readonly after: number;
  readonly url?: string;
}

/** The result of a cheap one-shot. It never changes a decision. */
export interface Decorated {
  readonly type: 'decorated';
  readonly costUsd?: number;
  readonly summary?: { readonly key: string; readonly text: string };
  readonly stopCard?: { readonly title: string; readonly body: string };
  readonly about?: About;
  /** A coach's, to the session with this key. */
  readonly objection?: { readonly key: string; readonly text: string };
  /** Of the pull request, in Markdown. */
  readonly description?: string;
}

export interface About {
  readonly title?: string;
  readonly description?: string;
  /** By task id, or by the id's last part. */
  readonly tasks: Readonly<Record<string, { readonly title: string; readonly blurb?: string }>>;
}

export type StopKind = 'authored' | 'failure' | 'integrity' | 'merge' | 'aborted';

export interface Stop {
  readonly kind: StopKind;
  /** The step that failed or, for an authored stop, the last one that ran. */
  readonly step: string;
  readonly note: string;
  readonly task?: string;
  readonly resume?: 'entry';
}

export type PauseReason =
  | 'budget'
  | 'provider'
  | 'approval'
  | 'deadline'
  | 'signal'
  | 'operator'
  | 'gate'
  | 'matrix'
  | 'delivery'
  /** The repository's CI could not be started, or gave no verdict. */
  | 'ci'
  /** The machine failed the run, as a full disk does. */
  | 'fault';

export interface Pause {
  readonly reason: PauseReason;
  readonly note: string;
  readonly question?: Question;
  /** What all of the repository's runs had cost in the month, where that is the budget that was met. */
  readonly monthlyCostUsd?: number;
  /** When the provider's limit resets. A schedule continues the run from then on. */
  readonly until?: string;
}

export interface Question {
  /** The key of the approval step that asks. */
  readonly key: string;
  readonly step: string;
  readonly task?: string;
  readonly text: string;
  readonly values: readonly string[];
  readonly inputs: readonly { readonly name: string; readonly text: string }[];
}
