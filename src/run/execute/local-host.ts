import { randomUUID } from 'node:crypto';
import { commitMessage } from '../../git/commit-message.js';
import { fastForward } from '../../git/fast-forward.js';
import { squashOnto } from '../../git/squash.js';
import { runTitle, taskTitle } from '../../ledger/queries.js';
import { whyNothingChanged } from '../../ledger/replies.js';
import type { RunView } from '../../ledger/run-view.js';
import { clampLine } from '../../prompt/bound.js';
import { tickInCheckout } from '../plan/own-list.js';
import type { Run } from '../run.js';
import type { RunStorage } from '../store/storage.js';
import type { Host } from './host.js';

type Basics = Pick<Host, 'env' | 'settings' | 'config' | 'signal' | 'onOutput' | 'onNotice'>;

const WHY_CHARS = 500;

/** The host of a run in a person's own repository. */
export function localHost({ repository }: RunStorage, run: Run, basics: Basics): Host {
  const { home, branch } = run.view.started;
  const { env, settings } = basics;

  return {
    ...basics,
    withheld: [env.GITHUB_TOKEN, env.GH_TOKEN].flatMap((token) => token || []),
    job: `local-${randomUUID().slice(0, 8)}`,
    homeTip: async () => (home === undefined ? undefined : repository.resolve(`refs/heads/${home}`)),

    async land(commit) {
      const squashes = settings.finish === 'squash';
      const byHand = `The work is on ${branch}. To take it: git merge ${squashes ? '--squash ' : ''}${branch}`;
      if (commit === run.view.started.base)
        return `Nothing had to be changed. ${clampLine(whyNothingChanged(run.view) ?? '', WHY_CHARS)}`.trim();
      if (home === undefined || settings.finish === 'branch') return byHand;

      const obstacle = squashes
        ? await squashOnto(repository, home, commit, squashMessage(run.view))
        : await fastForward(repository, home, commit);
      if (obstacle === undefined) await tickInCheckout(run);
      return obstacle === undefined
        ? `The work is on ${home}.`
        : `${home} was not moved, because ${obstacle}. ${byHand}`;
    },
  };
}

function squashMessage(view: RunView): string {
  const tasks = [...view.tasks.values()].filter(({ status, children }) => status === 'done' && children.length === 0);
  const titles = tasks.map((task) => `- ${taskTitle(view, task) ?? task.name}`);
  const text = [runTitle(view), ...(titles.length > 1 ? ['', ...titles] : [])].join('\n');
  return commitMessage(text, { run: view.started.run, step: 'squash' });
}
