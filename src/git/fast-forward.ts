import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { records } from './command.js';
import { checkoutDirectories, checkoutOf } from './refs.js';
import type { Repository } from './repository.js';

/** Moves a branch of the user's forward, with its checkout. Gives the reason if that is not safe. */
export async function fastForward(repository: Repository, branch: string, commit: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const tip = await repository.resolve(ref);
  if (tip === undefined) return 'it no longer exists';
  if (await repository.isAncestor(commit, tip)) return undefined;
  if (!(await repository.isAncestor(tip, commit))) return 'it has moved again';
  if (isBeingRebased(repository, ref)) return 'it is being rebased';

  const checkout = await checkoutOf(repository, branch);
  const obstacle = checkout && (await updateCheckout(repository, checkout, tip, commit));
  if (obstacle) return `your checkout is in the way (${obstacle})`;

  const moved = await repository.inCheckout(['update-ref', '-m', 'gantry: fast-forward', ref, commit, tip]);
  return moved.ok ? undefined : moved.stderr;
}

async function updateCheckout(
  repository: Repository,
  checkout: string,
  from: string,
  to: string,
): Promise<string | undefined> {
  // Git takes an ignored file for expendable, but it may be someone's only `.env`.
  const added = records(await repository.git(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=A', from, to]));
  const inTheWay = added.filter((path) => existsSync(join(checkout, path)));
  const ignored =
    inTheWay.length > 0 && (await repository.inCheckout(['check-ignore', '--', ...inTheWay], checkout)).stdout;
  if (ignored) return `it has its own ${ignored.split('\n')[0]}`;

  const index = await repository.inCheckout(['rev-parse', '--path-format=absolute', '--git-path', 'index'], checkout);
  const options = { cwd: checkout, env: { GIT_WORK_TREE: checkout, GIT_INDEX_FILE: index.stdout } };
  await repository.attempt(['update-index', '-q', '--refresh'], options);
  // This is the merge that `git checkout` makes: it keeps uncommitted changes, or refuses and touches nothing.
  const { ok, stderr } = await repository.attempt(['read-tree', '-m', '-u', from, to], options);
  return ok ? undefined : stderr.split('\n')[0]!.replace(/^(error|fatal): /, '') || 'git refused';
}

/** During a rebase the branch is checked out nowhere, and the rebase will set it when it ends. */
function isBeingRebased(repository: Repository, ref: string): boolean {
  return checkoutDirectories(repository)
    .flatMap((directory) => ['rebase-merge', 'rebase-apply'].map((name) => join(directory, name, 'head-name')))
    .some((file) => existsSync(file) && readFileSync(file, 'utf8').trim() === ref);
}
