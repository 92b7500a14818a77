/** Where a run can be seen on GitHub. */
export interface Links {
  /** The job that last opened the run. */
  readonly job?: string;
  readonly pullRequest?: string;
  readonly issue?: string;
  /** Set when Gantry may not open the pull request: where a person can, and what to change so that Gantry may. */
  readonly compare?: { readonly url: string; readonly remedy: string };
}
