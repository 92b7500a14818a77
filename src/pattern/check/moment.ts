import { edgesOf, outputsOf, postOrder, stepsOf } from '../graph.js';
import type { BoundaryReference, FindingKind, Program, Step } from '../program.js';
import { referencesIn } from '../reference.js';
import { templatesOf } from '../templates.js';

/** A point on a path through a program, with just enough of the past to tell what can happen next. */
export interface Moment {
  readonly frames: readonly Frame[];
  /** What is known of the outputs with `scope = "run"`. */
  readonly shared: Facts;
  /**
   * The one suspicion that this path follows. Where a step gives cause for one, the path splits in two: one follows it
   * and one does not. So the moments grow with the sum of the suspicions, not with their product.
   */
  readonly watch?: Suspicion;
  /** The run can no longer end green: it is in the stop hook, or has continued past a failed task. */
  readonly isLost?: boolean;
}

export type Suspicion = `${FindingKind} ${string}`;

/** One invocation. While it waits for another, its last cursor stays on the step that started that. */
export interface Frame {
  /** The pattern, then each arm that has been entered. */
  readonly cursors: readonly Cursor[];
  readonly facts: Facts;
  /** The suspicion that stood when this iteration or branch began. */
  readonly origin?: { readonly watch?: Suspicion };
  /** Which named branch this is, and the suspicion that an earlier one hands to the join. */
  readonly branch?: { readonly index: number; readonly carried?: Suspicion };
}

export interface Cursor {
  readonly pattern: string;
  readonly index: number;
}

/** A parameter's or an output's value (an absent one has no entry), a step's outcome, or the suspicion in a tree that may come back. */
export type FactName = `${'parameter' | 'output' | 'outcome' | 'before' | 'after' | 'kept'} ${string}`;
export type Facts = Readonly<Partial<Record<FactName, string>>>;

export function cursorOf({ frames }: Moment): Cursor {
  return frames.at(-1)!.cursors.at(-1)!;
}

export function stepAt(program: Program, moment: Moment): Step | undefined {
  const { pattern, index } = cursorOf(moment);
  return program.patterns[pattern]!.steps[index];
}

export function factOf(moment: Moment, name: FactName): string | undefined {
  return moment.frames.at(-1)!.facts[name] ?? moment.shared[name];
}

export function withFrame(moment: Moment, change: Partial<Frame>): Moment {
  return { ...moment, frames: moment.frames.with(-1, { ...moment.frames.at(-1)!, ...change }) };
}

export function withFacts(moment: Moment, facts: Facts): Moment {
  return withFrame(moment, { facts: { ...moment.frames.at(-1)!.facts, ...facts } });
}

export function skip(moment: Moment, steps: number): Moment {
  const { pattern, index } = cursorOf(moment);
  return withFrame(moment, { cursors: moment.frames.at(-1)!.cursors.with(-1, { pattern, index: index + steps }) });
}

export function boundaryFact(boundary: Exclude<BoundaryReference, string>): FactName {
  return 'before' in boundary ? `before ${boundary.before}` : `after ${boundary.after}`;
}

/** Knows which facts a later step can still ask for. Forgetting the rest makes paths meet again. */
export class Memory {
  readonly #lastUses = new Map<string, Map<FactName, number>>();
  readonly #everUsed: ReadonlySet<FactName>;
  readonly #shared: ReadonlySet<string>;

  constructor(private readonly program: Program) {
    const steps = stepsOf(program);
    this.#everUsed = new Set(steps.flatMap(factsUsedBy));
    this.#shared = new Set(steps.flatMap(outputsOf).flatMap(({ name, scope }) => (scope === 'run' ? name : [])));
  }

  isEverUsed(name: FactName): boolean {
    return this.#everUsed.has(name);
  }

  /** The path follows an absent output that no step can ask for any more, so it has nothing left to show. */
  isSpent({ watch, frames }: Moment): boolean {
    const [kind, name = ''] = watch?.split(' ') ?? [];
    if (kind !== 'absent-output' || this.#shared.has(name)) return false;
    return !frames.some((frame) => this.#mayAsk(frame, `output ${name}`));
  }

  forget(moment: Moment): Moment {
    const frames = moment.frames.map((frame, depth) => {
      // A called pattern's outputs are returned, so its callers may be the ones to ask for them.
      const askers = (name: FactName): readonly Frame[] =>
        name.startsWith('output ') ? moment.frames.slice(0, depth + 1) : [frame];
      const facts = keep(frame.facts, (name) => askers(name).some((asker) => this.#mayAsk(asker, name)));
      return { ...frame, facts };
    });
    return { ...moment, frames, shared: keep(moment.shared, (name) => this.isEverUsed(name)) };
  }

  #mayAsk({ cursors }: Frame, name: FactName): boolean {
    return cursors.some(({ pattern, index }) => (this.#lastUsesIn(pattern).get(name) ?? -1) >= index);
  }

  /** For each fact, the last step of the pattern that uses it, itself or in an arm. */
  #lastUsesIn(pattern: string): Map<FactName, number> {
    let uses = this.#lastUses.get(pattern);
    if (!uses) {
      const inArms = (step: Step): Step[] =>
        edgesOf(step).flatMap(({ kind, target }) => (kind === 'arm' ? this.program.patterns[target]!.steps : []));
      const entries = this.program.patterns[pattern]!.steps.flatMap((step, index) =>
        postOrder([step], inArms)
          .flatMap(factsUsedBy)
          .map((name) => [name, index] as const),
      );
      this.#lastUses.set(pattern, (uses = new Map(entries)));
    }
    return uses;
  }
}

/** The names that a step cannot start without. In a stop's note, what is absent is only blank. */
export function namesNeededBy(step: Step): string[] {
  if (step.type === 'stop') return [];
  return templatesOf(step)
    .flatMap(({ template }) => referencesIn(template))
    .flatMap(({ name, field, isOptional }) => (isOptional || field === 'evidence' ? [] : name));
}

function factsUsedBy(step: Step): FactName[] {
  if (step.type === 'if-output') return [`output ${step.output}`, `parameter ${step.output}`];
  if (step.type === 'if-outcome') return [`outcome ${step.step}`];

  const names = namesNeededBy(step).map((name): FactName => `output ${name}`);
  if (step.type === 'adopt') names.push(`kept ${step.from}`);
  if ('restore' in step && typeof step.restore === 'object') names.push(boundaryFact(step.restore));
  return names;
}

/** Sorted, so that equal facts give equal text. */
function keep(facts: Facts, isNeeded: (name: FactName) => boolean): Facts {
  const entries = Object.entries(facts) as [FactName, string | undefined][];
  return Object.fromEntries(entries.filter(([name, value]) => value !== undefined && isNeeded(name)).sort());
}
