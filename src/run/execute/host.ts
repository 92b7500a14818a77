import type { Effect } from '../../engine/effects.js';
import type { Remote } from '../../git/remote.js';
import type { JobMetadata } from '../../ledger/origin.js';
import type { Pause, RunSettings } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';
import type { Environment } from '../../process/child.js';

/** What a front end tells the driver, and what it wants a say in. */
export interface Host extends RunSettings {
  /** Gantry's whole environment, from which each child gets its share. */
  readonly env: Environment;
  /** Secrets that no child may have. */
  readonly withheld: readonly string[];
  /** The processes of one workflow job share this. */
  readonly job: string;
  readonly origin?: JobMetadata;
  /** Interrupts whatever runs. Its reason may be the `Pause` to record, or `'abort'`. */
  readonly signal: AbortSignal;
  /** When the process must have ended, in milliseconds since 1970. */
  readonly deadline?: number;
  /** The server that has the repository's other runs, and the notes for a run from GitHub. */
  readonly remote?: Remote;
  /** A checkout to work in, in place of a worktree. */
  readonly workspace?: string;
  /** More paths for the sandbox. */
  readonly readOnly?: readonly string[];
  readonly hidden?: readonly string[];
  /** Each branch of a step with `runners = "matrix"` gets a machine of its own. */
  readonly matrix?: boolean;

  onOutput?(key: string, line: string): void;
  onNotice?(text: string): void;
  /** The ledger now names this process, and nothing has been run yet. A pause ends the drive. */
  onOpened?(): Promise<Pause | 'abort' | undefined>;
  /** Asked before each step. A pause holds that step back, while other threads continue as far as they can. */
  hold?(effect: Effect): Pause | undefined;
  /** Told before each step, when nothing of its thread is running. A pause lets running steps end and starts no more. */
  atBoundary?(effect: Effect): Promise<Pause | 'abort' | undefined>;
  /** People's commits, to be merged in at a boundary. */
  incoming?(): Promise<readonly Incoming[]>;
  homeTip(): Promise<string | undefined>;
  /** Fetches history until the two commits have a merge base. */
  deepen?(ours: string, theirs: string): Promise<void>;
  /** Why a step's change to this path may not be committed. The change is then kept as a patch. */
  refuses?(path: string): string | undefined;
  /** Delivers a green run, and says where the work now is. After a pause it is asked again. */
  land(commit: string): Promise<string | Pause>;
  /** Where the run has a pull request of Gantry's own: all of its runs, oldest first, and the repository's template. */
  pullRequest?(): Promise<{ readonly runs: readonly RunView[]; readonly template?: string }>;
  /** Whether this process works on that thread. When only others are left, the run pauses with `matrix`. */
  threads?(thread: string): boolean;
}

export interface Incoming {
  readonly from: string;
  readonly commit: string;
  /** A conflict with it pauses the run. Otherwise it is left for the finish. */
  readonly required: boolean;
  /** It has the run's own tree with another history, and takes the place of the run's commits. */
  readonly replaces?: boolean;
}
