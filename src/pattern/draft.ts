import type { Output, Parameter, Pattern, Step } from './program.js';
import type { TomlDocument } from './toml/document.js';
import type { KeyPath } from './toml/lines.js';
import { FileRefusal, MOST_SHOWN, type Position, type Problem } from './toml/problems.js';

export const NOTHING = 'nothing';

/** Anything that was read from a file, and so has a line. */
type Part = object;

/** A program while it is being loaded: the parts that could be read, where each stands, and the problems so far. */
export class Draft {
  readonly patterns = new Map<string, Pattern>([[NOTHING, { name: NOTHING, parameters: [], steps: [] }]]);
  readonly steps = new Map<string, Step>();
  readonly outputs = new Map<string, Output>();
  readonly parameters = new Map<string, Parameter[]>();
  readonly problems: Problem[] = [];

  /** Every word of the parts that could not be read. One of them may be the name that another part misses. */
  readonly #unread = new Set<string>();
  #lacksFile = false;
  readonly #places = new Map<Part, { document: TomlDocument; path: KeyPath }>();

  constructor(private readonly options = { enforcesRules: true }) {}

  place(part: Part, document: TomlDocument, path: KeyPath): void {
    this.#places.set(part, { document, path });
  }

  placeWithin(part: Part, parent: Part, keys: KeyPath): void {
    const { document, path } = this.#places.get(parent)!;
    this.place(part, document, [...path, ...keys]);
  }

  positionOf(part: Part, keys: KeyPath = []): Position {
    const { document, path } = this.#places.get(part)!;
    return document.positionOf([...path, ...keys]);
  }

  report(part: Part, keys: KeyPath, message: string): void {
    if (!this.options.enforcesRules) return;
    this.problems.push({ ...this.positionOf(part, keys), message });
    // Each nearest spelling is a search through every name, and nobody will read these anyway.
    if (this.problems.length > MOST_SHOWN) throw new FileRefusal(this.problems);
  }

  /** Reports a name that nothing declares, unless a part that could not be read may do so. */
  reportUnknown(name: string, part: Part, keys: KeyPath, message: string): void {
    if (!this.#lacksFile && !this.#unread.has(name)) this.report(part, keys, message);
  }

  skip(unreadable: unknown): void {
    for (const word of JSON.stringify(unreadable).match(/\w+/g) ?? ['']) this.#unread.add(word);
  }

  /** A file that could not be read may declare any name at all. */
  skipFile(): void {
    this.#lacksFile = true;
  }

  get lacksFile(): boolean {
    return this.#lacksFile;
  }

  /** Whether every part was read, so that what is missing is really missing. */
  get isWhole(): boolean {
    return !this.#lacksFile && this.#unread.size === 0;
  }
}
