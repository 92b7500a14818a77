import type { Repository } from './repository.js';

/** All the files of a folder outside the checkout, as a tree. */
export async function treeOfFolder(repository: Repository, folder: string): Promise<string> {
  const place = { cwd: folder, env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: repository.scratch('folder-index') } };
  await repository.git(['add', '--all', '--force'], place);
  return repository.git(['write-tree'], place);
}
