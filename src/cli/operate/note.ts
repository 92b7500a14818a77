import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { originOf } from '../../git/remote.js';
import { isFromGitHub } from '../../ledger/queries.js';
import { Refusal } from '../../pattern/refusal.js';
import { leaveNoteHere, leaveNoteOn, newNote, type Note, takeNotesHere } from '../../run/lifecycle/notes.js';
import { readRun, type StoredRun } from '../../run/lifecycle/open.js';
import { openLocalStorage, type RunStorage } from '../../run/store/storage.js';
import type { Context } from '../context.js';
import { examples } from '../help.js';
import { operatorName } from '../run/approval.js';
import { Screen } from '../screen.js';
import { findRunAndDetail, RUN_ARGUMENT } from './find-run.js';
import { amendRun, refuse } from './remote.js';

const POLL_MS = 100;

export function mountNote(program: Command, context: Context): void {
  program
    .command('note')
    .summary('tell a run something, without stopping it')
    .description('Every later session sees the note. So does a running Claude Code session, in the middle of its work.')
    .usage('[run] <text>')
    .argument('[run]', RUN_ARGUMENT)
    .argument('[text]', 'what the agents should know, in quotes')
    .addHelpText('after', examples({ 'gantry note "Keep the old name as an alias."': '' }))
    .action((first?: string, second?: string) => note(context, [first, second]));
}

async function note(context: Context, words: (string | undefined)[]): Promise<void> {
  const storage = await openLocalStorage(context.cwd, context.env);
  const { run, detail = '' } = await findRunAndDetail(context, storage, words, ({ view }) => view.status === 'running');
  if (run.view.status === 'complete') throw new Refusal(`${run.id} is complete, so no session would see the note.`);

  const given = newNote(storage, detail, operatorName(storage, context));
  const origin = isFromGitHub(run.view) && !run.live ? originOf(storage.repository) : undefined;
  await (origin ? leaveNoteOn(origin, run.id, given).catch(refuse) : deliverHere(storage, run, given));

  const isGoing = run.live || (origin && run.view.status === 'running');
  new Screen(context, 'stdout').print([
    `Every later session of ${run.id} will see the note.`,
    ...(isGoing ? [] : [`It is not running. To continue it: gantry resume ${run.id}`]),
  ]);
}

/** What the command says must hold, so it waits until the note is in the ledger. */
async function deliverHere(storage: RunStorage, run: StoredRun, note: Note): Promise<void> {
  const file = leaveNoteHere(storage, run.id, note);
  while (existsSync(file) && (await readRun(storage, run.id))?.live) await sleep(POLL_MS);
  if (existsSync(file)) await amendRun(storage, run, takeNotesHere);
  if (!(await readRun(storage, run.id))?.view.noteIds.has(note.id))
    throw new Refusal(`${run.id} ended before it got the note.`);
}
