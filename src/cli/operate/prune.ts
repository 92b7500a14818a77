import { relative } from 'node:path';
import type { Command } from 'commander';
import { originOf } from '../../git/remote.js';
import { Refusal } from '../../pattern/refusal.js';
import { indented, oneLine, paragraphs } from '../../report/terminal/style.js';
import type { ReasonToKeep } from '../../run/lifecycle/prunable.js';
import { planPruning, prune, type Removal } from '../../run/lifecycle/prune.js';
import { openLocalStorage } from '../../run/store/storage.js';
import { counted } from '../../text/format.js';
import { ask, canAsk } from '../ask.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { Screen } from '../screen.js';
import { refuse } from './remote.js';

interface Options {
  readonly olderThan: string;
  readonly yes?: boolean;
}

const DAY_MS = 24 * 60 * 60_000;

const REASONS: Record<ReasonToKeep, string> = {
  unfinished: 'unfinished',
  recent: 'not old enough for --older-than',
  'this-month': "part of this month's spend",
  'latest-of-goal': "a goal's latest run",
  'pull-request': 'its pull request may be open. If it is not, delete its branch on origin',
  unmerged: 'its branch is not merged. Merge or delete that first',
  'checked-out': 'its branch is checked out',
  needed: 'it shares its branch or its plan with a run that is kept',
};

export function mountPrune(program: Command, context: Context): void {
  program
    .command('prune')
    .summary('remove old finished runs')
    .description(
      'Shows the refs, branches and folders of old finished runs, here and on origin, and removes them if you agree.',
    )
    .option('--older-than <days>', 'how long ago a run must have ended', '30')
    .option('--yes', 'remove them without asking')
    .addHelpText('after', examples({ 'gantry prune': '', 'gantry prune --older-than 90 --yes': '' }))
    .action((options: Options) => pruneRuns(context, options));
}

async function pruneRuns(context: Context, { olderThan, yes }: Options): Promise<void> {
  const days = /^(\d+)d?$/.exec(olderThan)?.[1];
  if (days === undefined) throw new Refusal(`--older-than takes a number of days, such as 90, not "${olderThan}".`);
  const storage = await openLocalStorage(context.cwd, context.env);
  const origin = originOf(storage.repository);
  const { removals, kept } = await planPruning(storage, origin, Number(days) * DAY_MS).catch(refuse);

  const screen = new Screen(context, 'stdout');
  const count = counted(removals.length, 'run');
  screen.print(
    paragraphs(keptLines(kept), ...removals.map((removal) => removalLines(removal, context.cwd)), [
      removals.length === 0 ? 'There is nothing to remove.' : `That is ${count} to remove.`,
    ]),
  );
  if (removals.length === 0) return;

  const agreed = yes || (canAsk(context) && /^y(es)?$/i.test((await ask(context, 'Remove for good? [y/N] ')) ?? ''));
  if (!agreed) return screen.print([`Nothing was removed. To do it: gantry prune --older-than ${days} --yes`]);
  await prune(storage, origin, removals).catch(refuse);
  screen.print([`Removed ${count}.`]);
}

function keptLines(kept: ReadonlyMap<string, ReasonToKeep>): string[] {
  return Object.entries(REASONS).flatMap(([reason, why]) => {
    const ids = [...kept].filter(([, each]) => each === reason).map(([id]) => id);
    const needsPerson = reason === 'pull-request' || reason === 'unmerged';
    return ids.length === 0
      ? []
      : [`Keeping ${counted(ids.length, 'run')}: ${why}.`, ...indented(needsPerson ? ids : [])];
  });
}

function removalLines({ run, refsHere, refsOnServer, paths, onlyCopies }: Removal, cwd: string): string[] {
  const shown = (path: string): string => (path.startsWith(`${cwd}/`) ? relative(cwd, path) : path);
  return [
    oneLine(`${run.id}, ended ${run.updatedAt.slice(0, 10)}: ${run.title}`),
    ...indented([
      ...refsHere.keys(),
      ...[...refsOnServer.keys()].map((ref) => `${ref} on origin`),
      ...paths.map(shown),
      ...onlyCopies.map((folder) => `! The only copy of work that was left out of its commits is in ${shown(folder)}`),
    ]),
  ];
}
