import { type IfStep, routeForFailure } from '../arms.js';
import { edgesOf, outputsOf, stepsOf } from '../graph.js';
import type { ForStep, IfOutputStep, NamedStep, Outcome, Output, ParallelStep, Program, Step } from '../program.js';
import { endingsOf, WRITTEN } from './endings.js';
import {
  cursorOf,
  factOf,
  type Frame,
  Memory,
  type Moment,
  namesNeededBy,
  skip,
  stepAt,
  type Suspicion,
  withFacts,
  withFrame,
} from './moment.js';
import { nextRound, restored, suspecting, treeOf, withTree } from './suspicion.js';

/** One thing that can happen next. Without `to`, the run ends there. */
export interface Move {
  readonly to?: Moment;
  /** It is shown in a path. */
  readonly label?: string;
  readonly completes?: { readonly watch?: Suspicion };
  /** The output that the step needed and did not have. */
  readonly lacks?: string;
  /** The id of the `if` arm taken. */
  readonly arm?: string;
  /** It continues to a list's next task. Lists end, so this makes no loop. */
  readonly isNextTask?: boolean;
}

/** The engine's rules over what can be known without a run: any step may end in any way that it is allowed to. */
export class Moves {
  readonly memory: Memory;
  readonly #outputs: ReadonlyMap<string, Output>;

