import type { Draft } from '../draft.js';
import { components, type Edge, edgesOf, postOrder, targetsOf } from '../graph.js';
import type { Pattern, Step } from '../program.js';
import { listed } from '../spelling.js';

const NEVER_ON_A_CYCLE: Partial<Record<Edge['kind'], string>> = {
  iteration: 'the body of a list',
  branch: 'a parallel branch',
  handler: 'an on_plan_change handler',
};

/** Checks every cycle, and gives the steps that lie on one. */
export function checkRecursion(draft: Draft): Set<Step> {
  const next = (name: string): string[] => targetsOf(draft.patterns.get(name));
  const component = components(draft.patterns.keys(), next);
  const recursive = new Set<Step>();

  for (const pattern of draft.patterns.values()) {
    for (const step of pattern.steps) {
      for (const edge of edgesOf(step)) {
        if (component.get(edge.target) !== component.get(pattern.name)) continue;
        recursive.add(step);
        checkTailPosition(draft, pattern, step, edge);
        if (step.type === 'call' && step.budget)
          draft.report(
            step,
            ['budget'],
            'This call begins each round anew. Put the budget on the call that enters the loop.',
          );
      }
    }
  }

  if (draft.isWhole) checkProgress(draft, postOrder(draft.patterns.keys(), next), recursive);
  return recursive;
}

function checkTailPosition(draft: Draft, pattern: Pattern, step: Step, { kind, target, keys }: Edge): void {
  const cycle = `"${target}" leads back to "${pattern.name}"`;
  const role = NEVER_ON_A_CYCLE[kind];

  if (role) {
    draft.report(step, keys, `${cycle}, and ${role} may not recurse. Loop with a call in tail position instead.`);
  } else if (step !== pattern.steps.at(-1)) {
    const fix = 'Make it the last step, or move the steps after it into another arm.';
    draft.report(step, keys, `${cycle}, so this step must be in tail position. ${fix}`);
  }
}

/** A round in which nothing runs changes nothing, so it would go round for ever. */
function checkProgress(draft: Draft, calleesFirst: readonly string[], recursive: ReadonlySet<Step>): void {
  const busy = new Set<string>();
  const runsSomething = (step: Step): boolean => {
    if (['agent', 'gate', 'command', 'approval', 'stop'].includes(step.type)) return true;
    if (recursive.has(step) || (step.type === 'if-outcome' && step.else === undefined)) return false;
    const edges = edgesOf(step);
    return edges.length > 0 && edges.every(({ target }) => busy.has(target));
  };
  for (const name of calleesFirst) {
    if (draft.patterns.get(name)?.steps.some(runsSomething) ?? true) busy.add(name);
  }

  const idleTargets = (name: string): string[] => targetsOf(draft.patterns.get(name)).filter((to) => !busy.has(to));
  const idle = calleesFirst.filter((name) => !busy.has(name));
  for (const group of new Set(components(idle, idleTargets).values())) {
    const first = group[0]!;
    if (group.length === 1 && !idleTargets(first).includes(first)) continue;

    const fix = 'Put an agent, gate, command or approval step on it.';
    const message = `The cycle through ${listed(group.slice(0, 5))} can go round with no producing step. ${fix}`;
    draft.report(draft.patterns.get(first)!.steps.at(-1)!, [], message);
  }
}
