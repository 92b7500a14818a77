import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import type { StepContext } from '../../engine/effects.js';
import { MERGE_GATE } from '../../engine/merge.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import type { OwedGate, StepEnded, TaskFile } from '../../ledger/thread-events.js';
import { leadingScript, quoteWord } from '../../pattern/shell.js';
import type { Lookup } from '../files/lookup.js';
import type { Run } from '../run.js';

export type Judged = NonNullable<StepEnded['judged']>;

export interface ResolvedGate extends OwedGate {
  /** The script that its command begins with. */
  readonly script?: string;
  /** Of the command, that script's bytes and the variables. */
  readonly digest: string;
}

/** Looks a gate's script up, so that the shell runs that very file, by a command that means the same on any machine. */
export function resolveGate(written: string, visible: StepContext['variables'], lookup: Lookup): ResolvedGate {
  const leading = leadingScript(written.replace(/^"\$orchestration"\//, () => `${quoteWord(lookup.orchestration)}/`));
  const found = leading && lookup.find(leading.path);
  const place = found === undefined ? undefined : lookup.locate(found);
  const command = leading && place ? wordFor(place) + leading.rest : written;

  const script = found !== undefined && statSync(found).isFile() ? found : undefined;
  const text = `${command}\0${script === undefined ? '' : readFileSync(script, 'latin1')}`;
  const named = Object.entries(visible).filter(([name]) => new RegExp(`\\$\\{?${name}\\b`).test(text));
  const variables = named.map(
    ([name, value]) => [name, value.replace(lookup.orchestration, () => '$orchestration')] as const,
  );

  const digest = createHash('sha256').update(text).update(JSON.stringify(variables.sort())).digest('hex').slice(0, 32);
  return { command, script, digest, variables: variables.length > 0 ? Object.fromEntries(variables) : undefined };
}

function wordFor({ root, path }: Pick<TaskFile, 'root' | 'path'>): string {
  if (root === 'orchestration') return `"$orchestration"/${quoteWord(path)}`;
  return quoteWord(path.includes('/') ? path : `./${path}`);
}

/** Which gate has been green on which tree. A later red verdict takes an earlier green one back. */
export class GateResults {
  readonly #latest = new Map<string, StepView>();
  readonly #greenWhenClean = new Set<string>();
  readonly #view: RunView;

  constructor(run: Run) {
    this.#view = run.view;
    for (const step of run.view.steps) this.#take(step);
    run.onEntry((entry) => entry.type === 'step-ended' && this.#take(run.view.stepsByKey.get(entry.key)));
  }

  wasGreen(judged: Judged, { inJob }: { inJob?: string } = {}): boolean {
    const step = this.#latest.get(keyOf(judged));
    const isCleanEnough = !judged.clean || this.#greenWhenClean.has(keyOf(judged));
    return step?.status === 'succeeded' && isCleanEnough && (inJob === undefined || step.job === inJob);
  }

  /** For each done task, and for the run outside any task, the gates that were green on the last tree to be gated. */
  passedGates(): OwedGate[] {
    const gates = this.#view.steps.filter(
      ({ kind, step, proof, result }) => kind === 'gate' && step !== MERGE_GATE && !proof && result,
    );
    const lastTree = new Map(gates.map(({ task, result }) => [task, result?.judged?.tree]));
    const passed = gates.filter(({ task, result }) => {
      const isDone = task === undefined || this.#view.tasks.get(task)?.status === 'done';
      return (
        isDone &&
        result?.judged &&
        result.judged.tree === lastTree.get(task) &&
        this.wasGreen({ ...result.judged, clean: undefined })
      );
    });
    const distinct = new Map(
      passed.map(({ command = '', variables }) => [JSON.stringify([command, variables]), { command, variables }]),
    );
    return [...distinct.values()];
  }

  #take(step: StepView | undefined): void {
    const judged = step?.result?.judged;
    if (!judged || step.result?.reused) return;
    this.#latest.set(keyOf(judged), step);
    if (step.status !== 'succeeded') this.#greenWhenClean.delete(keyOf(judged));
    else if (judged.clean) this.#greenWhenClean.add(keyOf(judged));
  }
}

function keyOf({ gate, tree }: Judged): string {
  return `${gate} ${tree}`;
}
