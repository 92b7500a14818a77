import { cpSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { filesUnder, writeText } from '../../../catalog/files.js';
import type { CommandEffect } from '../../../engine/effects.js';
import { leftUndone } from '../../../ledger/left-undone.js';
import type { Builtin } from '../../../pattern/program.js';
import { Refusal } from '../../../pattern/refusal.js';
import { orderFaults } from '../../../pattern/task-order.js';
import { bullets } from '../../../prompt/template.js';
import { globMatcher } from '../../files/globs.js';
import type { Lookup } from '../../files/lookup.js';
import { taskFilesIn } from '../../files/task-list.js';
import { readNeeds } from '../../files/task-order.js';
import { readPlan, readProse } from '../../lifecycle/plan-source.js';
import { isJson } from '../../plan/list.js';
import { listAt, openItems, tickItems } from '../../plan/own-list.js';
import type { Driver } from '../driver.js';

interface Job {
  readonly driver: Driver;
  readonly effect: CommandEffect;
  readonly lookup: Lookup;
  /** Absolute, as are the outputs, which are in the order that the loader insists on. */
  readonly input: string;
  readonly outputs: readonly string[];
}

const BUILTINS: Readonly<Record<Builtin['name'], (job: Job) => Promise<void> | void>> = {
  'stage-plan': stagePlan,
  'list-items': listItems,
  'check-order': checkOrder,
  tick,
};

const ITEM_FILE = /^item-(\d+)\.md$/;

/** Does a builtin's work, and gives the reason if it has failed. */
export async function runBuiltin(
  driver: Driver,
  effect: CommandEffect,
  builtin: Builtin,
  lookup: Lookup,
): Promise<string | undefined> {
  const input = lookup.find(builtin.input);
  if (input === undefined) return `There is nothing at ${builtin.input}.`;
  const outputs = effect.outputs.map(({ path }) => join(driver.run.directory, path));
  try {
    await BUILTINS[builtin.name]({ driver, effect, lookup, input, outputs });
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/** The plan as one task file. A folder or JSON has no heading of its own, so it is given the run's title. */
function stagePlan({ driver: { run }, input, outputs: [directory] }: Job): void {
  const { name, text, directory: folder } = readPlan(input, basename(input));
  const title = folder || isJson(name, text) ? run.view.started.source?.title : undefined;
  writeText(join(directory!, 'task.md'), title ? `# ${title}\n\n${text}` : text);
}

/** A task file for each open item. A folder with no list is a list itself, of its files. */
async function listItems({ driver: { run }, input, outputs: [directory] }: Job): Promise<void> {
  const files = statSync(input).isDirectory() ? filesUnder(input) : undefined;
  const list = await listAt(run, input, files);
  if (!list && !files) throw new Refusal(`${basename(input)} is no list of tasks. ${whyNoList(readProse(input))}`);
  if (list?.faults?.length) throw new Refusal(list.faults.join(' '));

  const texts =
    list?.items.map(({ text }) => text) ??
    (files ? taskFilesIn(input) : []).map((file) => readProse(join(input, file)));
  if (texts.length === 0) {
    throw new Refusal('The plan has no open list item. Write each task as `- [ ] …`, on a line of its own.');
  }
  texts.forEach((text, index) =>
    writeText(join(directory!, `item-${String(index + 1).padStart(3, '0')}.md`), `${text.trimEnd()}\n`),
  );
}

function whyNoList(json: string): string {
  try {
    JSON.parse(json);
    return 'Give each task a "title", and a "passes" or "status". Or use `build`, whose planner reads any text.';
  } catch (error) {
    return `It is not valid JSON: ${(error as Error).message}`;
  }
}

/** Whoever writes the tasks again starts with an empty directory, so tasks with a fault are put aside to copy from. */
function checkOrder({ input, outputs: [verdict, complaint] }: Job): void {
  if (!statSync(input).isDirectory()) throw new Refusal(`${basename(input)} is not a directory of tasks.`);
  const tasks = readNeeds(input, taskFilesIn(input));
  const faults = [...tasks.flatMap(({ problem }) => problem ?? []), ...orderFaults(tasks)];
  if (tasks.length === 0) faults.push('There is no task file. Hidden files and subfolders do not count.');

  writeText(verdict!, faults.length > 0 ? 'invalid' : tasks.length === 1 ? 'one' : 'several');
  writeText(complaint!, bullets(faults));
  if (faults.length === 0) return;
  const aside = join(dirname(complaint!), 'rejected-tasks');
  rmSync(aside, { recursive: true, force: true });
  cpSync(input, aside, { recursive: true });
}

/** Ticks the item that `list-items` wrote the input from or, where the input is the plan, all that were open. */
async function tick({ driver: { run, host }, effect, lookup, input }: Job): Promise<void> {
  const { list, path } = run.view.started.source ?? {};
  if (!list?.isCommitted) return;

  const isWholePlan = input === join(run.directory, path!);
  const isUnfinished = leftUndone(run.view).some(({ step }) => isWholePlan || step.task === effect.context.taskId);
  const items = (await openItems(run)).filter(
    (_, index) => isWholePlan || index + 1 === Number(ITEM_FILE.exec(basename(input))?.[1]),
  );

  const obstacle = globMatcher(host.settings.protect)(list.location!)
    ? 'the `protect` option covers it'
    : isUnfinished
      ? 'a builder left some of the work undone'
      : await tickItems(run, lookup.worktree, items);
  if (obstacle)
    run.append({
      type: 'warned',
      warning: `Not all of ${list.location} was ticked, because ${obstacle}. Tick what is done by hand.`,
    });
}
