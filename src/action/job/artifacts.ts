import { cpSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBundle } from '../../git/history.js';
import { stateRef } from '../../git/state-ref.js';
import { jobFile } from '../../github/job/job-files.js';
import type { Redactor } from '../../process/redactor.js';
import { PAGE_FILE, reportPage } from '../../report/html/page.js';
import { within } from '../../run/files/lookup.js';
import type { Run } from '../../run/run.js';
import { readStepTexts } from '../../run/store/step-texts.js';
import { LEFT_OUT } from '../../run/worktree/left-out.js';
import { warn } from '../log.js';
import type { Job } from './job.js';

const BUNDLE = 'run.bundle';
const LARGEST_FILE = 64 * 1024 * 1024;

/** Copies the run's directory to where the workflow uploads it from, and gives that folder. */
export function keepArtifacts({ runner, redactor }: Job, { id, directory }: Run): string {
  const folder = join(jobFile(runner, 'artifacts'), id);
  rmSync(folder, { recursive: true, force: true });
  cpSync(directory, folder, {
    recursive: true,
    // The upload follows links, and a session can point one at anything.
    filter(path, target) {
      const stats = lstatSync(path);
      if (redactor.finds(path)) return false;
      if (!stats.isFile()) return stats.isDirectory();
      // What was left out of a commit has no other copy.
      if (stats.size > LARGEST_FILE)
        return within(join(directory, LEFT_OUT), path) !== undefined && !holdsSecret(path, redactor);

      const text = readFileSync(path, 'utf8');
      if (redactor.finds(text)) writeFileSync(target, redactor.redact(text));
      return !redactor.finds(text);
    },
  });
  return folder;
}

/** A page that cannot be made is no reason to fail a run. */
export async function keepPage(folder: string, run: Run): Promise<void> {
  try {
    const page = reportPage(run, await readStepTexts(run.storage, run));
    writeFileSync(join(folder, PAGE_FILE), page);
  } catch (error) {
    warn(`${PAGE_FILE} could not be written: ${(error as Error).message}`);
  }
}

/** Adds what could not be pushed, and says how to push it by hand. */
export async function keepBundle(folder: string, { id, storage, view }: Run): Promise<string> {
  const { branch, base } = view.started;
  const refs = [stateRef(id), ...(view.head === base ? [] : [`refs/heads/${branch}`])];
  await createBundle(storage.repository, join(folder, BUNDLE), { refs, since: base });

  const refspecs = refs.map((ref) => `${ref}:${ref}`).join(' ');
  return [
    `The work that GitHub lacks is in ${BUNDLE}, in the \`artifacts-dir\` output. So that no session runs again, push it from a clone before you resume:`,
    '```',
    `git fetch origin ${stateRef(id)}`,
    `git fetch ${BUNDLE} ${refspecs}`,
    `git push origin ${refspecs}`,
    '```',
  ].join('\n');
}

function holdsSecret(file: string, { forms }: Redactor): boolean {
  const bytes = readFileSync(file);
  return forms.some((form) => bytes.includes(form));
}
