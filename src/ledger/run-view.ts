import type { Settings } from '../options/settings.js';
import type { Origin } from './origin.js';
import type { IgnoredFile } from './proof.js';
import type {
  About,
  CiReport,
  Completed,
  Integrated,
  Pause,
  PullRequestOpened,
  Resumed,
  Started,
  Stop,
} from './run-events.js';
import type { MergeDerived, StepEnded, StepInterrupted, StepStarted, TaskFile } from './thread-events.js';

/** What the ledger says, arranged for readers. Every report renders this and nothing else. */
export interface RunView {
  readonly started: Started;
  readonly startedAt: string;
  updatedAt: string;
  /** `running` is also what a run looks like when its process died. */
  status: 'running' | 'complete' | 'stopped' | 'paused';
  settings: Settings;
  /** What `.gantry/config.toml` said when the run was last opened. */
  config?: Partial<Settings>;
  origin: Origin;
  /** Every job that has opened the run, oldest first. */
  readonly jobs: string[];
  /** The tip of the run branch. */
  head: string;
  readonly spent: Spend;
  /** By month in UTC, such as `2031-05`. */
  readonly spentByMonth: Record<string, Spend>;
  /** What had been spent when the budgets last began afresh. */
  spentBefore: Spend;
  about: About;
  /** Of its pull request, by the cheap model. */
  description?: string;
  /** By id, in the order in which they started. */
  readonly tasks: Map<string, TaskView>;
  /** The tasks that no other encloses. */
  readonly topTasks: TaskView[];
  /** Every attempt at a step, in the order in which they started. */
  readonly steps: StepView[];
  /** The latest attempt for each key. */
  readonly stepsByKey: Map<string, StepView>;
  /** The attempts that have not ended, by thread. */
  readonly running: Map<string, StepView>;
  /** Every stop and pause. While the status is `stopped` or `paused`, the last one is in force. */
  readonly halts: Halt[];
  readonly merges: MergeDerived[];
  readonly integrations: Integrated[];
  readonly warnings: string[];
  ignoredFiles: readonly IgnoredFile[];
  /** What people have told the run, oldest first. */
  readonly notes: string[];
  readonly noteIds: Set<string>;
  pull?: Pick<PullRequestOpened, 'number' | 'url'>;
  /** The last word on the present head. */
  ci?: CiReport & { readonly at: string };
  completed?: Completed;
}

export interface Spend {
  sessions: number;
  /** Absent while no agent has reported a cost. */
  costUsd?: number;
}

export interface TaskView {
  readonly id: string;
  /** The last part of the id. */
  readonly name: string;
  readonly parent?: string;
  readonly thread: string;
  readonly directory: string;
  readonly file?: TaskFile;
  /** The `parallel` step of which this is a branch. */
  readonly parallel?: string;
  /** The files that were waiting after this one when it started. */
  readonly upcoming?: { readonly names: readonly string[]; readonly count: number };
  status: 'running' | 'done' | 'failed' | 'dropped';
  reason?: string;
  commit?: string;
  readonly startedAt: string;
  endedAt?: string;
  readonly children: TaskView[];
  /** Its own steps, without those of its children. */
  readonly steps: StepView[];
}

export interface StepView extends Omit<StepStarted, 'type'> {
  readonly key: string;
  readonly thread: string;
  readonly job?: string;
  readonly startedAt: string;
  endedAt?: string;
  status: 'running' | 'succeeded' | 'failed' | 'interrupted';
  /** The boundary after the step: the commit that a gate or a review judged. */
  head: string;
  result?: StepEnded;
  interruption?: StepInterrupted;
  summary?: string;
  /** What its coach said. */
  objections?: string[];
}

export type Halt = (
  { readonly stop: Stop; readonly pause?: never } | { readonly pause: Pause; readonly stop?: never }
) & {
  /** Counts from 1, and never changes, so a comment can be tied to it. */
  readonly number: number;
  readonly at: string;
  /** How many steps had started by then. */
  readonly afterSteps: number;
  /** A generated title and paragraph, where the cheap model gave a usable one. */
  card?: { readonly title: string; readonly body: string };
  resumed?: Resumed;
};
