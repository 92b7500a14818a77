import type { Remote } from '../../git/remote.js';
import { idOfPath } from '../../git/trees.js';
import type { Pause } from '../../ledger/events.js';

const WORKFLOWS = '.github/workflows';

/**
 * Without the `workflows` permission, a token may push a workflow file only as some branch already has it. So once
 * someone edits a workflow on the home branch, GitHub can refuse a run's branch until that has the edit too.
 */
export async function lacksWorkflowsOf(remote: Remote, head: string, homeTip: string): Promise<boolean> {
  const { repository } = remote;
  await remote.fetch(homeTip);
  if ((await idOfPath(repository, head, WORKFLOWS)) === (await idOfPath(repository, homeTip, WORKFLOWS))) return false;
  await remote.connect(head, homeTip);
  return !(await repository.isAncestor(homeTip, head));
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
