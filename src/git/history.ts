import { lines } from './command.js';
import type { Repository } from './repository.js';

export async function mergeBase(repository: Repository, a: string, b: string): Promise<string | undefined> {
  return (await repository.attempt(['merge-base', a, b])).stdout || undefined;
}

/** Those of the commits that none of the others leads to. */
export async function independentCommits(repository: Repository, commits: readonly string[]): Promise<string[]> {
  return commits.length > 1 ? lines(await repository.git(['merge-base', '--independent', ...commits])) : [...commits];
}

/** What `tip` has and none of `others` has, oldest first. One of `others` may be missing from a shallow clone. */
export async function commitsOnlyIn(repository: Repository, tip: string, others: readonly string[]): Promise<string[]> {
  return lines(
    await repository.git(['rev-list', '--topo-order', '--reverse', '--ignore-missing', tip, '--not', ...others]),
  );
}

/** The address of whoever committed each first-parent commit that `to` has and `from` has not. */
export async function committersSince(repository: Repository, from: string, to: string): Promise<string[]> {
  return lines(await repository.git(['log', '--first-parent', '--format=%ce', `${from}..${to}`, '--']));
}

export async function messageOfCommit(repository: Repository, commit: string): Promise<string> {
  return `${(await repository.git(['log', '--max-count=1', '--format=%B', commit, '--'])).trimEnd()}\n`;
}

export async function createBundle(
  repository: Repository,
  file: string,
  { refs, since }: { refs: readonly string[]; since: string },
): Promise<void> {
  await repository.git(['bundle', 'create', '--quiet', file, ...refs, `^${since}`]);
}
