import { randomUUID } from 'node:crypto';
import { fastForward } from '../../git/fast-forward.js';
import { tickInCheckout } from '../plan/own-list.js';
import type { Run } from '../run.js';
import type { RunStorage } from '../store/storage.js';
import type { Host } from './host.js';

type Basics = Pick<Host, 'env' | 'settings' | 'config' | 'signal' | 'onOutput' | 'onNotice'>;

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
      const byHand = `The work is on ${branch}. To take it: git merge ${branch}`;
      if (commit === run.view.started.base) return 'Nothing had to be changed.';
      if (home === undefined || settings.finish === 'branch') return byHand;

      const obstacle = await fastForward(repository, home, commit);
      if (obstacle === undefined) await tickInCheckout(run);
      return obstacle === undefined
        ? `The work is on ${home}.`
        : `${home} was not moved, because ${obstacle}. ${byHand}`;
    },
  };
}
