import { loadFrozenProgram, loadProgram, type PatternFile, type Sources } from '../pattern/load.js';
import type { Program } from '../pattern/program.js';
import { Refusal } from '../pattern/refusal.js';

/** The texts that a run freezes at its start. */
export interface Bundle {
  /** By name without `.toml`: the pattern, the merge pattern, and all that they include. */
  readonly patterns: Readonly<Record<string, string>>;
  /** By prompt id. */
  readonly prompts: Readonly<Record<string, string>>;
}

export interface Programs {
  readonly main: Program;
  readonly merge: Program;
}

/** The programs of a bundle, which was checked when it was made. */
export function programsOf({ patterns, prompts }: Bundle, name: string): Programs {
  const sources: Sources = {
    pattern: (name) =>
      Object.hasOwn(patterns, name) ? { name, label: `${name}.toml`, text: patterns[name]! } : undefined,
    hasPrompt: (id) => Object.hasOwn(prompts, id),
  };
  const frozen = (name: string): PatternFile => {
    const file = sources.pattern(name);
    if (file) return file;
    throw new Refusal(`This run's frozen copy of "${name}.toml" is gone. Start again with --restart.`);
  };
  const main = loadFrozenProgram(frozen(name), sources);
  return { main, merge: loadFrozenProgram(frozen(main.header.merge), sources) };
}

/** Loads a pattern file, and the one that its header names for repairing merges. */
export function loadPrograms(file: PatternFile, sources: Sources): Programs {
  const main = loadProgram(file, sources);
  const mergeFile = sources.pattern(main.header.merge);
  if (!mergeFile) {
    throw new Refusal(
      `${file.label}: There is no merge pattern "${main.header.merge}.toml". Add it to .gantry/patterns/, or change "merge" in the header.`,
    );
  }

  const merge = loadProgram(mergeFile, sources);
  const { parameters } = merge.patterns[merge.header.entry]!;
  const required = parameters.filter((parameter) => parameter.name !== 'situation' && parameter.default === undefined);
  if (!parameters.some(({ name }) => name === 'situation') || required.length > 0) {
    throw new Refusal(
      `${mergeFile.label}: This file is used to repair merges, so its entry must take a parameter "situation", and any other needs a default. If it is meant for something else, rename it.`,
    );
  }
  return { main, merge };
}
