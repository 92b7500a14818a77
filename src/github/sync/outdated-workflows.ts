import type { Remote } from '../../git/remote.js';
import { idOfPath } from '../../git/trees.js';
import type { Pause } from '../../ledger/run-events.js';
import type { RunView } from '../../ledger/run-view.js';

const WORKFLOWS = '.github/workflows';

export function homeRef({ started }: RunView): string {
  return `refs/heads/${started.home ?? started.branch}`;
}

/**
 * Without the `workflows` permission, a token may push a workflow file only as some branch already has it. So once
 * someone edits a workflow on the home branch, GitHub can refuse a run's branch until that has the edit too.
 */
export async function homeTipNeededBy(
  head: string,
  remote: Remote,
  view: RunView,
  listed: ReadonlyMap<string, string>,
): Promise<string | undefined> {
  const { repository } = remote;
  const tip = listed.get(homeRef(view));
  if (tip === undefined || tip === view.started.base) return undefined;

  await remote.fetch(tip);
  if ((await idOfPath(repository, head, WORKFLOWS)) === (await idOfPath(repository, tip, WORKFLOWS))) return undefined;
  await remote.connect(head, tip);
  return (await repository.isAncestor(tip, head)) ? undefined : tip;
}

export function outdatedPause(home: string | undefined): Pause {
  return {
    reason: 'delivery',
    note:
      `A workflow was edited on ${home}, and GitHub refuses the run's branch until that has the edit too. ` +
      `Resuming merges ${home} in, at the latest when the run finishes. If it still cannot, pass \`app-id\` and ` +
      '`app-private-key` of an App with the `workflows` permission, or restart the run.',
  };
}
