import { Refusal } from '../refusal.js';

export interface Position {
  readonly file: string;
  readonly line: number;
}

export interface Problem extends Position {
  readonly message: string;
}

export const MOST_SHOWN = 50;

/** A refusal of files that people wrote, with every problem at its line. */
export class FileRefusal extends Refusal {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const files = [...new Set(problems.map(({ file }) => file))];
    const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
    const sorted = [...distinct.values()].sort(
      (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line,
    );
    const lines = sorted.slice(0, MOST_SHOWN).map(({ file, line, message }) => `${file}:${line}: ${message}`);
    if (sorted.length > MOST_SHOWN) lines.push('… and more. Fix these first.');

    super(lines.join('\n'));
    this.problems = sorted;
  }
}
