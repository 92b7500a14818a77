import { posix } from 'node:path';
import type { Produced, StepEnded, TaskFile, ThreadReport } from '../../ledger/thread-events.js';
import { stepsOf } from '../../pattern/graph.js';
import type { Program } from '../../pattern/program.js';
import { referencesIn } from '../../pattern/reference.js';
import { templatesOf } from '../../pattern/templates.js';
import type { Effect, NextTask, OutputTarget, StepRequest } from '../effects.js';
import type { Script } from './script.js';
import { ABSENT } from './words.js';

/** No tree exists in a simulation, so every boundary is this one. */
export const COMMIT = 'simulated';

/** Stands in for agents, gates, git and people: answers each effect from a scenario's script. */
export class ScriptedDriver {
  readonly #asked = new Map<string, number>();
  readonly #taskKeys: Record<string, string>;

  constructor(
    program: Program,
    private readonly script: Script,
  ) {
    const references = stepsOf(program)
      .flatMap(templatesOf)
      .flatMap(({ template }) => referencesIn(template));
    this.#taskKeys = Object.fromEntries(
      references.flatMap(({ name, field }) => (name === 'task' && field ? [[field, field]] : [])),
    );
  }

  /** `step` is the step that the effect's thread is in. */
  answer(effect: Exclude<Effect, { type: 'stop' | 'complete' }>, step: string): ThreadReport {
    switch (effect.type) {
      case 'next-task':
        return this.#nextTask(effect, step);
      case 'end-task':
        return { type: 'task-ended', id: effect.id, status: effect.status, commit: COMMIT };
      case 'open-branches':
        return { type: 'branches-opened', files: this.#files(step), limit: effect.limit };
      case 'collect-branches':
        return { type: 'branches-collected' };
      case 'derive-merge':
        return { type: 'merge-derived', from: 'home', commit: COMMIT, files: [], gates: [] };
      case 'restore':
        return { type: 'restored', commit: COMMIT, adopted: effect.adopted };
      case 'reword':
        return { type: 'reworded', commit: COMMIT };
      case 'undo-plan-change':
        return { type: 'plan-change-undone', step: effect.step };
      default:
        return this.#endStep(effect);
    }
  }

  #endStep(request: StepRequest): StepEnded {
    const word = this.#take('outcomes', request.step) ?? 'succeeded';
    const hasFailed = word === 'failed' || word === 'red' || word === 'tampers';
    const targets = 'outputs' in request ? request.outputs : [];

    const outputs: Record<string, Produced> = {};
    for (const target of targets) {
      const isDead = hasFailed && request.type === 'agent';
      const answer = this.#take('outputs', target.name) ?? (isDead ? undefined : usualAnswer(target));
      if (answer === undefined || (answer === ABSENT && !target.values?.includes(ABSENT))) continue;
      outputs[target.name] = { path: target.path, ...(target.values ? { value: answer } : { text: answer }) };
    }

    const missing = targets.find(({ name, required }) => required && !Object.hasOwn(outputs, name));
    const reason = hasFailed ? `The scenario says "${word}".` : missing && `It did not write ${missing.name}.`;
    return {
      type: 'step-ended',
      outcome: reason === undefined ? 'succeeded' : 'failed',
      reason,
      outputs,
      violation: word === 'tampers',
      planChange: word === 'edits-plan' ? { diff: '', files: [] } : undefined,
    };
  }

  #nextTask({ pick, parent, parallel }: NextTask, step: string): ThreadReport {
    const started = (name: string, file?: TaskFile): ThreadReport => {
      const id = posix.join(parent ?? '', name);
      return { type: 'task-started', id, parent, directory: `tasks/${id}`, file, parallel };
    };
    if ('branch' in pick) return started(pick.branch);

    const path = 'file' in pick ? pick.file : this.#files(step).find((file) => !pick.done.includes(file));
    if (path === undefined) return { type: 'list-exhausted' };
    return started(posix.parse(path).name, { root: 'orchestration', path, prompt: 'prompt', keys: this.#taskKeys });
  }

  #files(step: string): string[] {
    const tasks = Object.hasOwn(this.script.tasks, step) ? this.script.tasks[step]! : 1;
    const names = typeof tasks === 'number' ? Array.from({ length: tasks }, (_, index) => `${index + 1}`) : tasks;
    return names.map((name) => `${name}.md`);
  }

  #take(table: 'outcomes' | 'outputs', name: string): string | undefined {
    if (!Object.hasOwn(this.script[table], name)) return undefined;
    const answers = this.script[table][name]!;
    const turn = this.#asked.get(`${table} ${name}`) ?? 0;
    this.#asked.set(`${table} ${name}`, turn + 1);
    return answers[turn] ?? answers.at(-1);
  }
}

/** The first value, and something in every file. An optional output with one value is a flag, which is usually down. */
function usualAnswer({ name, values, required }: OutputTarget): string | undefined {
  if (!values) return name;
  return values.length === 1 && !required ? undefined : values[0];
}
