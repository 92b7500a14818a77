import type { Remote } from '../../git/remote.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import type { RunStorage } from '../../run/store/storage.js';
import type { GitHub } from '../client.js';
import { fetchRun, remoteRuns } from '../sync/remote-run.js';
import type { Commented } from './event.js';

/** The run that a comment is about: of those that worked for its issue or on its pull request, the last to start. */
export async function runOfThread(
  { github, storage, remote }: { github: GitHub; storage: RunStorage; remote: Remote },
  { thread, onPullRequest }: Commented,
): Promise<StoredRun | undefined> {
  const branch = onPullRequest ? await ownBranchOf(github, thread) : undefined;
  if (onPullRequest && !branch?.startsWith('gantry/')) return undefined;

  const globs = branch ? [branch.slice('gantry/'.length), `${revisionName(thread)}-*`] : [`issue-${thread}-*`];
  const runs: StoredRun[] = [];
  for (const id of await remoteRuns(remote, ...globs))
    runs.push(...[await fetchRun(storage, remote, id)].filter((run) => !!run));

  return runs
    .filter(({ view }) => (branch ? view.started.branch === branch : view.origin.issue === thread))
    .sort((a, b) => a.view.startedAt.localeCompare(b.view.startedAt))
    .at(-1);
}

/** The plan's name in each revision of this pull request. */
export function revisionName(pull: number): string {
  return `revise-${pull}`;
}

/** Anyone can give a fork's branch the name of one of ours. */
async function ownBranchOf({ octokit, repo }: GitHub, pull: number): Promise<string | undefined> {
  const { head, base } = (await octokit.rest.pulls.get({ ...repo, pull_number: pull })).data;
  return head.repo?.full_name === base.repo.full_name ? head.ref : undefined;
}
