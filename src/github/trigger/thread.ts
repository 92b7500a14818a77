import type { Remote } from '../../git/remote.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import type { RunStorage } from '../../run/store/storage.js';
import { fetchRun, remoteRuns } from '../sync/remote-run.js';
import type { Pull } from './pull.js';

interface Server {
  readonly storage: RunStorage;
  readonly remote: Remote;
}

/** The runs that have worked for an issue, oldest first. */
export async function runsOfIssue(server: Server, issue: number): Promise<StoredRun[]> {
  return (await fetchRuns(server, [`issue-${issue}-*`])).filter(({ view }) => view.origin.issue === issue);
}

/** The runs that have worked on a pull request's branch, oldest first: the one that opened it, and each revision. */
export async function runsOfPull(server: Server, { number, branch, isFork }: Pull): Promise<StoredRun[]> {
  if (isFork) return [];
  const own = branch.startsWith('gantry/') ? [branch.slice('gantry/'.length)] : [];
  const runs = await fetchRuns(server, [...own, `${revisionName(number)}-*`]);
  return runs.filter(({ view }) => view.started.branch === branch);
}

/** The plan's name in each revision of this pull request. */
export function revisionName(pull: number): string {
  return `revise-${pull}`;
}

async function fetchRuns({ storage, remote }: Server, globs: readonly string[]): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const id of await remoteRuns(remote, ...globs)) {
    const run = await fetchRun(storage, remote, id);
    if (run) runs.push(run);
  }
  return runs.sort((a, b) => a.view.startedAt.localeCompare(b.view.startedAt));
}
