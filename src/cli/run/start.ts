import { refreshMirror } from '../../catalog/mirror.js';
import type { Repository } from '../../git/repository.js';
import { uncommittedPaths } from '../../git/user-checkout.js';
import { createRun } from '../../run/lifecycle/create.js';
import { decidePlan } from '../../run/lifecycle/decide.js';
import { draftRun, type RunDraft } from '../../run/lifecycle/draft.js';
import { readRun } from '../../run/lifecycle/open.js';
import { optionsToStart } from '../../run/lifecycle/options.js';
import type { RunRequest } from '../../run/lifecycle/request.js';
import { latestGeneration } from '../../run/store/list.js';
import { openLocalStorage, type RunStorage } from '../../run/store/storage.js';
import { counted } from '../../text/format.js';
import { globalDirectory, openCatalog } from '../catalog.js';
import type { Context } from '../context.js';
import { freshest } from '../operate/find-run.js';
import { busyRefusal, withHolder } from '../operate/holder.js';
import { conclude } from '../report.js';
import { Screen } from '../screen.js';
import { advance, continueRun } from './advance.js';
import { askForParameter } from './ask-parameter.js';
import type { RunOptions } from './options.js';
import { preflight, startingPoint } from './preflight.js';

export type RunArguments = Omit<RunRequest, 'cwd' | 'openCatalog' | 'ask'>;

function draftHere(context: Context, storage: RunStorage, args: RunArguments): Promise<RunDraft> {
  return draftRun(storage, {
    ...args,
    cwd: context.cwd,
    openCatalog: (plan) => openCatalog(context, { repositoryRoot: storage.repository.root, plan }),
    ask: (parameter) => askForParameter(context, parameter),
  });
}

export async function runRequest(
  context: Context,
  args: RunArguments,
  options: RunOptions & { restart: boolean },
): Promise<void> {
  const storage = await openLocalStorage(context.cwd, context.env);
  const screen = new Screen(context, 'stderr');
  const mirror = globalDirectory(context.env);
  if (mirror !== undefined) screen.print(await refreshMirror(context.packageRoot, mirror, context.env));

  const draft = await draftHere(context, storage, args);
  const latestId =
    (await latestGeneration(storage, draft.id)) ??
    (draft.formerId && (await latestGeneration(storage, draft.formerId)));
  const stored = latestId === undefined ? undefined : await readRun(storage, latestId);
  const latest = stored && withHolder(storage, await freshest(context, storage, stored));

  const decision = decidePlan(draft, latest, options);
  switch (decision.kind) {
    case 'start':
      return startRun(context, storage, draft, decision.id, options);
    case 'continue':
    case 'ask':
      return continueRun(context, storage, decision.run, options);
    case 'busy':
      throw busyRefusal(decision.run, decision.holder);
    case 'show': {
      const { id, view } = decision.run;
      screen.print([`${id} is ${view.status} already, so nothing was started. To begin afresh, add --restart.`, '']);
      return conclude(context, decision.run, options);
    }
  }
}

async function startRun(
  context: Context,
  storage: RunStorage,
  draft: RunDraft,
  id: string,
  options: RunOptions,
): Promise<void> {
  const { repository } = storage;
  const chosen = optionsToStart({ given: options.settings, root: repository.root });
  const { base, home } = await startingPoint(repository);
  const [agent, notices] = await Promise.all([
    preflight(draft.programs.main, chosen.settings, context.env),
    uncommittedNotices(repository, draft),
  ]);
  const run = await createRun(storage, draft, { ...chosen, id, base, home });
  await advance(context, run, { ...options, ...chosen, agent, notices });
}

async function uncommittedNotices(repository: Repository, { source, parameters }: RunDraft): Promise<string[]> {
  const plan = source && parameters[source.parameter];
  // The run reads its plan, and what is under `.gantry/`, from the checkout.
  const unseen = (await uncommittedPaths(repository)).filter(
    (path) => !path.startsWith('.gantry/') && !isOnOnePath(path, plan),
  );
  if (unseen.length === 0) return [];
  return [`Agents start from your last commit, and will not see ${counted(unseen.length, 'uncommitted change')}.`];
}

/** Git names an untracked folder in place of the files in it, and a plan may be a folder itself. */
function isOnOnePath(path: string, plan: string | undefined): boolean {
  return plan !== undefined && (`${plan}/`.startsWith(path.replace(/\/?$/, '/')) || path.startsWith(`${plan}/`));
}