  constructor(private readonly program: Program) {
    this.memory = new Memory(program);
    this.#outputs = new Map(
      stepsOf(program)
        .flatMap(outputsOf)
        .map((output) => [output.name, output]),
    );
  }

  from(moment: Moment): Move[] {
    const step = stepAt(this.program, moment);
    const { cursors } = moment.frames.at(-1)!;

    if (!step && cursors.length > 1) return [{ to: withFrame(moment, { cursors: cursors.slice(0, -1) }) }];
    if (!step) return this.#leave(moment, 'succeeded');
    if (step.type === 'stop') return [];
    if (step.type === 'if-output' || step.type === 'if-outcome') return this.#branch(moment, step);

    const lacks = namesNeededBy(step).find((name) => this.#outputs.has(name) && !factOf(moment, `output ${name}`));
    if (lacks === undefined) return this.#start(restored(moment, step), step);

    const failed = this.#conclude(moment, 'failed').map((move) => ({ ...move, label: `${step.name} failed` }));
    const { scope, values } = this.#outputs.get(lacks)!;
    // The user may have supplied a run-scoped file, so the path continues as well.
    const supplied = { ...moment, shared: { ...moment.shared, [`output ${lacks}`]: WRITTEN } };
    return [
      ...(this.#routeFrom(moment) === undefined ? [{ lacks, label: step.name }] : []),
      ...(scope === 'run' && !values ? [] : failed),
      ...(scope === 'run' && !values ? [{ to: supplied }] : []),
    ];
  }

  #branch(moment: Moment, step: IfStep): Move[] {
    if (step.type === 'if-outcome') {
      const arm = factOf(moment, `outcome ${step.step}`) === step.outcome ? 'then' : 'else';
      return [{ to: this.#enterArm(moment, step[arm] ?? 'nothing'), arm }];
    }

    if (!this.#outputs.has(step.output)) return this.#branchOnParameter(moment, step);
    const value = factOf(moment, `output ${step.output}`);
    if (value)
      return [{ to: this.#enterArm(moment, step.then[value]!), arm: value, label: `${step.output} = ${value}` }];
    if (step.else === undefined) return this.#leave(moment, 'failed');

    // An output with one value is a flag, whose absence is an answer.
    const entered = this.#enterArm(moment, step.else);
    const isFlag = Object.keys(step.then).length === 1;
    const moments = isFlag ? [entered] : suspecting(entered, `absent-verdict ${step.output}`);
    return moments.map((to) => ({ to, arm: 'else', label: `${step.output} absent` }));
  }

  /** A parameter may have any value, but keeps the one that an earlier `if` of the invocation found. */
  #branchOnParameter(moment: Moment, { output: name, then, else: otherwise }: IfOutputStep): Move[] {
    const known = factOf(moment, `parameter ${name}`);
    const arms = Object.entries(then)
      .filter(([value]) => known === undefined || value === known)
      .map(([value, target]): Move => {
        const to = this.#enterArm(withFacts(moment, { [`parameter ${name}`]: value }), target);
        return { to, arm: value, label: `${name} = ${value}` };
      });
    if (known !== undefined && arms.length > 0) return arms;

    const label = `${name} is something else`;
    const other =
      otherwise === undefined
        ? this.#leave(moment, 'failed')
        : [{ to: this.#enterArm(moment, otherwise), arm: 'else', label }];
    return [...arms, ...other];
  }

  #enterArm(moment: Moment, pattern: string): Moment {
    const passed = skip(moment, 1);
    const { cursors } = passed.frames.at(-1)!;
    const open = stepAt(this.program, passed) ? cursors : cursors.slice(0, -1);
    return withFrame(moment, { cursors: [...open, { pattern, index: 0 }] });
  }

  #start(moment: Moment, step: NamedStep): Move[] {
    switch (step.type) {
      case 'call':
        return [{ to: step.recursive ? nextRound(moment, step.pattern) : invoke(moment, step.pattern) }];
      case 'for':
        return [{ to: openTask(moment, step) }];
      case 'parallel':
        return [{ to: openBranch(moment, step, { origin: { watch: moment.watch }, branch: { index: 0 } }) }];
      case 'adopt': {
        const adopted = withTree(moment, factOf(moment, `kept ${step.from}`));
        return [
          ...this.#conclude(adopted, 'succeeded', step.name),
          ...this.#conclude(moment, 'failed', `${step.name} failed`),
        ];
      }
      case 'agent':
      case 'gate':
      case 'command':
      case 'approval':
      case 'service':
        return endingsOf(step, moment, this.memory).flatMap(({ moment: ended, outcome, label }) => {
          const handler = outcome === 'succeeded' && step.type === 'agent' ? step.onPlanChange : undefined;
          const reviewed =
            handler === undefined ? [] : [{ to: invoke(ended, handler), label: `${label} (edits the plan)` }];
          return [...this.#conclude(ended, outcome, label), ...reviewed];
        });
    }
  }

  #conclude(moment: Moment, outcome: Outcome, label?: string): Move[] {
    const { name } = stepAt(this.program, moment) as NamedStep;
    const ended = withFacts(moment, { [`outcome ${name}`]: outcome, [`after ${name}`]: treeOf(moment) });
    const distance = outcome === 'failed' ? this.#routeFrom(moment) : 0;
    const moves = distance === undefined ? this.#leave(ended, 'failed') : [{ to: skip(ended, distance + 1) }];
    return moves.map((move) => ({ ...move, label }));
  }

  #routeFrom(moment: Moment): number | undefined {
    const { pattern, index } = cursorOf(moment);
    const [step, ...following] = this.program.patterns[pattern]!.steps.slice(index) as [Step, ...Step[]];
    return routeForFailure(step, following);
  }

  /** Ends the innermost invocation, and continues in the step that started it. */
  #leave(moment: Moment, outcome: Outcome): Move[] {
    const left = moment.frames.at(-1)!;
    const caller = { ...moment, frames: moment.frames.slice(0, -1) };
    if (caller.frames.length === 0) {
      return [outcome === 'succeeded' && !moment.isLost ? { completes: { watch: moment.watch } } : {}];
    }

    const step = stepAt(this.program, caller) as NamedStep;
    const returnsOutputs = step.type === 'call' || edgesOf(step)[0]?.kind === 'branch';
    const outputs = Object.entries(left.facts).filter(([name]) => returnsOutputs && name.startsWith('output '));
    const returned = withFacts(caller, Object.fromEntries(outputs));
    if (step.type !== 'for' && step.type !== 'parallel') return this.#conclude(returned, outcome);
    if (outcome === 'failed' && step.fail === 'stop') return this.#conclude(returned, outcome);

    if (outcome === 'succeeded') return this.#afterBranch(returned, step, left);

    // A failed candidate is only dropped, but any other failed task costs the run its green.
    const isCandidate = step.type === 'parallel' && step.join === 'keep';
    return this.#afterBranch({ ...returned, watch: undefined, isLost: returned.isLost || !isCandidate }, step, left);
  }

  #afterBranch(moment: Moment, step: ForStep | ParallelStep, { origin, branch }: Frame): Move[] {
    if (step.type === 'for') {
      return [...this.#conclude(moment, 'succeeded'), { to: openTask(moment, step), isNextTask: true }];
    }

    const index = branch!.index + 1;
    const candidates = new Set(index === 1 ? [moment.watch] : [moment.watch, branch!.carried]);
    return [...candidates].flatMap((carried) => {
      const atBase = { ...moment, watch: origin!.watch };
      if (index < edgesOf(step).length)
        return [{ to: openBranch(atBase, step, { origin, branch: { index, carried } }) }];

      const joined = { ...moment, watch: carried };
      if (step.join === 'merge') return this.#conclude(joined, 'succeeded');
      const kept = withFacts(joined, { [`kept ${step.name}`]: treeOf(joined) });
      return this.#conclude(withTree(kept, treeOf(atBase)), 'succeeded');
    });
  }
}

export function invoke(moment: Moment, pattern: string, extra?: Partial<Frame>): Moment {
  return { ...moment, frames: [...moment.frames, { cursors: [{ pattern, index: 0 }], facts: {}, ...extra }] };
}

function openTask(moment: Moment, step: ForStep): Moment {
  return invoke(moment, step.body, { origin: { watch: treeOf(moment) } });
}

function openBranch(moment: Moment, step: ParallelStep, frame: Pick<Frame, 'origin' | 'branch'>): Moment {
  return invoke(moment, edgesOf(step)[frame.branch!.index]!.target, frame);
}
