import { chmodSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import type { OutputTarget } from '../../engine/effects.js';
import { statsOf } from '../../git/file-stats.js';
import { LEFT_UNDONE } from '../../ledger/left-undone.js';
import type { Produced } from '../../ledger/thread-events.js';
import type { Redactor } from '../../process/redactor.js';
import { clampLine } from '../../prompt/bound.js';
import { within } from '../files/lookup.js';
import { readEnds } from '../files/read-ends.js';
import type { Run } from '../run.js';
import type { SchemaChecks } from './output-schema.js';

const TEXT_BYTES = 64 * 1024;
const REDACTED_BYTES = 16 * 1024 * 1024;

export interface Collected {
  readonly outputs: Record<string, Produced>;
  /** Why the step has failed, if its outputs break their contract. */
  readonly problem?: string;
}

/** Deletes what an earlier step left, so that it can never be read as this step's, and makes the folders. */
export function clearOutputs(orchestration: string, targets: readonly OutputTarget[]): void {
  for (const { path, isDirectory } of targets) {
    let folder = orchestration;
    for (const name of path.split('/').slice(0, -1)) {
      folder = join(folder, name);
      // Through a link, the deletion below could reach anywhere.
      if (statsOf(folder)?.isDirectory()) continue;
      rmSync(folder, { force: true });
      mkdirSync(folder);
    }
    rmSync(join(orchestration, path), { recursive: true, force: true });
    if (isDirectory) mkdirSync(join(orchestration, path));
  }
}

/** Says for a session what it had no time to say itself. */
export function noteTimeOut(orchestration: string, targets: readonly OutputTarget[]): void {
  for (const { path } of targets.filter(({ name }) => name.endsWith(LEFT_UNDONE))) {
    const file = join(orchestration, path);
    const own = statsOf(file)?.isFile() ? readEnds(file, TEXT_BYTES) : '';
    writeText(
      file,
      `The session ran out of time. Compare the project with the brief to see what is missing.\n\n${own}`,
    );
  }
}

/** A session that left a directory empty has written nothing, where a command may well have found nothing to list. */
export function collectOutputs(
  { directory, storage }: Run,
  targets: readonly OutputTarget[],
  writer: 'agent' | 'command',
  checks?: SchemaChecks,
): Collected {
  const outputs: Record<string, Produced> = {};
  const problems: string[] = [];
  for (const target of targets) {
    const found = read(directory, target, writer);
    if (typeof found === 'object' && !target.isDirectory) redactInPlace(join(directory, target.path), storage.redactor);
    const misfit =
      typeof found === 'object'
        ? checks?.get(target.name)?.(readEnds(join(directory, target.path), REDACTED_BYTES))
        : undefined;
    if (misfit) problems.push(`The output ${target.name} ${misfit}.`);
    else if (typeof found === 'string') problems.push(`The output ${target.name} ${found}.`);
    else if (found) outputs[target.name] = found;
    else if (target.required) problems.push(`The output ${target.name} is required, but it was not written.`);
  }
  return { outputs, problem: problems.join(' ') || undefined };
}

/** The output, what is wrong with it, or undefined if it is absent. */
function read(
  orchestration: string,
  { path, isDirectory, values }: OutputTarget,
  writer: 'agent' | 'command',
): Produced | string | undefined {
  const file = join(orchestration, path);
  if (!statsOf(file)) return undefined;
  const isInPlace = existsSync(file) && within(realpathSync(orchestration), realpathSync(file)) === path;
  if (!isInPlace) return 'is a link, and must be written in place';

  const stats = statSync(file);
  if (isDirectory) {
    if (!stats.isDirectory()) return 'must be a directory';
    return writer === 'agent' && readdirSync(file).length === 0 ? undefined : { path };
  }
  if (!stats.isFile()) return 'must be a file';

  const text = readEnds(file, TEXT_BYTES).replaceAll('\r\n', '\n').trim();
  // An agent's file tool cannot set a mode, and a gate that is red for that reason would say nothing about the work.
  if (text.startsWith('#!')) chmodSync(file, stats.mode | 0o111);
  if (!values) return { path, text };
  if (values.includes(text)) return { path, value: text };
  return `${text === '' ? 'is empty' : `holds "${clampLine(text, 80)}"`}, but must be one of: ${values.join(', ')}`;
}

/** A later process may not know the secret, as the agent's step does not know a gate step's. */
function redactInPlace(file: string, redactor: Redactor): void {
  if (redactor.forms.length === 0) return;
  const text = readEnds(file, REDACTED_BYTES);
  if (redactor.finds(text)) writeFileSync(file, redactor.redact(text));
}
