import type { Output, Parameter, Pattern, Program, Step } from './program.js';
import type { KeyPath } from './toml/lines.js';

/** One way in which a step runs a pattern. */
export interface Edge {
  /** An `arm` runs inside the current invocation. Every other kind starts a new one. */
  readonly kind: 'arm' | 'call' | 'iteration' | 'branch' | 'handler';
  readonly target: string;
  /** Where the step names the target. */
  readonly keys: KeyPath;
}

export function edgesOf(step: Step): Edge[] {
  const edge = (kind: Edge['kind'], target: string | undefined, ...keys: KeyPath): Edge[] =>
    target === undefined ? [] : [{ kind, target, keys }];

  switch (step.type) {
    case 'if-output':
      return [
        ...Object.entries(step.then).flatMap(([value, target]) => edge('arm', target, 'then', value)),
        ...edge('arm', step.else, 'else'),
      ];
    case 'if-outcome':
      return [...edge('arm', step.then, 'then'), ...edge('arm', step.else, 'else')];
    case 'call':
      return edge('call', step.pattern, 'pattern');
    case 'for':
      return edge('iteration', step.body, 'body');
    case 'parallel':
      return 'body' in step.over
        ? edge('iteration', step.over.body, 'body')
        : step.over.branches.flatMap((target, index) => edge('branch', target, 'branches', index));
    case 'agent':
      return edge('handler', step.onPlanChange, 'on_plan_change');
    case 'gate':
    case 'command':
    case 'approval':
    case 'service':
    case 'adopt':
    case 'stop':
      return [];
  }
}

export function stepsOf(program: Program): Step[] {
  return Object.values(program.patterns).flatMap(({ steps }) => steps);
}

export function needsAgent(program: Program): boolean {
  return stepsOf(program).some(({ type }) => type === 'agent');
}

export function outputsOf(step: Step): readonly Output[] {
  return 'outputs' in step ? step.outputs : [];
}

export function targetsOf(pattern: Pattern | undefined): string[] {
  return (pattern?.steps ?? []).flatMap(edgesOf).map(({ target }) => target);
}

/** All that the roots lead to, each after all that it leads to (cycles aside). No recursion: a chain can be 10,000 long. */
export function postOrder<T>(roots: Iterable<T>, next: (node: T) => Iterable<T>, seen = new Set<T>()): T[] {
  const order: T[] = [];
  const stack: { node?: T; rest: Iterator<T> }[] = [{ rest: roots[Symbol.iterator]() }];

  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const child = top.rest.next();
    if (child.done) {
      stack.pop();
      if (top.node !== undefined) order.push(top.node);
    } else if (!seen.has(child.value)) {
      seen.add(child.value);
      stack.push({ node: child.value, rest: next(child.value)[Symbol.iterator]() });
    }
  }
  return order;
}

/** Gives each node its strongly connected component (Kosaraju). An edge is on a cycle when both ends share one. */
export function components<T>(nodes: Iterable<T>, next: (node: T) => Iterable<T>): Map<T, readonly T[]> {
  const order = postOrder(nodes, next);
  const sources = new Map(order.map((node) => [node, [] as T[]]));
  for (const node of order) for (const target of next(node)) sources.get(target)!.push(node);

  const seen = new Set<T>();
  const groups = order.toReversed().map((root) => postOrder([root], (node) => sources.get(node)!, seen));
  return new Map(groups.flatMap((group) => group.map((node) => [node, group] as const)));
}

/** The patterns that a run can get to, from the entry and the stop hook. */
export function reachablePatterns({ header, patterns }: Program): Pattern[] {
  const roots = [header.onStop ?? [], header.entry].flat();
  return postOrder(roots, (name) => targetsOf(patterns[name]).toReversed())
    .map((name) => patterns[name]!)
    .reverse();
}

export function entryParameters({ patterns, header }: Program): readonly Parameter[] {
  return patterns[header.entry]!.parameters;
}

export function planSourceOf(program: Program): Parameter | undefined {
  return entryParameters(program).find(({ declaredPlanSource }) => declaredPlanSource);
}
