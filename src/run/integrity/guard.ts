import { appendFileSync, existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { writeText } from '../../catalog/files.js';
import type { Address, AgentEffect, CommandEffect, GateEffect } from '../../engine/effects.js';
import { signatureOf, statsOf } from '../../git/file-stats.js';
import type { Change } from '../../git/workspace.js';
import type { Settings } from '../../options/settings.js';
import { gateTemplates } from '../../pattern/gate-commands.js';
import { wholeReference } from '../../pattern/reference.js';
import { scriptsRunBy } from '../../pattern/scripts.js';
import { globMatcher } from '../files/globs.js';
import { type Lookup, within } from '../files/lookup.js';
import type { Run } from '../run.js';
import { FROZEN, LEDGER, PROJECT_GATE } from '../store/layout.js';
import type { RunPaths } from '../store/paths.js';
import { differences, type FileSnapshot, readSnapshot, restoreSnapshot, takeSnapshot } from './snapshot.js';

export type ChildEffect = AgentEffect | GateEffect | CommandEffect;

/** What one step is held to. */
export interface Watch {
  /** The guarded paths that hold none of the step's outputs, which a sandbox can make read-only. */
  readonly sealed: readonly string[];
  /** Names what the step has changed and may not, given its changes to the worktree. */
  breaches(changes: readonly Change[]): string[];
  /** Puts the guarded files back. */
  restore(): void;
  /** The same, after a removal that was not the step's doing. */
  forgive(): void;
}

/** Holds steps to what no agent can override. What it looks at for a step does not grow with the number of tasks. */
export class Guard {
  readonly #frozen: FileSnapshot;
  readonly #frozenSignatures: readonly (readonly [path: string, signature: string])[];
  readonly #commands: readonly string[];
  readonly #noted = new Map<string, string>();

  constructor(
    private readonly run: Run,
    private readonly settings: Settings,
  ) {
    this.#frozen = takeSnapshot([join(run.directory, FROZEN)], { copies: copiesFolder(run.paths) });
    const files = Object.keys(this.#frozen.items);
    this.#frozenSignatures = [...new Set([...this.#frozen.roots, ...files.map(dirname), ...files])].map((path) => [
      path,
      signatureOf(path),
    ]);
    writeText(frozenNote(run.paths), `${JSON.stringify(this.#frozen)}\n`);

    const literal = Object.values({ ...run.programs })
      .flatMap(gateTemplates)
      .filter((template) => !wholeReference(template));
    const given = [settings.gate, settings.goalCheck].filter((command) => command !== undefined);
    this.#commands = [...literal, ...given, PROJECT_GATE];
  }

  watch(effect: ChildEffect, lookup: Lookup): Watch {
    const { directory, ledger } = this.run;
    const protectedPaths = [...this.settings.protect, ...(effect.type === 'agent' ? effect.protected : [])];
    const outputs = 'outputs' in effect ? effect.outputs.map(({ path }) => join(directory, path)) : [];

    // Where a script could be found first is guarded too, so that none can be put in the way of the real one.
    const named = [...this.#scripts(effect, lookup), ...protectedPaths.map((glob) => fromRoot(glob, lookup))].flatMap(
      (path) => lookup.candidates(path),
    );
    const paths = [
      ...new Set([...named, ...named.flatMap(linkTarget), ...lookup.runDirectories.map((each) => join(each, 'bin'))]),
    ];
    const copies = copiesFolder(this.run.paths);
    const isOrdinaryCommand = effect.type === 'command' && !effect.judges;
    const ofRun = takeSnapshot(
      paths.filter((path) => !isOrdinaryCommand && within(directory, path) !== undefined),
      { except: outputs, copies },
    );
    // A folder of the worktree is judged by what git sees in it, since running tests leaves ignored files everywhere.
    const ofTree = takeSnapshot(
      paths.filter((path) => within(lookup.worktree, path) !== undefined && !statsOf(path)?.isDirectory()),
      { copies },
    );

    this.#note(effect.thread, ofRun);
    const isProtected = globMatcher(
      protectedPaths.map((glob) =>
        posix.isAbsolute(glob) ? `/${within(lookup.worktree, glob) ?? glob.slice(1)}` : glob,
      ),
    );
    const keepsChanges = effect.type === 'agent' || isOrdinaryCommand;
    let ledgerViolations = ledger.violations();

    return {
      sealed: ofRun.roots.filter((root) => !outputs.some((output) => within(root, output) !== undefined)),
      breaches: (changes) => {
        const touched = [...(this.#isFrozenTouched() ? [this.#frozen] : []), ofRun, ofTree]
          .flatMap(differences)
          .map((path) => describe(path, lookup));
        const changed = changes
          .filter(({ path, isNew }) => (keepsChanges || !isNew) && isProtected(path))
          .map(({ path }) => path);
        return [
          ...new Set([
            ...touched,
            ...changed,
            ...(ledger.violations() > ledgerViolations ? [`the run's ${LEDGER}`] : []),
          ]),
        ];
      },
      restore: () => [this.#frozen, ofRun, ofTree].forEach(restoreSnapshot),
      forgive: () => {
        [this.#frozen, ofRun].forEach(restoreSnapshot);
        ledgerViolations = ledger.violations();
      },
    };
  }

  /** For a decoration, which is no step and may change nothing. */
  watchAside(address: Address, lookup: Lookup): Watch {
    const context = { directories: [], planDirectories: [], variables: {}, gates: [] };
    return this.watch(
      { ...address, type: 'gate', step: '', context, command: '', reuse: false, summarize: false },
      lookup,
    );
  }

  /** Spares reading every frozen file after every step. */
  #isFrozenTouched(): boolean {
    return this.#frozenSignatures.some(([path, signature]) => signatureOf(path) !== signature);
  }

  /** The scripts that gates name and that exist. One that does not exist yet may be some task's to write. */
  #scripts({ context, ...effect }: ChildEffect, lookup: Lookup): string[] {
    const commands = [...this.#commands, ...context.gates, ...('command' in effect ? [effect.command] : [])];
    const scripts = commands.flatMap(scriptsRunBy);
    return [...new Set(scripts)].filter((script) => lookup.find(script) !== undefined);
  }

  #note(thread: string, snapshot: FileSnapshot): void {
    const text = JSON.stringify(snapshot);
    // Appended, because to replace a file makes some file systems wait for the disk. The first line end closes a torn note.
    if (this.#noted.get(thread) !== text) appendFileSync(threadNote(this.run.paths, thread), `\n${text}\n`);
    this.#noted.set(thread, text);
  }
}

/** A step that changed these and then killed its process was never checked, so the next process does it. */
export function restoreFrozenFiles(paths: RunPaths): void {
  const snapshot = existsSync(paths.directory) && readSnapshot(frozenNote(paths));
  if (snapshot) restoreSnapshot(snapshot);
}

export function restoreGuardedFiles(paths: RunPaths, thread: string): void {
  const snapshot = readSnapshot(threadNote(paths, thread));
  if (snapshot) restoreSnapshot(snapshot);
}

/** `/tests/` is a folder at the project's root, as in `.gitignore`, unless it is the full path of one of the run's own. */
function fromRoot(glob: string, lookup: Lookup): string {
  return posix.isAbsolute(glob) && !lookup.locate(glob) ? glob.slice(1) : glob;
}

function copiesFolder({ machine }: RunPaths): string {
  return join(machine, 'guarded-files');
}

function frozenNote({ recovery }: RunPaths): string {
  return join(recovery, 'frozen.json');
}

function threadNote({ recovery }: RunPaths, thread: string): string {
  return join(recovery, `guarded-${thread}.json`);
}

function linkTarget(path: string): string[] {
  return statsOf(path)?.isSymbolicLink() && existsSync(path) ? [realpathSync(path)] : [];
}

function describe(absolute: string, lookup: Lookup): string {
  const { root, path } = lookup.locate(absolute)!;
  return root === 'worktree' ? path : `the run's ${path}`;
}
