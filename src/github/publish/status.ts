import type { CheckReport } from '../../report/markdown/checks.js';
import type { GitHub } from '../client.js';
import type { DueCheck } from './checks.js';

const STATES = {
  success: 'success',
  failure: 'failure',
  action_required: 'pending',
} as const satisfies Record<CheckReport['conclusion'], string>;

/**
 * Posts a check's verdict as a commit status too, once. A status outlives the closing and reopening of its pull
 * request, which a check may not, and a personal access token can post one.
 */
export async function postStatus({ octokit, repo }: GitHub, { commit, report }: DueCheck, url?: string): Promise<void> {
  const { name: context, conclusion, output } = report();
  // GitHub takes 140 characters here, and none of four bytes.
  const description = output.title.replace(/[\u{10000}-\u{10ffff}]/gu, '').slice(0, 140);
  const state = STATES[conclusion];

  const { data } = await octokit.rest.repos.listCommitStatusesForRef({ ...repo, ref: commit, per_page: 100 });
  if (data.some((each) => each.context === context && each.state === state && each.target_url === url)) return;
  await octokit.rest.repos.createCommitStatus({ ...repo, sha: commit, context, state, description, target_url: url });
}
