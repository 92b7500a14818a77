export type Variables = Readonly<Record<string, string>>;

/** A workflow step that gets the runner ready. */
export interface Preparation {
  /** Where it was taken from. */
  readonly source?: string;
  readonly step: Readonly<Record<string, unknown>>;
}

/** What a job needs in order to install and check this project. */
export interface Project {
  /** The action's inputs. */
  readonly inputs: Partial<Record<'setup' | 'gate' | 'sandbox' | 'submodules' | 'lfs', string>>;
  readonly steps: readonly Preparation[];
  /** The inputs of `actions/checkout`, where the steps read the project's files. */
  readonly checkout?: Readonly<Record<string, unknown>>;
  readonly services: Readonly<Record<string, unknown>>;
  readonly env: Variables;
  /** The names of the workflows whose failures are repaired. */
  readonly watched: readonly string[];
}
