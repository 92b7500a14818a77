import type { Started, Stop } from '../ledger/run-events.js';
import type { MergeDerived, OwedGate, PlanChange, Produced, StepEnded, TaskFile } from '../ledger/thread-events.js';
import type { Outcome, Program } from '../pattern/program.js';
import type { Effect, ServiceEffect } from './effects.js';

/** What a ledger is folded against. It is the same for the whole of a fold. */
export interface Context {
  readonly main: Program;
  readonly merge: Program;
  /** The orchestration directory on this machine, which references to outputs begin with. */
  readonly orchestration: string;
  /** Hears of each `if` arm taken: a value, `then` or `else`. */
  readonly onArm?: (pattern: string, stepIndex: number, arm: string) => void;
}

export const MAIN_THREAD = 'main';

export interface State {
  readonly started: Started;
  readonly status: 'running' | 'stopped' | 'complete';
  readonly threads: Readonly<Record<string, Thread>>;
  /** The thread that is bringing the run to a stop. Meanwhile no other is given work. */
  readonly stopping?: string;
  /** The outputs with `scope = "run"`. */
  readonly shared: Bindings;
  /** The commit at which the run branch belongs. */
  readonly tip: string;
  /** How many failed tasks the run continued past. */
  readonly failedTasks: number;
  /** The threads that a stop has dropped. A step that one of them was running may still report its end. */
  readonly abandoned: readonly string[];
}

export interface Thread {
  readonly id: string;
  /** The thread whose worktree this one works in. */
  readonly workspace: string;
  readonly parent?: string;
  /** Counts the thread's effects, which keeps keys unique even when threads run on different machines. */
  readonly serial: number;
  readonly head: string;
  readonly stack: Stack;
  readonly effect?: Effect;
  /** Where a resume goes back to after an authored stop. */
  readonly checkpoint: Stack;
  /** For each output that is absent or decides something, where its step began. */
  readonly producers: Readonly<Record<string, Stack>>;
  /** The key of each agent step's latest session. */
  readonly sessions: Readonly<Record<string, string>>;
  readonly lastStep?: string;
  /** The key of the latest gate, if it was red. */
  readonly redGate?: string;
  readonly lostService?: { readonly key: string; readonly reason: string };
  /** What this thread has used of each open step's `budget`, by the step's name. */
  readonly used?: Readonly<Record<string, Usage>>;
  /** What its parent had used when it began. */
  readonly usedBefore?: Thread['used'];
  /** When its latest step began. Kept only under a budget. */
  readonly stepStartedAt?: number;
}

export interface Usage {
  readonly sessions: number;
  readonly minutes: number;
}

/** Frames are never changed, so to keep a stack is to keep a point to go back to. */
export type Stack = readonly Frame[];

export type Frame = Root | Invocation | PostSessionFrame | Loop | Iteration | Fork | Branch | MergeFrame | Stopping;

/** `null` is an output that its step left absent. */
export type Bindings = Readonly<Record<string, Produced | null>>;

/** How a frame ended. */
export type Result = { readonly outputs: Bindings; readonly failure?: Failure };

export interface Failure {
  readonly step: string;
  readonly reason: string;
  readonly task?: string;
  /** The stack from which a resume runs that step again. */
  readonly rewind: Stack;
}

export interface Root {
  readonly kind: 'root';
  readonly phase: 'enter' | 'tick' | 'merge' | 'complete';
  /** A person has been told that the plan's list has nothing open, and has resumed all the same. */
  readonly isListSettled?: boolean;
}

export interface Invocation {
  readonly kind: 'invocation';
  readonly program: 'main' | 'merge';
  /** The pattern, then each `if` arm that has been entered and has steps after it. */
  readonly cursors: readonly Cursor[];
  readonly parameters: Readonly<Record<string, { readonly value: string; readonly isPath: boolean }>>;
  readonly outputs: Bindings;
  /** Outputs of the invocations that this one replaced by a tail call: unseen here, but returned to the caller. */
  readonly carried: Bindings;
  readonly steps: Readonly<Record<string, StepRecord>>;
  readonly services: readonly ServiceEffect[];
  readonly taskScope: TaskScope;
}

