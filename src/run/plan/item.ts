/** The tasks that a plan lists by itself. */
export interface TaskList {
  /** The work that is still to do, in the order in which to do it. */
  readonly items: readonly Item[];
  /** The list says what is done, with boxes or with a field. */
  readonly hasMarks: boolean;
  /** Why the items cannot be put in order. */
  readonly faults?: readonly string[];
}

export interface Item {
  readonly text: string;
  /** Its own mark, and those of its open parts. */
  readonly marks: readonly Mark[];
}

/** The edit that marks one entry as done. */
export interface Mark {
  /** Finds the same entry in a copy of the file that has been edited since. */
  readonly key: string;
  readonly offset: number;
  readonly length: number;
  readonly done: string;
}

/** Gives each wording a key that tells it from earlier entries of the same wording. */
export function keyMaker(): (wording: string) => string {
  const counts = new Map<string, number>();
  return (wording) => {
    counts.set(wording, (counts.get(wording) ?? 0) + 1);
    return `${counts.get(wording)} ${wording}`;
  };
}
