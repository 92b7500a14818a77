import type { Repository } from '../../git/repository.js';
import { filesIn, readBlob } from '../../git/trees.js';
import { byteLength } from '../../report/markdown/fit.js';
import { visibleText } from '../trigger/visible-text.js';

/** In the order in which GitHub looks. */
const FOLDERS = ['.github/', '', 'docs/'];
const TEMPLATE = /(^|\/)pull_request_template(\.md|\.txt)?$/i;
/** A longer one would leave no room for the description. */
const LARGEST_BYTES = 8000;

/** The repository's pull request template as a reader sees it, without the comments that instruct its author. */
export async function readTemplate(repository: Repository, commit: string): Promise<string | undefined> {
  for (const folder of FOLDERS) {
    const path = (await filesIn(repository, commit, folder)).find((each) => TEMPLATE.test(each));
    if (path === undefined) continue;
    const template = visibleText(await readBlob(repository, commit, path));
    return byteLength(template) <= LARGEST_BYTES ? template : undefined;
  }
  return undefined;
}
