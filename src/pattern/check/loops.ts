import { BRAKE_TYPES } from '../brakes/brakes.js';
import { components } from '../graph.js';
import type { Program } from '../program.js';
import type { Link, Node } from './explore.js';

/**
 * One round of each loop that no gate, command or approval can leave, and no budget can end.
 * An inner loop's exit leads round the outer loop and back, so it shows as an exit only once that one is cut at its brake.
 */
export function unbrakedRounds(program: Program, nodes: readonly Node[]): Link[][] {
  const rounds: Link[][] = [];
  const pending = [nodes.filter(({ moment }) => moment.watch === undefined)];

  for (const remaining of pending) {
    for (const loop of loopsAmong(remaining)) {
      const canLeave = (node: Node): boolean => plainLinks(node).some(({ to }) => !to || !loop.has(to));
      const unbraked = [...loop].filter((node) => !BRAKE_TYPES.has(node.step?.type ?? '') || !canLeave(node));
      if (unbraked.length < loop.size) pending.push(unbraked);
      else if (!isWithinBudget(program, loop)) rounds.push(shortestRound(unbraked[0]!, loop));
    }
  }
  return rounds;
}

/** A budget ends only a loop that never leaves its step, since each start of the step counts afresh. */
function isWithinBudget({ patterns }: Program, loop: ReadonlySet<Node>): boolean {
  return [...loop].every(({ moment }) =>
    moment.frames.slice(0, -1).some(({ cursors }) => {
      const { pattern, index } = cursors.at(-1)!;
      const step = patterns[pattern]!.steps[index]!;
      return 'budget' in step && Object.values({ ...step.budget }).some((limit) => limit !== 'unbounded');
    }),
  );
}

function loopsAmong(nodes: readonly Node[]): Set<Node>[] {
  const members = new Set(nodes);
  const next = (node: Node): Node[] => plainLinks(node).flatMap(({ to }) => (to && members.has(to) ? to : []));
  const groups = new Set(components(nodes, next).values());
  return [...groups].filter((group) => group.length > 1).map((group) => new Set(group));
}

/** To follow a suspicion is not leaving a loop, and the same path without the suspicion is always there. */
function plainLinks({ links }: Node): Link[] {
  return links.filter(({ to, isNextTask }) => !isNextTask && to?.moment.watch === undefined);
}

function shortestRound(start: Node, loop: ReadonlySet<Node>): Link[] {
  const arrivals = new Map<Node, Link>();
  const queue = [start];
  for (const node of queue) {
    for (const link of plainLinks(node)) {
      if (!link.to || !loop.has(link.to) || arrivals.has(link.to)) continue;
      arrivals.set(link.to, link);
      queue.push(link.to);
    }
  }

  const round = [arrivals.get(start)!];
  while (round[0]!.from !== start) round.unshift(arrivals.get(round[0]!.from)!);
  return round;
}
