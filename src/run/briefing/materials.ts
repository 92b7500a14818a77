import { statSync } from 'node:fs';
import { join } from 'node:path';
import { writeDiff } from '../../git/diff.js';
import { withExternalCommits } from '../../git/merge.js';
import type { Material } from '../../prompt/material.js';
import type { Lookup } from '../files/lookup.js';
import { readEnds } from '../files/read-ends.js';
import { taskFilesIn } from '../files/task-list.js';
import { LARGEST_PLAN } from '../lifecycle/plan-source.js';
import type { Run } from '../run.js';
import { findFrozenPlan } from '../store/frozen.js';
import { UNSHARED, WORKING_PLAN } from '../store/layout.js';

/** More than any prompt shows of one thing, so it is the prompt that cuts it and says where the whole is. */
const MATERIAL_BYTES = 512 * 1024;
const MOST_FILES_SHOWN = 40;
const LONGEST_PATH = 1024;

/** An input is the file or directory that it names, or else just its text. */
export function inputMaterial(input: string, lookup: Lookup): Material {
  const path = input.length < LONGEST_PATH && !input.includes('\n') ? lookup.find(input) : undefined;
  if (path === undefined) return { text: input };
  // A plan that is a folder is shown whole, with its subfolders, where any other folder gets a glance at each file.
  const whole = path === join(lookup.orchestration, WORKING_PLAN) ? findFrozenPlan(lookup.orchestration) : undefined;
  return whole === undefined ? fileMaterial(path) : { ...fileMaterial(whole), path };
}

export function fileMaterial(path: string): Material {
  const stats = statSync(path);
  if (!stats.isDirectory()) {
    // A plan is read whole, so that the prompt can count what it leaves out. Of a larger file, bytes have to do.
    const text = stats.isFile() ? readEnds(path, LARGEST_PLAN).replaceAll('\r\n', '\n') : '';
    return { path, text, length: stats.size > LARGEST_PLAN ? stats.size : undefined };
  }

  const names = taskFilesIn(path);
  const shown = names.slice(0, MOST_FILES_SHOWN).map((name) => {
    const isFile = statSync(join(path, name), { throwIfNoEntry: false })?.isFile();
    return `--- ${name}\n${isFile ? readEnds(join(path, name), MATERIAL_BYTES / MOST_FILES_SHOWN).trim() : ''}\n`;
  });
  const rest = names.length > shown.length ? [`… and ${names.length - shown.length} more files`] : [];
  return { path, text: [...shown, ...rest].join('\n') };
}

/** What the run changed between two boundaries, without the commits that people made meanwhile. */
export async function diffMaterial(run: Run, from: string, to: string, name: string): Promise<Material> {
  if (from === to) return { text: '' };
  const { repository } = run.storage;
  const path = join(run.directory, UNSHARED, `${name}.diff`);
  await writeDiff(repository, await withExternalCommits(repository, from, run.view.integrations, to), to, path);
  return { path, text: readEnds(path, MATERIAL_BYTES) };
}
