import type { RunView } from '../../ledger/run-view.js';
import type { Extras } from '../../report/markdown/description.js';
import type { GitHub } from '../client.js';

export interface Destination {
  readonly github: GitHub;
  /** The branch that the pull request is aimed at. */
  readonly base: string;
  /** What the description is made from, beyond the run's own ledger. */
  readonly background?: () => Promise<Pick<Extras, 'runs' | 'template'>>;
  readonly labels?: readonly string[];
  /** Logins, and teams as `org/team`. */
  readonly reviewers?: readonly string[];
  /** The text of the goal's check, if an agent wrote it. */
  readonly goalCheck?: () => string | undefined;
  /** False for `GITHUB_TOKEN`, whose pushes start no workflow. */
  readonly startsCi: boolean;
  readonly onWarning: (text: string) => void;
}

/** One round of making GitHub show what the ledger says. */
export interface Pass {
  readonly view: RunView;
  /** The commits of the run branch that GitHub has, oldest first, without those of the base. */
  readonly pushed: readonly string[];
  /** The job is ending: nothing is throttled, and the ending itself is published. */
  readonly final: boolean;
  /** Whether to leave the rest of a backlog to the next pass. */
  readonly shouldYield: () => boolean;
}
