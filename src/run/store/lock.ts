import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../pattern/refusal.js';
import { birthOf } from '../../process/table.js';

const TRIES = 5;

/**
 * Each contender leaves its name and then looks for others, so two can never both win and a dead one blocks nobody.
 * Gives the way to let go.
 */
export async function lockRun(directory: string, run: string): Promise<() => void> {
  const mine = join(directory, nameOf(process.pid));
  const release = (): void => rmSync(mine, { force: true });
  mkdirSync(directory, { recursive: true });

  for (let tried = 1; ; tried++) {
    writeFileSync(mine, '');
    const holder = lockHolder(directory, process.pid);
    if (holder === undefined) return release;

    release();
    if (tried === TRIES) {
      throw new Refusal(
        `Another process (pid ${holder}) is already running ${run}. Watch it with: gantry status ${run}`,
      );
    }
    await sleep(Math.random() * 80);
  }
}

/** The pid of the live process that has the run. */
export function lockHolder(directory: string, except?: number): number | undefined {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names.map((name) => parseInt(name)).find((pid, index) => pid !== except && names[index] === nameOf(pid));
}

function nameOf(pid: number): string {
  return `${pid}-${birthOf(pid)?.replace(/\W+/g, '-') ?? 'gone'}`;
}
