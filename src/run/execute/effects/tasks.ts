import { existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, join, parse, posix } from 'node:path';
import type { Address, NextTask, OpenBranches } from '../../../engine/effects.js';
import type { RunView } from '../../../ledger/run-view.js';
import type { TaskFile, TaskStarted } from '../../../ledger/thread-events.js';
import { Refusal } from '../../../pattern/refusal.js';
import { leadingScript } from '../../../pattern/shell.js';
import { readTaskFile } from '../../../pattern/task-file.js';
import { orderFaults, readyTasks } from '../../../pattern/task-order.js';
import { Lookup } from '../../files/lookup.js';
import { taskFilesIn } from '../../files/task-list.js';
import { readNeeds } from '../../files/task-order.js';
import { LARGEST_PLAN, MOST_TASKS, readProse } from '../../lifecycle/plan-source.js';
import { safeName } from '../../store/identity.js';
import { TASKS } from '../../store/layout.js';
import { type Driver, report } from '../driver.js';

const UPCOMING_SHOWN = 5;
/** The most jobs that one matrix of GitHub Actions can have. */
const MATRIX_WIDTH = 256;

export async function openNextTask(driver: Driver, effect: NextTask & Address): Promise<void> {
  const { run, plans } = driver;
  const { pick, parent, parallel } = effect;
  const open = (name: string, details = {}): void => {
    const directory = posix.join(TASKS, `${effect.key}-${safeName(name)}`);
    mkdirSync(join(run.directory, directory), { recursive: true });
    report(run, effect, {
      type: 'task-started',
      id: freeId(run.view, parent, name),
      parent,
      directory,
      parallel,
      ...details,
    });
  };
  if ('branch' in pick) return open(pick.branch);

  const lookup = await lookupFor(driver, effect);
  if ('file' in pick) {
    const directory = lookup.find(pick.directory) ?? pick.directory;
    plans.verify(directory, pick.file);
    const list = listTasks(pick.directory, lookup);
    const upcoming = 'files' in list ? upcomingOf(list.files.slice(list.files.indexOf(pick.file) + 1)) : undefined;
    return open(parse(pick.file).name, { file: readTask(join(directory, pick.file), lookup), upcoming });
  }

  const list = listTasks(pick.directory, lookup);
  if ('reason' in list) return report(run, effect, { type: 'list-failed', reason: list.reason });
  const done = new Set(pick.done);
  const left = list.files.filter((name) => !done.has(name));
  if (done.size === 0 || left.length === 0) plans.forget(list.path);
  if (left.length === 0) return report(run, effect, { type: 'list-exhausted' });

  const { jobs } = pick;
  const tasks = jobs === undefined ? undefined : readNeeds(list.path, list.files);
  const ready = tasks ? readyTasks(tasks, done).map(({ name }) => name) : left;
  const [next] = ready;
  if (next === undefined) return report(run, effect, { type: 'list-failed', reason: orderFaults(tasks!).join(' ') });
  if (jobs !== undefined && jobs > 1 && ready.length > 1)
    return report(run, effect, { type: 'branches-opened', files: ready, limit: jobs });

  const later = left.filter((name) => name !== next);
  plans.verify(list.path, next);
  open(parse(next).name, { file: readTask(join(list.path, next), lookup), upcoming: upcomingOf(later) });
}

export async function openBranches(driver: Driver, effect: OpenBranches & Address): Promise<void> {
  const { run, host, plans } = driver;
  const limit = effect.runners === 'matrix' && host.matrix ? MATRIX_WIDTH : effect.limit;
  if (effect.directory === undefined) return report(run, effect, { type: 'branches-opened', files: [], limit });

  const list = listTasks(effect.directory, await lookupFor(driver, effect));
  if ('reason' in list) return report(run, effect, { type: 'list-failed', reason: list.reason });
  plans.forget(list.path);
  report(run, effect, { type: 'branches-opened', files: list.files, limit });
}

async function lookupFor({ run, worktrees }: Driver, effect: (NextTask | OpenBranches) & Address): Promise<Lookup> {
  return new Lookup(run, effect.directories, (await worktrees.settled(effect)).directory);
}

function listTasks(directory: string, lookup: Lookup): { path: string; files: readonly string[] } | { reason: string } {
  const path = lookup.find(directory);
  if (path === undefined || !statSync(path).isDirectory())
    return { reason: `There is no directory ${directory} to take tasks from.` };
  if (!lookup.locate(path))
    return { reason: `${directory} is outside the project. Make it the plan source, or move it in.` };

  const files = taskFilesIn(path);
  if (files.length > MOST_TASKS) return { reason: `${directory} holds more than ${MOST_TASKS} tasks. Split it.` };
  return { path, files };
}

function readTask(path: string, lookup: Lookup): TaskFile {
  const place = lookup.locate(path) ?? { root: 'worktree', path: basename(path) };
  try {
    const stats = existsSync(path) ? statSync(path) : undefined;
    if (!stats?.isFile()) throw new Refusal(`${basename(path)} is no longer a file.`);
    if (stats.size > LARGEST_PLAN) throw new Refusal(`${basename(path)} is over the limit of 5 MiB. Shorten it.`);

    const { prompt, keys } = readTaskFile(readProse(path), basename(path));
    const script = leadingScript(keys.gate ?? '')?.path;
    return {
      ...place,
      prompt,
      keys,
      gateExists: (script !== undefined && lookup.find(script) !== undefined) || undefined,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...place, prompt: '', keys: {}, problem: error.message };
  }
}

/** A name that a later cycle uses again gains `@2`. A task that failed before its first step gives its id up. */
function freeId({ tasks }: RunView, parent: string | undefined, name: string): string {
  const base = parent === undefined ? name.normalize() : `${parent}/${name.normalize()}`;
  for (let nth = 1; ; nth++) {
    const id = nth === 1 ? base : `${base}@${nth}`;
    const holder = tasks.get(id);
    if (!holder || (holder.status === 'failed' && holder.steps.length === 0 && holder.children.length === 0)) return id;
  }
}

function upcomingOf(files: readonly string[]): TaskStarted['upcoming'] {
  return { names: files.slice(0, UPCOMING_SHOWN), count: files.length };
}
