import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { whereHeld } from '../../github/sync/claim.js';
import { Refusal } from '../../pattern/refusal.js';
import { oneLine } from '../../report/terminal/style.js';
import { readRun, type StoredRun } from '../../run/lifecycle/open.js';
import { abort, type HaltRequest, requestHalt } from '../../run/lifecycle/operator.js';
import { pathsOf } from '../../run/store/paths.js';
import { openLocalStorage, type RunStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { findRun, RUN_ARGUMENT } from './find-run.js';
import { amendRun, askHolderTo, holderElsewhere } from './remote.js';

const POLL_MS = 250;

export function mountHalts(program: Command, context: Context): void {
  program
    .command('pause')
    .summary('pause a run once its current step has ended')
    .description('Lets the steps that are running end, and starts no more. Ctrl-C in its own terminal pauses at once.')
    .argument('[run]', RUN_ARGUMENT)
    .action((word?: string) => halt(context, word, 'pause'));

  program
    .command('abort')
    .summary('stop a run now, keeping its work')
    .description('Ends the steps that are running and stops the run. Its branch stays, and gantry resume can continue.')
    .argument('[run]', RUN_ARGUMENT)
    .action((word?: string) => halt(context, word, 'abort'));
}

async function halt(context: Context, word: string | undefined, request: HaltRequest): Promise<void> {
  const storage = await openLocalStorage(context.cwd, context.env);
  const run = await findRun(context, storage, word, ({ live }) => live);
  if (run.view.status === 'complete') throw new Refusal(`${run.id} is complete, so there is nothing to ${request}.`);

  const outcome = await carryOut(storage, run, request);
  new Screen(context, 'stdout').print([oneLine(outcome), `To continue it: gantry resume ${run.id}`]);
}

async function carryOut(storage: RunStorage, run: StoredRun, request: HaltRequest): Promise<string> {
  const { id, live } = run;
  const holder = holderElsewhere(storage, run);
  if (holder) {
    await askHolderTo(storage, id, request);
    return `${id} will ${request} once its current step has ended, ${whereHeld(holder)}`;
  }
  if (request === 'abort') return abortHere(storage, run);
  if (!live) return `${id} is not running, so there is nothing to pause.`;

  requestHalt(storage, id, request);
  // What this says must hold from now on, so it waits until the process has picked the request up.
  while (existsSync(pathsOf(storage, id).request) && (await readRun(storage, id))?.live) await sleep(POLL_MS);
  return `${id} will pause once its current step has ended.`;
}

async function abortHere(storage: RunStorage, stored: StoredRun): Promise<string> {
  const { id, view } = stored;
  // Asked again and again, since a process that is just starting drops any request that it finds.
  while ((await readRun(storage, id))?.live) {
    requestHalt(storage, id, 'abort');
    await sleep(POLL_MS);
  }

  // A process that was ending anyway, or that died, never saw the request.
  await amendRun(storage, stored, (run) => {
    if (run.view.status !== 'stopped') abort(run, 'An operator aborted the run.');
  });
  return `${id} is stopped. Its work so far is on ${view.started.branch}.`;
}
