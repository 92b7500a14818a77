import { randomUUID } from 'node:crypto';
import { commitMessage } from '../../git/commit-message.js';
import { fastForward } from '../../git/fast-forward.js';
import { originOf } from '../../git/remote.js';
import { squashOnto } from '../../git/squash.js';
import { runTitle, taskTitle } from '../../ledger/queries.js';
import { whyNothingChanged } from '../../ledger/replies.js';
import type { RunView } from '../../ledger/run-view.js';
import { clampLine } from '../../prompt/bound.js';
import { shortCommit } from '../../text/format.js';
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
    remote: originOf(repository),
    homeTip: async () => ((await isRewritten(run)) ? undefined : homeTip(run)),

    async land(commit) {
      const squashes = settings.finish === 'squash';
      const byHand = `The work is on ${branch}. To take it: git merge ${squashes ? '--squash ' : ''}${branch}`;
      if (commit === run.view.started.base && leftAnythingOut(run.view))
        return 'Nothing could be committed: see what was left out.';
      if (commit === run.view.started.base)
        return `Nothing had to be changed. ${clampLine(whyNothingChanged(run.view) ?? '', WHY_CHARS)}`.trim();
      if (await isRewritten(run)) {
        const rebase = `git rebase --onto ${home} ${shortCommit(lastTakenFromHome(run.view))} ${branch}`;
        return `${home} was not moved: commits were dropped from it or amended during the run, and the work would bring them back. The work is on ${branch}. To free it of them: ${rebase}`;
      }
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

async function homeTip({ storage, view }: Run): Promise<string | undefined> {
  const { home } = view.started;
  return home === undefined ? undefined : storage.repository.resolve(`refs/heads/${home}`);
}

/** The home branch no longer has a commit that the run took from it. */
async function isRewritten(run: Run): Promise<boolean> {
  const tip = await homeTip(run);
  return tip !== undefined && !(await run.storage.repository.isAncestor(lastTakenFromHome(run.view), tip));
}

/** It has all the earlier ones, since each was taken only while the branch still had those. */
function lastTakenFromHome({ started, integrations, merges, head }: RunView): string {
  const taken = [...integrations, ...merges.filter(({ commit }) => commit === head)];
  return taken.findLast(({ from, theirs }) => from === started.home && theirs)?.theirs ?? started.base;
}

function leftAnythingOut({ steps, ignoredFiles }: RunView): boolean {
  return steps.some(({ result }) => result?.leftOut) || ignoredFiles.some(({ generated }) => !generated);
}
