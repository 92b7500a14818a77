import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Remote } from './remote.js';

/** Git LFS uploads from a `pre-push` hook, and no hook runs here, so this does what that hook would. */
export async function pushLargeFiles(remote: Remote, since: string, head: string): Promise<void> {
  const { repository, address } = remote;
  if (!repository.setting('filter.lfs.clean') || !existsSync(join(repository.commonDirectory, 'lfs', 'objects')))
    return;
  await remote.exchange(['lfs', 'pre-push', address, address], `${head} ${head} refs/heads/gantry ${since}\n`);
}
