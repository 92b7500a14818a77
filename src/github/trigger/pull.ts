import type { GitHub } from '../client.js';

/** A pull request as it stands now. Its title and body are as their author typed them. */
export interface Pull {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly author: string;
  readonly isOpen: boolean;
  /** Anyone can give a fork's branch the name of one of ours. */
  readonly isFork: boolean;
  readonly branch: string;
  readonly base: string;
}

export async function readPull({ octokit, repo }: GitHub, number: number): Promise<Pull> {
  const { title, body, user, state, head, base } = (await octokit.rest.pulls.get({ ...repo, pull_number: number }))
    .data;
  return {
    number,
    title,
    body: body ?? '',
    author: user?.login ?? '',
    isOpen: state === 'open',
    isFork: head.repo?.full_name !== base.repo.full_name,
    branch: head.ref,
    base: base.ref,
  };
}

/** Where GitHub will not say, its refusal of the push still protects the branch. */
export function isProtected({ octokit, repo }: GitHub, branch: string): Promise<boolean> {
  return octokit.rest.repos.getBranch({ ...repo, branch }).then(
    ({ data }) => data.protected,
    () => false,
  );
}
