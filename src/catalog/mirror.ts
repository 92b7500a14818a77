import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MirrorHistory } from '../git/mirror-history.js';
import { Refusal } from '../pattern/refusal.js';
import { quoteWord } from '../pattern/shell.js';
import type { Environment } from '../process/child.js';
import { digest, filesUnder, readText, writeText } from './files.js';
import { MIRRORED_FOLDERS, readShippedRecord, RECORD_FILE } from './shipped-record.js';

/** One path of the mirror: the digests of what is there, what was shipped last time, and what is shipped now. */
interface Copy {
  readonly path: string;
  readonly current?: string;
  readonly recorded?: string;
  readonly shipped?: string;
  readonly shippedText?: string;
}

const STALE_LOCK_MS = 60_000;

/**
 * Brings the copies of the shipped patterns and prompts up to date, and gives what the user should be told.
 * It never fails: the bundled tier serves wherever the mirror cannot be written.
 */
export async function refreshMirror(packageRoot: string, globalDirectory: string, env: Environment): Promise<string[]> {
  try {
    if (!survey(packageRoot, globalDirectory).some(isStale)) return [];
    return (await locked(globalDirectory, () => refresh(packageRoot, globalDirectory, env))) ?? [];
  } catch {
    return [];
  }
}

/** Commits the user's edits, then puts every shipped file back. Files under names of the user's own stay. */
export async function resetMirror(packageRoot: string, globalDirectory: string, env: Environment): Promise<string[]> {
  const report = await locked(globalDirectory, async () => {
    const copies = survey(packageRoot, globalDirectory);
    const edited = copies.filter(isEdited);
    const saved = await rewrite(globalDirectory, new MirrorHistory(globalDirectory, env), copies, edited);
    return [`${globalDirectory} holds the shipped patterns and prompts.`, ...saved];
  }).catch((error: Error) => {
    throw new Refusal(`${globalDirectory} could not be reset. Check that you can write there.\n${error.message}`);
  });
  if (!report) throw new Refusal(`Another gantry is updating ${globalDirectory}. Try again in a minute.`);
  return report;
}

async function refresh(packageRoot: string, directory: string, env: Environment): Promise<string[]> {
  const history = new MirrorHistory(directory, env);
  const copies = survey(packageRoot, directory);
  const outdated = copies.filter((copy) => isEdited(copy) && isUpgraded(copy));

  // A prompt gives way to its new default unless the user has committed the edit. A pattern never does.
  await history.open();
  const prompts = outdated.map(({ path }) => path).filter((path) => path.startsWith('agent-prompts/'));
  const uncommitted = new Set(await history.uncommitted(prompts));
  const replaced = outdated.filter(({ path }) => uncommitted.has(path));
  const kept = outdated.filter(({ path }) => !uncommitted.has(path));

  return [
    ...(await rewrite(directory, history, copies, replaced)),
    ...kept.map(
      ({ path }) => `The shipped ${path} has changed. Your edited copy in ${directory} is still the one used.`,
    ),
  ];
}

/** Writes every pristine copy and the `replaced` edits. Nothing is touched until those edits are in a commit. */
async function rewrite(
  directory: string,
  history: MirrorHistory,
  copies: readonly Copy[],
  replaced: readonly Copy[],
): Promise<string[]> {
  await history.open();
  const edits = replaced.map(({ path }) => path);
  const saved = edits.length > 0 ? await history.commit(edits, 'Keep local edits') : '';

  const written = copies.filter((copy) => !isEdited(copy) || replaced.includes(copy));
  for (const { path, current, shipped, shippedText } of written) {
    if (shippedText === undefined) rmSync(join(directory, path), { force: true });
    else if (current !== shipped) writeText(join(directory, path), shippedText);
  }

  const record = copies.map((copy) => [
    copy.path,
    copy.shipped ?? (written.includes(copy) ? undefined : copy.recorded),
  ]);
  writeText(join(directory, RECORD_FILE), `${JSON.stringify(Object.fromEntries(record), null, 2)}\n`);
  await history.commit([RECORD_FILE, ...written.map(({ path }) => path)], 'Take the shipped defaults');

  const show = (path: string): string => `git -C ${quoteWord(directory)} show ${quoteWord(`${saved}:${path}`)}`;
  return edits.map((path) => `${path} is the shipped text again. Your edit is kept: ${show(path)}`);
}

function survey(packageRoot: string, directory: string): Copy[] {
  const record = readShippedRecord(directory);
  const shippedTexts = new Map(
    Object.entries(MIRRORED_FOLDERS).flatMap(([mirrored, source]) =>
      filesUnder(join(packageRoot, source)).map((file) => [
        `${mirrored}/${file}`,
        readText(join(packageRoot, source, file)),
      ]),
    ),
  );

  const digestOf = (text: string | undefined): string | undefined => (text === undefined ? undefined : digest(text));
  return [...new Set([...shippedTexts.keys(), ...Object.keys(record)])].map((path) => ({
    path,
    current: digestOf(readText(join(directory, path))),
    recorded: record[path],
    shipped: digestOf(shippedTexts.get(path)),
    shippedText: shippedTexts.get(path),
  }));
}

function isEdited({ current, recorded, shipped }: Copy): boolean {
  return current !== undefined && current !== recorded && current !== shipped;
}

function isUpgraded({ recorded, shipped }: Copy): boolean {
  return recorded !== undefined && shipped !== undefined && recorded !== shipped;
}

function isStale(copy: Copy): boolean {
  if (copy.shipped === undefined) return !isEdited(copy);
  return copy.current === undefined || copy.recorded !== copy.shipped;
}

/** Gives undefined when another process holds the lock. That one is doing the same work, so there is no waiting. */
async function locked<T>(directory: string, work: () => Promise<T>): Promise<T | undefined> {
  const lock = join(directory, '.lock');
  const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (since !== undefined && Date.now() - since > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });

  mkdirSync(directory, { recursive: true });
  try {
    mkdirSync(lock);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return undefined;
    throw error;
  }
  return work().finally(() => rmSync(lock, { recursive: true, force: true }));
}
