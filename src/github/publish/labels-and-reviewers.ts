import { statusOf } from '../client.js';
import { messageOf } from './failures.js';
import type { Destination } from './pass.js';

export function addLabels(
  { github: { octokit, repo }, labels = [], onWarning }: Destination,
  pull: number,
): Promise<void> {
  if (labels.length === 0) return Promise.resolve();
  const request = octokit.rest.issues.addLabels({ ...repo, issue_number: pull, labels: [...labels] });
  return unlessRefused(request, (why) => onWarning(`GitHub refused the labels in \`pr-labels\`: ${why}`));
}

/** One at a time, since GitHub refuses a whole request for one name that it does not take. */
export async function requestReviews({ github, reviewers = [], onWarning }: Destination, pull: number): Promise<void> {
  for (const name of reviewers) {
    const [, team] = name.split('/');
    const who = team ? { team_reviewers: [team] } : { reviewers: [name] };
    const request = github.octokit.rest.pulls.requestReviewers({ ...github.repo, pull_number: pull, ...who });
    await unlessRefused(request, (why) =>
      onWarning(`GitHub would not ask ${name}, in \`reviewers\`, to review: ${why}`),
    );
  }
}

/** What GitHub will never take is not tried again. */
async function unlessRefused(request: Promise<unknown>, onRefusal: (why: string) => void): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (statusOf(error) !== 422 && statusOf(error) !== 404) throw error;
    onRefusal(messageOf(error));
  }
}
