import { isDeepStrictEqual } from 'node:util';
import type { Loosening } from '../../pattern/brakes/brakes.js';
import { hasSameShape, loosenings } from '../../pattern/brakes/compare.js';
import type { LoadedProgram } from '../../pattern/load.js';
import { Refusal } from '../../pattern/refusal.js';
import { applyHunks, type Hunk, hunksBetween, overlap } from './hunks.js';
import { type Files, type PatternOrigin, patternPath, readOwned, SHIPPED_VERSION } from './origin.js';
import type { Home } from './pattern-source.js';
import { loadWith, take } from './take.js';

export interface Change extends Hunk {
  readonly path: string;
  /** `yours`: the user changed the same lines, and that edit stays. `held`: it waits for a brake, or does not load. */
  readonly fate: 'taken' | 'yours' | 'held';
}

export interface Update {
  readonly changes: readonly Change[];
  readonly loosenings: readonly Loosening[];
  /** Why upstream's changes and the user's edits do not load together. */
  readonly problem?: string;
  /** The files to write, and the origin to record with them. */
  readonly files: Files;
  readonly origin: PatternOrigin;
}

/** One file's three versions: the base, the user's edits to it, and upstream's. */
interface Versions {
  readonly path: string;
  readonly base: string;
  readonly edits: readonly Hunk[];
  readonly offered: readonly Hunk[];
}

/** Works out what an update would do. Writes nothing. */
export async function planUpdate(origin: PatternOrigin, allowed: readonly string[], home: Home): Promise<Update> {
  const versions = Object.entries(await take(origin, home)).flatMap(([path, text]) =>
    versionsOf(path, text, origin, home),
  );
  const clashes = (hunk: Hunk, { edits }: Versions): boolean => edits.some((edit) => overlap(edit, hunk));
  const clean = versions.flatMap((file) => file.offered.filter((hunk) => !clashes(hunk, file)));

  const judge = new Judge(versions, origin.name, allowed, home);
  const whole = judge.tryOut(clean);
  const taken = whole.passes ? clean : judge.harmlessAmong(clean);

  // An edit that stands in the way of a change settles it, unless the update as a whole has still to be decided.
  const settled = whole.passes ? versions.flatMap(({ offered }) => offered) : taken;
  const fateOf = (hunk: Hunk): Change['fate'] =>
    taken.includes(hunk) ? 'taken' : clean.includes(hunk) ? 'held' : 'yours';
  const changes = versions.flatMap(({ path, offered, edits }) =>
    offered
      .filter((hunk) => !edits.some((edit) => isDeepStrictEqual(edit, hunk)))
      .map((hunk) => ({ ...hunk, path, fate: fateOf(hunk) })),
  );

  return {
    changes,
    loosenings: whole.loosenings,
    problem: whole.problem,
    files: textsOf(
      versions.filter(({ offered }) => offered.some((hunk) => taken.includes(hunk))),
      taken,
      true,
    ),
    origin: {
      ...origin,
      base: { ...origin.base, ...textsOf(versions, settled, false) },
      version: whole.passes ? SHIPPED_VERSION : origin.version,
    },
  };
}

/** Compares the pattern as it stands with what some of upstream's changes would make of it. */
class Judge {
  readonly #current: LoadedProgram[];

  constructor(
    private readonly versions: readonly Versions[],
    private readonly name: string,
    private readonly allowed: readonly string[],
    private readonly home: Home,
  ) {
    this.#current = this.#load([]);
  }

  tryOut(hunks: readonly Hunk[], keepShape = false): { passes: boolean; loosenings: Loosening[]; problem?: string } {
    try {
      const updated = this.#load(hunks);
      const pairs = this.#current.slice(0, updated.length).map((current, index) => [current, updated[index]!] as const);
      if (keepShape && !pairs.every(([a, b]) => hasSameShape(a.program, b.program)))
        return { passes: false, loosenings: [] };

      const found = pairs.flatMap((pair) => loosenings(...pair));
      return { passes: found.every(({ name }) => this.allowed.includes(name)), loosenings: found };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { passes: false, loosenings: [], problem: error.message };
    }
  }

  /** Half of a change to the steps could load and still be wrong, so while anything is held, all of those wait. */
  harmlessAmong(hunks: readonly Hunk[]): Hunk[] {
    const isScenario = (hunk: Hunk): boolean =>
      this.versions.some(({ path, offered }) => path.endsWith('.test.toml') && offered.includes(hunk));
    return hunks.reduce<Hunk[]>(
      (taken, hunk) => (!isScenario(hunk) && this.tryOut([...taken, hunk], true).passes ? [...taken, hunk] : taken),
      [],
    );
  }

  /** The pattern, and its merge pattern where that came with it. */
  #load(hunks: readonly Hunk[]): LoadedProgram[] {
    const files = textsOf(this.versions, hunks, true);
    const main = loadWith(files, this.name, this.home);
    const { merge } = main.program.header;
    return patternPath(merge) in files ? [main, loadWith(files, merge, this.home)] : [main];
  }
}

/** A file that the user deleted stays deleted. One that is new upstream, and is here already, is all the user's. */
function versionsOf(path: string, upstream: string, origin: PatternOrigin, { root }: Home): Versions[] {
  const ours = readOwned(root, path);
  if (ours === undefined && path in origin.base) return [];

  const base = origin.base[path];
  if (base !== undefined)
    return [{ path, base, edits: hunksBetween(base, ours!), offered: hunksBetween(base, upstream) }];

  const whole = (text: string): Hunk => ({ start: 0, removed: [''], added: text.split('\n') });
  return [{ path, base: '', edits: ours === undefined ? [] : [whole(ours)], offered: [whole(upstream)] }];
}

/** Each file with those of upstream's changes. A new file that is not taken is not there. */
function textsOf(versions: readonly Versions[], hunks: readonly Hunk[], withEdits: boolean): Files {
  const texts = versions.map(({ path, base, edits, offered }) => {
    const chosen = offered.filter((hunk) => hunks.includes(hunk));
    return [path, applyHunks(base, withEdits ? [...edits, ...chosen] : chosen)] as const;
  });
  return Object.fromEntries(texts.filter(([, text]) => text !== ''));
}
