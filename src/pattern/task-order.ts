import { components } from './graph.js';
import { suggest } from './spelling.js';

export interface OrderedTask {
  readonly name: string;
  /** The tasks that must be done first. Without this, every task before it in the list. */
  readonly needs?: readonly string[];
}

/** The tasks that are not done and wait for none that is not, in the list's order. */
export function readyTasks<T extends OrderedTask>(tasks: readonly T[], done: ReadonlySet<string>): T[] {
  const open = tasks.filter(({ name }) => !done.has(name));
  const names = new Set(open.map(({ name }) => name));
  return open.filter(({ needs }, index) => (needs ? !needs.some((name) => names.has(name)) : index === 0));
}

/** Why the tasks cannot all be done, a sentence for each reason. */
export function orderFaults(tasks: readonly OrderedTask[]): string[] {
  const names = tasks.map(({ name }) => name);
  const needsOf = new Map(tasks.map(({ name, needs }, index) => [name, needs ?? names.slice(0, index)]));
  const unknown = tasks.flatMap(({ name, needs = [] }) =>
    needs
      .filter((need) => !needsOf.has(need))
      .map((need) => `${name} needs "${need}", and there is no such task.${suggest(need, names)}`),
  );

  const next = (name: string): string[] => needsOf.get(name)!.filter((need) => needsOf.has(need));
  const groups = [...new Set(components(names, next).values())];
  const circles = groups
    .filter((group) => group.length > 1 || next(group[0]!).includes(group[0]!))
    .map((group) => {
      const links = tasks
        .filter(({ name }) => group.includes(name))
        .map(({ name, needs }) =>
          needs
            ? `${name} needs ${needs.filter((need) => group.includes(need)).join(' and ')}`
            : `${name} has no "needs", so it waits for every task before it`,
        );
      return `These tasks need each other in a circle, so none of them can start: ${links.join('; ')}.`;
    });
  return [...unknown, ...circles];
}
