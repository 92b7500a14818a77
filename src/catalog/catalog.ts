import { basename, join, resolve } from 'node:path';
import { loadProgram, type PatternFile, type Sources } from '../pattern/load.js';
import type { Program } from '../pattern/program.js';
import { Refusal } from '../pattern/refusal.js';
import { withoutExtension } from '../pattern/schema/words.js';
import { suggest } from '../pattern/spelling.js';
import { type Bundle, loadPrograms } from './bundle.js';
import { readText } from './files.js';
import { resolvePrompts } from './prompts.js';
import { type ClaimedFlag, defaultAmong, flagsAmong, type Listing, listingsOf } from './registry.js';
import { type CatalogRoots, patternFiles, promptFiles, type Tier, type TierFile, winners } from './tiers.js';
import { isOldFork } from './upstream/origin.js';

export type { ClaimedFlag, Listing, CatalogRoots, Tier };

export interface FoundPattern extends PatternFile {
  readonly path: string;
  /** Absent for a file that was named by its path. */
  readonly tier?: Tier;
}

interface CatalogSources extends Sources {
  pattern(name: string): FoundPattern | undefined;
}

/** The patterns and prompts of every tier, as they are on disk when first asked for. */
export class Catalog {
  #patternFiles?: TierFile[];
  #promptFiles?: TierFile[];

  constructor(readonly roots: CatalogRoots) {}

  /** A selector is a pattern's name, or the path of a `.toml` file from `cwd`. */
  load(selector: string, cwd: string): Program {
    const main = this.find(selector, cwd);
    return loadProgram(main, this.sources(main));
  }

  /** All the texts that a run of this pattern can need, checked. */
  bundle(selector: string, cwd: string): { name: string; bundle: Bundle } {
    const main = this.find(selector, cwd);
    const sources = this.sources(main);
    const used = new Map([[main.name, main.text]]);

    loadPrograms(main, {
      ...sources,
      pattern(name) {
        const file = name === main.name ? main : sources.pattern(name);
        if (file) used.set(name, file.text);
        return file;
      },
    });
    return { name: main.name, bundle: { patterns: Object.fromEntries(used), prompts: resolvePrompts(this.prompts) } };
  }

  /** The patterns that can be run by name, in the order of their names. Those in `parts/` are only for including. */
  list(): Listing[] {
    const files = [...winners(this.patterns).values()].filter(({ name }) => !name.startsWith('parts/'));
    return listingsOf(files).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  defaultPattern(): string {
    return defaultAmong(this.patterns);
  }

  flags(): ClaimedFlag[] {
    return flagsAmong(this.patterns);
  }

  find(selector: string, cwd: string): FoundPattern {
    const name = withoutExtension(selector);
    const isPath = name !== selector || selector.includes('/');
    const path = resolve(cwd, selector);
    const text = isPath ? readText(path, selector) : undefined;
    if (text !== undefined) return { name: withoutExtension(basename(path)).normalize(), label: selector, path, text };

    const found = this.sources().pattern(name);
    if (found) return found;
    if (isPath) throw new Refusal(`There is no pattern file ${selector}. Check the path, or see: gantry pattern list`);

    const names = this.list().map((listing) => listing.name);
    throw new Refusal(
      `There is no pattern "${name}".${suggest(name, names)} To see them all, run: gantry pattern list`,
    );
  }

  /** What `main` may include and name. */
  sources(main?: FoundPattern): CatalogSources {
    const own = this.patterns.filter(({ tier }) => tier !== 'bundled');
    const patterns = winners([...own, ...this.#oldPartsFor(main), ...this.patterns]);
    const prompts = winners(this.prompts);
    return {
      pattern(name) {
        const file = patterns.get(name.normalize());
        const text = file && readText(file.path, file.label);
        return file && text !== undefined ? { ...file, text } : undefined;
      },
      hasPrompt: (id) => prompts.has(id),
      patternNames: () => patterns.keys(),
      promptIds: () => prompts.keys(),
    };
  }

  #oldPartsFor(main: FoundPattern | undefined): TierFile[] {
    const { repositoryRoot, packageRoot } = this.roots;
    const isOld = main && repositoryRoot !== undefined && isOldFork(repositoryRoot, main.name);
    return isOld ? patternFiles({ packageRoot: join(packageRoot, 'compat') }) : [];
  }

  /** Every pattern file, shadowed ones too, the highest tier first. */
  get patterns(): readonly TierFile[] {
    return (this.#patternFiles ??= patternFiles(this.roots));
  }

  /** Every prompt, in the same way. */
  get prompts(): readonly TierFile[] {
    return (this.#promptFiles ??= promptFiles(this.roots));
  }
}
