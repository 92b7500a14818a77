import { join, parse } from 'node:path';
import { Refusal } from '../../pattern/refusal.js';
import { readTaskFile } from '../../pattern/task-file.js';
import type { OrderedTask } from '../../pattern/task-order.js';
import { readProse } from '../lifecycle/plan-source.js';

/** Each file with the files that its `needs` names, with or without their extension. */
export function readNeeds(directory: string, files: readonly string[]): (OrderedTask & { problem?: string })[] {
  const fileOf = new Map(files.map((file) => [parse(file).name, file]));
  return files.map((name) => {
    try {
      const { needs } = readTaskFile(readProse(join(directory, name)), name).keys;
      return {
        name,
        needs: needs
          ?.split('\n')
          .filter(Boolean)
          .map((need) => fileOf.get(need) ?? need),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { name, problem: error.message };
    }
  });
}
