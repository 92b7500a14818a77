import type { Outcome } from '../pattern/program.js';
import type { ProofName, ProofPlan } from './proof.js';

/** Answers, or reports on, the effect that one thread waits for. */
export type ThreadEvent = ThreadReport & {
  readonly thread: string;
  /** The effect's key: unique in the run, and safe in a file name. */
  readonly key: string;
};

export type ThreadReport =
  | StepStarted
  | StepEnded
  | StepInterrupted
  | TaskStarted
  | TaskEnded
  | MergeDerived
  | { readonly type: 'reworded'; readonly commit: string }
  | { readonly type: 'restored'; readonly commit: string; readonly adopted?: string }
  | { readonly type: 'plan-change-undone'; readonly step: string; readonly commit?: string }
  | { readonly type: 'list-exhausted' }
  | { readonly type: 'list-failed'; readonly reason: string }
  | { readonly type: 'branches-opened'; readonly files: readonly string[]; readonly limit: number }
  | { readonly type: 'branches-collected' }
  | { readonly type: 'service-exited'; readonly service: string; readonly reason: string };

export interface StepStarted {
  readonly type: 'step-started';
  readonly step: string;
  /**
   * A `decoration` is an agent step that runs as a cheap one-shot, and is no session. A `check` is a command that judges.
   * A `comparison` runs the gate on a mix of the old and the new files, and judges nothing.
   */
  readonly kind: 'agent' | 'decoration' | 'gate' | 'comparison' | 'check' | 'command' | 'approval' | 'service';
  readonly task?: string;
  /** The boundary that the step starts from. */
  readonly commit: string;
  readonly stage?: string;
  readonly prompt?: string;
  readonly agent?: string;
  readonly model?: string;
  /** The pattern takes care of what this session leaves undone. */
  readonly partial?: boolean;
  /** A gate's command as it is run, in which `$orchestration` stands for that directory. */
  readonly command?: string;
  /** The variables that the gate's command or script names, so that it can be run again after a merge. */
  readonly variables?: Readonly<Record<string, string>>;
  readonly proof?: ProofName;
}

export interface StepEnded {
  readonly type: 'step-ended';
  readonly outcome: Outcome;
  /** Why it failed. */
  readonly reason?: string;
  /** It touched what no step may. Its work was undone, and no pattern can route this. */
  readonly violation?: boolean;
  /** The new boundary, if the step changed the tree. */
  readonly commit?: string;
  /** That commit still waits for its message, so it is not on the branch yet. */
  readonly draft?: boolean;
  /** An absent output has no entry. */
  readonly outputs?: Readonly<Record<string, Produced>>;
  /** A session's final reply, or the head and tail of what a gate or command printed. */
  readonly excerpt?: string;
  readonly costUsd?: number;
  readonly tokens?: { readonly input: number; readonly output: number };
  /** The agent's own id for the conversation. */
  readonly conversation?: string;
  /** The tools that the agent's CLI refused it. */
  readonly denied?: readonly string[];
  /** The files that agents obey which the step changed. */
  readonly instructions?: readonly string[];
  /** A review's value output. Its first listed value is the one that passes. */
  readonly verdict?: { readonly value: string; readonly passed: boolean; readonly note?: string };
  /** What a gate judged: a digest of its command and script, and the tree. `clean` when no session or gate had left anything. */
  readonly judged?: { readonly gate: string; readonly tree: string; readonly clean?: boolean };
  /** What the gate said in a comparison. Absent when `setup` failed on that mix of files. */
  readonly found?: 'green' | 'red';
  readonly reused?: boolean;
  readonly flaky?: boolean;
  /** Who answered an approval. */
  readonly by?: string;
  readonly planChange?: PlanChange;
  readonly weakenings?: readonly Weakening[];
  readonly leftOut?: readonly LeftOut[];
  /** Where work that did not reach the branch is kept. */
  readonly patch?: string;
  /** Facts for the reader, such as that a read-only session's changes were discarded. */
  readonly notes?: readonly string[];
}

export interface Produced {
  readonly path: string;
  readonly value?: string;
  /** A file's trimmed content, cut to 64 KiB. */
  readonly text?: string;
}

export interface PlanChange {
  readonly diff: string;
  readonly files: readonly {
    readonly root: TaskFile['root'];
    readonly path: string;
    readonly change: 'added' | 'changed' | 'removed';
    /** The earlier text, so that the edit can be undone on any machine. */
    readonly was?: string;
  }[];
}

/** A change that may have made a gate easier to pass. */
export interface Weakening {
  readonly path: string;
  readonly what: string;
}

/** A change that was kept out of a boundary. */
export interface LeftOut {
  readonly path: string;
  readonly why: string;
  /** The change itself, where a person may want to apply it. */
  readonly patch?: string;
}

/** The step did not reach an outcome, and starts again from its own boundary. */
export interface StepInterrupted {
  readonly type: 'step-interrupted';
  readonly costUsd?: number;
  readonly patch?: string;
  /** The provider or the cost limit cut the session short, so it does not count as one. */
  readonly refused?: boolean;
  /** The next attempt continues this conversation, with the patch applied. */
  readonly conversation?: string;
  /** When the same process will try again. */
  readonly retryAt?: string;
}

export interface TaskStarted {
  readonly type: 'task-started';
  readonly id: string;
  /** The id of the task that encloses this one. */
  readonly parent?: string;
  /** The task directory. */
  readonly directory: string;
  /** Absent for a named branch of a `parallel` step. */
  readonly file?: TaskFile;
  /** The files that wait after this one: the first few names, and how many there are. */
  readonly upcoming?: { readonly names: readonly string[]; readonly count: number };
  /** The `parallel` step of which this is a branch. */
  readonly parallel?: string;
}

export interface TaskFile {
  readonly root: 'orchestration' | 'worktree';
  readonly path: string;
  readonly prompt: string;
  readonly keys: Readonly<Record<string, string>>;
  /** The script that its `gate` names was there when the iteration began. */
  readonly gateExists?: boolean;
  /** Why the file could not be read, which fails the iteration. */
  readonly problem?: string;
}

export interface TaskEnded {
  readonly type: 'task-ended';
  readonly id: string;
  /** `dropped` is a failed candidate of a bake-off, which does not count against the run. */
  readonly status: 'done' | 'failed' | 'dropped';
  readonly commit: string;
  readonly reason?: string;
}

export type Situation = 'conflicted' | 'residue' | 'gate-red';

/** What the engine found when it merged, or when it looked again after a repair. */
export interface MergeDerived {
  readonly type: 'merge-derived';
  /** What is merged in, for people: the home branch, or a branch of a `parallel` step. */
  readonly from: string;
  /** Absent when there was nothing to merge. */
  readonly theirs?: string;
  readonly commit: string;
  readonly situation?: Exclude<Situation, 'gate-red'>;
  /** The files behind the situation. `oneSided` identifies content that an adjudicator may accept. */
  readonly files: readonly { readonly path: string; readonly problem: string; readonly oneSided?: string }[];
  /** Each side's change to those files. */
  readonly evidence?: string;
  /** The gates that this tree has still to pass. */
  readonly gates: readonly OwedGate[];
  /** Only at the finish of a run that is to be proved. */
  readonly proof?: ProofPlan;
}

export type OwedGate = Required<Pick<StepStarted, 'command'>> & Pick<StepStarted, 'variables' | 'proof'>;
