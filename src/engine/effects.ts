import type { ProofName } from '../ledger/proof.js';
import type { Stop } from '../ledger/run-events.js';
import type { MergeDerived, PlanChange, Produced, TaskEnded, TaskFile } from '../ledger/thread-events.js';

import type { Builtin, Coach } from '../pattern/program.js';

/** Something that one thread needs done. The driver does it and appends the event that answers it. */
export type Effect = Request & Address;

export interface Address {
  readonly thread: string;
  readonly key: string;
  /** The thread whose worktree it is done in. */
  readonly workspace: string;
}

export type Request =
  | StepRequest
  | NextTask
  | DeriveMerge
  | { readonly type: 'reword'; readonly step: string; readonly task?: string }
  | {
      readonly type: 'restore';
      readonly step: string;
      readonly task?: string;
      readonly to: string;
      readonly adopted?: string;
    }
  | { readonly type: 'undo-plan-change'; readonly step: string; readonly change: PlanChange }
  | ({ readonly type: 'end-task' } & Pick<TaskEnded, 'id' | 'status' | 'reason'>)
  | OpenBranches
  | CollectBranches
  | { readonly type: 'stop'; readonly stop: Stop }
  | { readonly type: 'complete'; readonly green: boolean };

export type StepRequest = AgentRequest | GateRequest | CommandRequest | ApprovalRequest | ServiceRequest;

export type StepEffect = StepRequest & Address;
export type AgentEffect = AgentRequest & Address;
export type GateEffect = GateRequest & Address;
export type CommandEffect = CommandRequest & Address;
export type ApprovalEffect = ApprovalRequest & Address;
export type ServiceEffect = ServiceRequest & Address;

export function isStep(effect: Effect): effect is StepEffect {
  return 'context' in effect;
}

/** What surrounds a step, with every reference resolved. */
export interface StepContext {
  readonly taskId?: string;
  readonly task?: TaskFile;
  /** The task directories, innermost first, relative to the orchestration directory. */
  readonly directories: readonly string[];
  readonly planDirectories: readonly string[];
  /** Each visible parameter and output, as a shell is given them. */
  readonly variables: Readonly<Record<string, string>>;
  /** The commands that gates around this step would run, as far as only the run can tell. */
  readonly gates: readonly string[];
}

export interface OutputTarget {
  readonly name: string;
  /** Relative to the orchestration directory, with no final `/`. */
  readonly path: string;
  readonly isDirectory: boolean;
  readonly values?: readonly string[];
  readonly required: boolean;
  readonly description?: string;
  readonly schema?: object;
}

interface StepBasics {
  readonly step: string;
  readonly context: StepContext;
  readonly timeoutMs?: number;
}

export interface AgentRequest extends StepBasics {
  readonly type: 'agent';
  readonly prompt: string;
  /** The prompt itself, when it is a task's prose. */
  readonly prose?: string;
  readonly stage: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly OutputTarget[];
  readonly text: Readonly<Record<string, string>>;
  readonly supplied: Readonly<Record<string, string>>;
  /** The boundary from which the diff is shown. */
  readonly diff?: string;
  readonly judgingGate?: string;
  /** The key of the latest gate, if it was red. */
  readonly redGate?: string;
  readonly readOnly: boolean;
  /** It judges other sessions' work, so they must not be able to instruct it. */
  readonly judges: boolean;
  /** The output that is published as its verdict. */
  readonly verdict?: string;
  /** The pattern takes care of what the session leaves undone. */
  readonly partial?: boolean;
  readonly coach?: Coach;
  readonly protected: readonly string[];
  readonly summarize: boolean;
  readonly conversation?: { readonly mode: 'continue' | 'fork'; readonly key: string };
}

export interface GateRequest extends StepBasics {
  readonly type: 'gate';
  readonly command: string;
  readonly proof?: ProofName;
  readonly reuse: boolean;
  readonly summarize: boolean;
}

export interface CommandRequest extends StepBasics {
  readonly type: 'command';
  readonly run: string;
  readonly builtin?: Builtin;
  readonly outputs: readonly OutputTarget[];
  readonly judges: boolean;
}

export interface ApprovalRequest extends StepBasics {
  readonly type: 'approval';
  readonly question: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly OutputTarget[];
}

export interface ServiceRequest extends StepBasics {
  readonly type: 'service';
  readonly run: string;
  readonly ready?: string;
}

/**
 * Opens the first file of a directory that is not done, the given file, or a named branch.
 * With `jobs`, it is the first that is ready or, where several are and may run at once, all of those as branches.
 */
export interface NextTask {
  readonly type: 'next-task';
  readonly parent?: string;
  readonly directories: readonly string[];
  readonly parallel?: string;
  readonly pick:
    | { readonly directory: string; readonly done: readonly string[]; readonly jobs?: number }
    | { readonly directory: string; readonly file: string }
    | { readonly branch: string };
}

export interface OpenBranches {
  readonly type: 'open-branches';
  readonly step: string;
  readonly directory?: string;
  readonly directories: readonly string[];
  readonly limit: number;
  readonly runners: 'local' | 'matrix';
}

export interface CollectBranches {
  readonly type: 'collect-branches';
  readonly results: string;
  readonly base: string;
  readonly branches: readonly BranchReport[];
}

/** How one branch of a `parallel` step has ended, as far as its file of results tells. */
export interface BranchReport {
  readonly name: string;
  readonly thread: string;
  readonly head: string;
  readonly status: string;
  readonly result?: {
    readonly outputs: Readonly<Record<string, Produced | null>>;
    readonly failure?: { readonly step: string; readonly reason: string };
  };
}

export interface DeriveMerge {
  readonly type: 'derive-merge';
  readonly ours: string;
  /** Absent for the home branch. */
  readonly incoming?: { readonly from: string; readonly commit: string };
  readonly gated: boolean;
  readonly accepted: readonly string[];
  readonly previous?: MergeDerived;
}
