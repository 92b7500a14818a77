import { join } from 'node:path';
import { openAgentSandbox } from '../../agent/environment.js';
import { treeOfFolder } from '../../git/folder-tree.js';
import { findPullRequest, openPullRequest, type PullRequest } from '../../github/publish/pull-request.js';
import type { Job } from '../job/job.js';
import type { Results } from './results.js';

/** Begins the name of every run, branch and ref of a self-test. */
export const PREFIX = 'gantry-selftest';
/** Holds the demo's project, with none of the repository's files, so that none of its workflows runs. */
export const BASE = `gantry/${PREFIX}-base`;

const NAME = 'Gantry self-test';

/** All that needs no run. False when a run could not even be stored. */
export async function tryPlatform(job: Job, results: Results): Promise<boolean> {
  const { remote, runner, github, storage } = job;
  const { repository } = storage;
  await results.record('sandbox', () => openAgentSandbox('required', job.env));

  const tree = await treeOfFolder(repository, join(job.packageRoot, 'demo', 'project'));
  let sha = '';
  const hasBranch = await results.record('branch', async () => {
    sha = (await remote.tip(BASE)) ?? (await repository.commit(tree, [], NAME));
    await remote.fetch(sha);
    await remote.push([`${sha}:refs/heads/${BASE}`]);
  });
  // A run's state has the repository's commits as second parents, and their workflow files may be why GitHub refuses it.
  const hasRef = await results.record('stateRef', async () => {
    await remote.fetch(runner.sha);
    const state = await repository.commit(tree, [await repository.commit(tree, [], NAME), runner.sha], NAME);
    await remote.push([`${state}:refs/gantry/${PREFIX}-trial/${runner.workflowRun.id}`]);
  });
  if (!hasBranch) return false;

  const { octokit, repo } = github;
  await results.record('check', () =>
    octokit.rest.checks.create({ ...repo, head_sha: sha, name: NAME, status: 'completed', conclusion: 'success' }),
  );
  await results.record('status', () =>
    octokit.rest.repos.createCommitStatus({ ...repo, sha, context: NAME, state: 'success' }),
  );
  return hasRef;
}

/** Looks at the pull request of a run that has ended. */
export async function tryPullRequest({ github }: Job, branch: string, results: Results): Promise<void> {
  let pull: PullRequest | undefined;
  await results.record('pullRequest', async () => {
    // Where the run could open none, another try shows why.
    const again = { head: branch, base: BASE, title: NAME, body: '' };
    pull = (await findPullRequest(github, branch)) ?? (await openPullRequest(github, again));
  });
  if (!pull) return;

  const { number, draft } = pull;
  await results.record('ready', () => {
    if (draft) throw new Error('The pull request is still a draft.');
  });
  const body = "This was Gantry's self-test, with a scripted agent. There is nothing to merge.";
  await results.record('comment', () =>
    github.octokit.rest.issues.createComment({ ...github.repo, issue_number: number, body }),
  );
}

/** Removes what this self-test made, and what an interrupted one left. */
export async function cleanUp({ remote, github }: Job): Promise<void> {
  const refs = [...(await remote.list(`refs/heads/gantry/${PREFIX}-*`, `refs/gantry/${PREFIX}-*`)).keys()];
  for (const branch of refs.flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? [])) {
    // Deleting its branch closes a pull request too, so a token that may not do this loses nothing.
    await findPullRequest(github, branch)
      .then(
        (pull) =>
          pull && github.octokit.rest.pulls.update({ ...github.repo, pull_number: pull.number, state: 'closed' }),
      )
      .catch(() => {});
  }
  if (refs.length > 0) await remote.push(refs.map((ref) => `:${ref}`));
}
