import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { HAS_PROC, liveProcesses, startedWithVariable } from './table.js';

const STOP_GRACE_MS = 1300;
const KILL_GRACE_MS = 400;
const POLL_MS = 10;

/** A child and everything that it started. */
export interface ProcessTree {
  /** The child's pid, which is also its process group. */
  readonly group?: number;
  /** A variable in the child's environment. Whatever leaves the group with `setsid` still inherits it. */
  readonly marker: string;
  /** The child began so recently that pids cannot have gone full circle since. */
  readonly young?: boolean;
  /** The child is bubblewrap, whose death would deny the processes inside their chance to tidy up. */
  readonly sandboxed?: boolean;
}

export const MARKER = /^GANTRY_CHILD_[0-9A-F]{16}$/;

/** The name is what is unique, so that the children of a Gantry inside a gate carry both markers. */
export function newMarker(): string {
  return `GANTRY_CHILD_${randomBytes(8).toString('hex').toUpperCase()}`;
}

/** A request to end, a moment to tidy up, then SIGKILL. */
export async function endProcessTree(tree: ProcessTree, stopSignal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  let targets = targetsOf(tree);
  for (const target of targets) {
    if (!(tree.sandboxed && target === tree.group)) send(target, stopSignal);
  }

  const killAt = performance.now() + STOP_GRACE_MS;
  while (targets.length > 0 && performance.now() < killAt) {
    await sleep(POLL_MS);
    targets = targetsOf(tree);
  }

  const giveUpAt = performance.now() + KILL_GRACE_MS;
  while (targets.length > 0 && performance.now() < giveUpAt) {
    for (const target of targets) send(target, 'SIGKILL');
    await sleep(POLL_MS);
    targets = targetsOf(tree);
  }
}

/** What to signal: each live member where they can be listed, and otherwise the group. */
function targetsOf({ group, marker, young }: ProcessTree): number[] {
  if (!HAS_PROC) return group !== undefined && send(-group, 0) ? [-group] : [];

  const members = liveProcesses(young ? group : undefined)
    .filter((live) => live.group === group || startedWithVariable(live.pid, marker))
    .map((live) => live.pid);
  // A member that forks and exits while the list is read is missed, but a signal to the group is atomic.
  if (members.length === 0 && group !== undefined) send(-group, 'SIGKILL');
  return members;
}

export function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}
