import type { Remote } from '../../git/remote.js';
import { stateRef } from '../../git/state-ref.js';

// What is asked on a pull request while a job works there waits in a ref, which that job looks for once it has let its
// run go. A concurrency group cannot do this: it keeps one waiting event, and drops the rest.

function folder(pull: number): string {
  return `refs/gantry/pull-${pull}/waiting/`;
}

/** The refs are flags. They point at a run's state only because the server has that commit. */
export function addWaiting(remote: Remote, pull: number, keys: readonly string[], run: string): Promise<void> {
  return remote.push(keys.map((key) => `+${stateRef(run)}:${folder(pull)}${key}`));
}

export async function listWaiting(remote: Remote, pull: number): Promise<string[]> {
  const refs = await remote.list(`${folder(pull)}*`);
  return [...refs.keys()].map((ref) => ref.slice(folder(pull).length));
}

/** A flag that stays does no harm, since each run records what it was given. */
export function removeWaiting(remote: Remote, pull: number, keys: readonly string[]): Promise<void> {
  return remote.push(keys.map((key) => `:${folder(pull)}${key}`)).catch(() => {});
}
