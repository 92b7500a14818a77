import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { writeText } from '../../catalog/files.js';
import { messageOfCommit } from '../../git/history.js';
import type { Remote } from '../../git/remote.js';
import { emptyTree } from '../../git/trees.js';
import type { Noted } from '../../ledger/run-events.js';
import { Refusal } from '../../pattern/refusal.js';
import { OPERATOR_NOTE_CHARS } from '../../prompt/preamble.js';
import type { Run } from '../run.js';
import { pathsOf } from '../store/paths.js';
import type { RunStorage } from '../store/storage.js';

// Only whoever has a run may append to its ledger. So a note waits for that process, or for the next one: in a file on
// this machine, or in a ref on the server.

export type Note = Omit<Noted, 'type'>;

const Note: z.ZodType<Note> = z.object({ id: z.string(), text: z.string(), by: z.string() });

/** Ids sort by time, so notes that wait together are taken in order. */
export function newNote({ redactor }: RunStorage, text: string, by: string, id?: string): Note {
  if (text.trim() === '') throw new Refusal('The note is empty. Say what the agents should know.');
  if (text.length > OPERATOR_NOTE_CHARS)
    throw new Refusal(
      `A note holds at most ${OPERATOR_NOTE_CHARS} characters. Commit a longer text, and name its file.`,
    );
  return { id: id ?? `${Date.now()}-${randomUUID().slice(0, 8)}`, text: redactor.redact(text.trim()), by };
}

/** Gives the file, which goes once the note is in the ledger. */
export function leaveNoteHere(storage: RunStorage, run: string, note: Note): string {
  const file = join(pathsOf(storage, run).notes, `${note.id}.json`);
  writeText(`${file}.draft`, JSON.stringify(note));
  renameSync(`${file}.draft`, file);
  return file;
}

export function takeNotesHere(run: Run): void {
  const { notes } = run.paths;
  const names = existsSync(notes) ? readdirSync(notes).filter((name) => name.endsWith('.json')) : [];
  for (const name of names.sort()) {
    recordNote(run, readFileSync(join(notes, name), 'utf8'));
    rmSync(join(notes, name));
  }
}

/** The note is the message of a commit that holds nothing else. */
export async function leaveNoteOn(remote: Remote, run: string, note: Note): Promise<void> {
  const { repository } = remote;
  const commit = await repository.commit(await emptyTree(repository), [], `${JSON.stringify(note)}\n`);
  await remote.push([`+${commit}:${noteRef(run, note.id)}`]);
}

/** The notes on the server that the run's ledger lacks, each for `recordNote`. */
export async function notesOn(remote: Remote, run: Run): Promise<string[]> {
  const refs = await remote.list(noteRef(run.id, '*'));
  for (const id of run.view.noteIds) refs.delete(noteRef(run.id, id));
  const commits = [...refs.values()];
  await remote.fetch(...commits);
  return Promise.all(commits.map(async (commit) => (await messageOfCommit(remote.repository, commit)).split('\n')[0]!));
}

/** Once, however often a note is found. What is no note is passed over, since it must not end a run. */
export function recordNote(run: Run, json: string): void {
  const note = parseNote(json);
  if (note && !run.view.noteIds.has(note.id) && run.view.status !== 'complete') run.append({ type: 'noted', ...note });
}

function parseNote(json: string): Note | undefined {
  try {
    return Note.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function noteRef(run: string, id: string): string {
  return `refs/gantry/${run}/notes/${id}`;
}