export interface Cursor {
  readonly pattern: string;
  readonly index: number;
  /** The step's `restore` has been done. */
  readonly restored?: boolean;
}

export interface StepRecord {
  readonly before: string;
  readonly after?: string;
  readonly outcome?: Outcome;
  readonly budget?: Usage;
  /** What a gate or a command ran, what it printed, and how it ended. */
  readonly evidence?: string;
  /** A `parallel` step's directory of results, and its branches. */
  readonly results?: string;
  readonly branches?: readonly BranchRecord[];
}

/** What an invocation inherits from those around it. */
export interface TaskScope {
  readonly taskId?: string;
  readonly task?: TaskFile;
  /** The task directories, innermost first. */
  readonly directories: readonly string[];
  readonly planDirectories: readonly string[];
  readonly iterationStart: string;
  /** Where the iteration, or the latest round of a recursion in it, began. */
  readonly attemptStart: string;
  readonly stop?: Stop;
  /** The values of the parameters around here that have `pass_down`. */
  readonly passedDown?: Readonly<Record<string, string>>;
  /** Placeholders that the engine fills for every prompt here. */
  readonly supplied?: Readonly<Record<string, string>>;
}

/** What follows a session's end: its commit's message, then the review of its edits to the plan. */
export interface PostSessionFrame {
  readonly kind: 'postSession';
  readonly phase: 'reword' | 'review' | 'undo';
  readonly key: string;
  readonly ended: StepEnded;
}

export interface Loop {
  readonly kind: 'loop';
  readonly directory: string;
  readonly done: readonly string[];
  readonly jobs?: number;
}

export interface Iteration {
  readonly kind: 'iteration';
  readonly id: string;
  /** What a failure is recorded as. */
  readonly onFailure: 'failed' | 'dropped';
  readonly result?: Result;
}

export interface Fork {
  readonly kind: 'fork';
  readonly phase: 'open' | 'run' | 'join';
  readonly id: string;
  readonly base: string;
  readonly directory?: string;
  /** The tasks of a `for` step that are ready together. A `parallel` step takes all of its directory. */
  readonly files?: readonly string[];
  /** How many branches may run on one machine. */
  readonly limit: number;
  /** How many may be open at once, which is more where each has a machine of its own. */
  readonly width?: number;
  readonly branches: readonly BranchRecord[];
}

export interface BranchRecord {
  readonly name: string;
  readonly thread: string;
  readonly pattern: string;
  readonly file?: string;
  readonly status: 'waiting' | 'running' | 'succeeded' | 'failed';
  readonly head: string;
  readonly serial: number;
  readonly result?: Result;
  readonly merged?: boolean;
}

/** The bottom of a branch's stack. */
export interface Branch {
  readonly kind: 'branch';
  readonly caller: Invocation;
  readonly pattern: string;
  readonly directory?: string;
  readonly file?: string;
}

export interface MergeFrame {
  readonly kind: 'merge';
  /** Absent for the home branch, whose tip the driver looks up. */
  readonly incoming?: { readonly from: string; readonly commit: string };
  readonly gated: boolean;
  readonly attempt?: MergeAttempt;
}

export interface MergeAttempt {
  readonly ours: string;
  readonly repairs: number;
  /** The one-sided files that an adjudicator accepted. */
  readonly accepted: readonly string[];
  readonly derived?: MergeDerived;
  /** The gates still to run on that derivation. Absent when it is time to derive again. */
  readonly gates?: readonly OwedGate[];
}

/** The bottom of the stack of the thread that stops the run. */
export interface Stopping {
  readonly kind: 'stopping';
  readonly stop: Stop;
  readonly undo: readonly { readonly step: string; readonly change: PlanChange }[];
  readonly hook?: string;
}
