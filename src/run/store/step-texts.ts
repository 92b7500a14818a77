import { rmSync } from 'node:fs';
import { GitError } from '../../git/command.js';
import { writeDiff } from '../../git/diff.js';
import { statsOf } from '../../git/file-stats.js';
import type { Repository } from '../../git/repository.js';
import type { RunView, StepView } from '../../ledger/run-view.js';
import { readEnds } from '../files/read-ends.js';
import { stepFiles, transcriptFile } from './layout.js';
import { fullestLog } from './step-log.js';
import type { RunStorage } from './storage.js';

type Texts = Record<'prompt' | 'log' | 'events' | 'diff', string | undefined>;

/** Shared among the steps, so that a page of hundreds of sessions still opens at once. */
const BYTES_OF_EACH_KIND = 12 * 1024 * 1024;
const BYTES_OF_A_TEXT = { least: 4 * 1024, most: 1024 * 1024 };

/** What each step was given, printed and changed. A long text is cut to its two ends. */
export async function readStepTexts(
  { repository, redactor }: RunStorage,
  { view, directory }: { view: RunView; directory: string },
): Promise<Map<StepView, Texts>> {
  const share = Math.floor(BYTES_OF_EACH_KIND / view.steps.length);
  const maxBytes = Math.min(Math.max(share, BYTES_OF_A_TEXT.least), BYTES_OF_A_TEXT.most);
  // A session may have put a link in a file's place.
  const read = (file: string | false): string | undefined =>
    file && statsOf(file)?.isFile() ? redactor.redact(readEnds(file, maxBytes)) : undefined;

  const texts = new Map<StepView, Texts>();
  for (const step of view.steps) {
    // Each attempt writes over the files of the one before.
    const isLatest = view.stepsByKey.get(step.key) === step;
    texts.set(step, {
      prompt: read(isLatest && stepFiles(directory, step.key).prompt),
      log: read(isLatest && fullestLog(directory, step.key)),
      events: read(isLatest && step.agent !== 'command' && transcriptFile(directory, step.key)),
      diff: step.result?.commit && (await withDiff(repository, step, read)),
    });
  }
  return texts;
}

async function withDiff(
  repository: Repository,
  { commit, head }: StepView,
  read: (file: string) => string | undefined,
): Promise<string | undefined> {
  const file = repository.scratch('step.diff');
  try {
    await writeDiff(repository, commit, head, file);
    return read(file);
  } catch (error) {
    if (error instanceof GitError) return `This clone lacks the commits ${commit} and ${head}.`;
    throw error;
  } finally {
    rmSync(file, { force: true });
  }
}
