import { LEDGER_FORMAT } from '../../ledger/format.js';
import type { Started } from '../../ledger/run-events.js';
import { DEFAULT_SETTINGS } from '../../options/settings.js';
import type { Program } from '../../pattern/program.js';
import { ABOUT_PROMPT } from '../../pattern/stage.js';
import { naturalOrder } from '../../pattern/task-file.js';
import { isStep } from '../effects.js';
import { advance, begin, pendingEffects } from '../engine.js';
import { currentStep } from '../scope.js';
import type { Context, State } from '../state.js';
import { withNamedStops } from './scenario-names.js';
import type { Script } from './script.js';
import { COMMIT, ScriptedDriver } from './scripted-driver.js';

export interface Simulation {
  /** The steps that did work, in order. */
  readonly steps: readonly string[];
  readonly sessions: number;
  /** One of `ENDINGS`, a stop's name, or `endless`. */
  readonly ending: string;
  /** What the engine said of a stop that it forced. */
  readonly cause?: string;
  /** The `armKey` of each arm taken. */
  readonly arms: ReadonlySet<string>;
}

const MOST_EFFECTS = 10_000;

export function armKey(pattern: string, index: number, arm: string): string {
  return `${pattern} ${index} ${arm}`;
}

/** Runs a program in the real engine against a script. Parallel branches run one after another, in their listed order. */
export function simulate(program: Program, script: Script): Simulation {
  const steps: string[] = [];
  const arms = new Set<string>();
  const main = withNamedStops(program);
  const onArm: Context['onArm'] = (...arm) => arms.add(armKey(...arm));
  // Every simulated merge is clean, so no merge pattern is ever run.
  const context: Context = { main, merge: main, orchestration: '/orchestration', onArm };
  const driver = new ScriptedDriver(program, script);

  let sessions = 0;
  let state = begin(context, startOf(program, script));
  const ended = (ending: string, cause?: string): Simulation => ({ steps, sessions, ending, cause, arms });

  for (let count = 0; count < MOST_EFFECTS; count++) {
    const effect = pendingEffects(state).sort((a, b) => naturalOrder(a.thread, b.thread))[0]!;
    if (effect.type === 'complete') return ended(effect.green ? 'complete' : 'complete-with-failures');
    if (effect.type === 'stop') {
      const { kind, step, note } = effect.stop;
      return kind === 'authored' ? ended(step) : ended(kind, `${step}: ${note}`);
    }

    if (isStep(effect)) steps.push(effect.step);
    if (effect.type === 'agent' && effect.prompt !== ABOUT_PROMPT) sessions++;
    const report = driver.answer(effect, openStep(context, state, effect.thread));
    state = advance(context, state, { ...report, thread: effect.thread, key: effect.key });
  }
  return ended('endless', 'It was still going round. End its loop with a scripted outcome or output.');
}

function openStep(context: Context, state: State, thread: string): string {
  const invocation = state.threads[thread]!.stack.findLast((frame) => frame.kind === 'invocation');
  return (invocation && currentStep(context, invocation)?.name) ?? '';
}

function startOf({ name, header, patterns }: Program, { parameters, supplied = [] }: Script): Started {
  const placeholders = patterns[header.entry]!.parameters.map(
    (one) => [one.name, one.default ?? one.example ?? one.name] as const,
  );
  return {
    type: 'started',
    format: LEDGER_FORMAT,
    run: 'simulation',
    plan: 'simulation',
    pattern: name,
    parameters: { ...Object.fromEntries(placeholders), ...parameters },
    branch: 'simulation',
    base: COMMIT,
    supplied,
    settings: DEFAULT_SETTINGS,
    origin: {},
  };
}
