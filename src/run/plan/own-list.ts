import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTextLeniently } from '../../catalog/files.js';
import type { Repository } from '../../git/repository.js';
import { hasPath, readBlob } from '../../git/trees.js';
import { leftUndone } from '../../ledger/left-undone.js';
import type { PlanList } from '../../ledger/run-events.js';
import { within } from '../files/lookup.js';
import { type PlanText, readProse } from '../lifecycle/plan-source.js';
import type { Run } from '../run.js';
import type { Item, TaskList } from './item.js';
import { isJson, listFileAmong, readList, ticked } from './list.js';

/** The list with marks that a plan holds, if it holds one. `path` is where the plan was read. */
export async function findList(
  repository: Repository,
  base: string,
  plan: PlanText,
  path: string,
): Promise<PlanList | undefined> {
  const file = plan.directory ? listFileAmong(plan.directory.files) : plan.name;
  if (file === undefined) return undefined;
  const whole = plan.directory ? join(path, file) : path;
  const text = readProse(whole);
  // Most plans are prose, and are spared the parser.
  if (!isJson(file, text) && !/\[.?\]/.test(text)) return undefined;

  const tag = currentTag(whole);
  const list = await readList(file, text, tag);
  if (!list?.hasMarks) return undefined;

  const location = within(repository.root, whole);
  const committed =
    location !== undefined &&
    (await hasPath(repository, base, location)) &&
    (await readBlob(repository, base, location));
  const isCommitted = committed !== false && committed.replace(/\r\n?/g, '\n').trim() === text.trim();
  return { file, tag, open: list.items.length, location, isCommitted };
}

/** The list in the run's copy of a plan: a file, or a folder that has a list among its files. */
export async function listAt(run: Run, plan: string, files?: readonly string[]): Promise<TaskList | undefined> {
  const file = files && listFileAmong(files);
  if (files && file === undefined) return undefined;
  const path = file === undefined ? plan : join(plan, file);
  return readList(path, readProse(path), run.view.started.source?.list?.tag);
}

/** The items that were open when the run began. */
export async function openItems(run: Run): Promise<readonly Item[]> {
  const { path, list } = run.view.started.source!;
  const plan = join(run.directory, path);
  return (await listAt(run, plan, lstatSync(plan).isDirectory() ? [list!.file] : undefined))?.items ?? [];
}

/** Marks items as done in the list under `root`, and says why not where it cannot. */
export async function tickItems(run: Run, root: string, items: readonly Item[]): Promise<string | undefined> {
  const { file, tag, location } = run.view.started.source!.list!;
  const path = join(root, location!);
  if (!existsSync(path) || !lstatSync(path).isFile()) return `${location} is no longer a file`;

  const bytes = readFileSync(path);
  const saved = bytes.toString();
  if (!bytes.equals(Buffer.from(saved))) return `${location} is not UTF-8`;
  const text = await ticked(file, saved, items, tag);
  if (text !== saved) writeFileSync(path, text);
  return undefined;
}

/** A list that is not committed as it stands cannot be ticked on the branch, so it is ticked where it lies. */
export async function tickInCheckout(run: Run): Promise<void> {
  const list = run.view.started.source?.list;
  if (run.programs.main.header.ticksPlan && list?.location && !list.isCommitted && leftUndone(run.view).length === 0)
    await tickItems(run, run.storage.repository.root, await openItems(run));
}

/** Task Master keeps a list for each tag, and the one in use in a file beside its folder. */
function currentTag(list: string): string | undefined {
  return /"currentTag"\s*:\s*"([^"\\]+)"/.exec(readTextLeniently(join(dirname(list), '..', 'state.json')) ?? '')?.[1];
}
