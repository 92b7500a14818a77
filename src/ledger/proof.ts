/**
 * The gate's runs at the finish. `clean` is the final commit as a fresh clone would have it, `old_checks` the new code
 * with the base's tests, and `old_code` the base's code with the new tests.
 */
export type ProofName = 'clean' | 'old_checks' | 'old_code';

/** What the finished work changes, as far as the proof is concerned. */
export interface ProofPlan {
  /** The commit that the work is compared with. */
  readonly base: string;
  readonly changesCode: boolean;
  readonly changesTests: boolean;
  /** The base's tests, test configuration and gate scripts that were changed or deleted: the first few. */
  readonly changedChecks: readonly string[];
}

/** Something that a session wrote and git ignores, so that no commit has it. */
export interface IgnoredFile {
  readonly path: string;
  /** In the orchestration directory. A folder of installed packages or of build output has none. */
  readonly copy?: string;
  /** It lies in such a folder. */
  readonly generated?: boolean;
}
