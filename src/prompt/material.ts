import type { PlanSource } from '../ledger/run-events.js';

/** Something shown to an agent: a file with its text, a directory with its listing, or plain text. */
export interface Material {
  /** The absolute path of the whole, where it is on disk. */
  readonly path?: string;
  readonly text: string;
  /** How long the whole is, where `text` is only its two ends. */
  readonly length?: number;
}

/** A change as a reviewer is shown it. */
export interface Change {
  /** The whole diff. */
  readonly path?: string;
  readonly files: readonly ChangedFile[];
  /** A patch for each file that is worth reading, the most important first. */
  readonly patches: readonly string[];
}

export interface ChangedFile {
  readonly path: string;
  readonly from?: string;
  readonly kind: 'source' | 'test' | 'generated';
  /** Absent for a binary file. */
  readonly lines?: { readonly added: number; readonly removed: number };
}

export interface DeclaredOutput {
  readonly name: string;
  /** Absolute. One that ends in `/` is a directory. */
  readonly path: string;
  readonly values?: readonly string[];
  readonly required: boolean;
  readonly description?: string;
  readonly schema?: object;
}

/** All that one session is told. */
export interface Briefing {
  /** A prompt's template, or a task file's prose, in which nothing is substituted. */
  readonly prompt: { readonly template: string } | { readonly prose: string };
  /** The template of `preamble`. */
  readonly preamble: string;
  readonly facts: RunFacts;
  readonly inputs: readonly Material[];
  readonly outputs: readonly DeclaredOutput[];
  /** The step's `text` table. What the prompt has no placeholder for is appended. */
  readonly text: Readonly<Record<string, string>>;
  /** What the engine supplies around the step: `PLAN_CHANGE_DIFF`, `BRANCH`, `MERGE_STATE`, `CONFLICT_CONTEXT`, `FILES`. */
  readonly supplied: Readonly<Record<string, string>>;
  /** The active task as it was when its iteration began. */
  readonly task?: Material;
  readonly sourcePlan?: Material;
  readonly diff?: Change;
  /** Changes in that diff that may have weakened a gate, a line each. */
  readonly weakenings: readonly string[];
  readonly judgingGate?: string;
  /** The output of the latest gate, if it was red. */
  readonly redGate?: Material;
  /** The directories that the enclosing `for` steps iterate. */
  readonly planDirectories: readonly string[];
}

export interface RunFacts {
  readonly run: string;
  readonly step: string;
  readonly worktree: string;
  /** The user's checkout, where that is not the worktree. */
  readonly repository?: string;
  readonly orchestration: string;
  readonly taskDirectory: string;
  /** Where the plan is in the project, and the list that it holds. */
  readonly plan?: Pick<PlanSource, 'location' | 'list'>;
  /** The text of the script behind this session's gate, or else the project's. */
  readonly gateScript?: string;
  readonly readOnly: boolean;
  readonly sandboxed: boolean;
  readonly protected: readonly string[];
  /** The user's `environment.md` and the nearest authored one, as they are. */
  readonly environment: readonly string[];
  /** What has happened so far, oldest first, an entry each. */
  readonly history: readonly string[];
  /** What people said when they let the run continue, oldest first. */
  readonly operatorNotes: readonly string[];
  /** Things that this session must know, such as where an interrupted attempt's patch is. */
  readonly notices: readonly string[];
}
