import type { Entry } from './events.js';
import type { Decorated, Pause, Question, Stop } from './run-events.js';
import type { Halt, RunView, Spend, StepView, TaskView } from './run-view.js';
import type { TaskStarted, ThreadEvent } from './thread-events.js';

export function viewOf(entries: readonly Entry[]): RunView {
  const [started, ...rest] = entries;
  if (started?.type !== 'started') throw new Error('A ledger begins with its "started" event.');

  const view: RunView = {
    started,
    startedAt: started.at,
    updatedAt: started.at,
    status: 'running',
    settings: started.settings,
    config: started.config,
    origin: started.origin,
    jobs: [],
    head: started.base,
    spent: { sessions: 0 },
    spentByMonth: {},
    spentBefore: { sessions: 0 },
    about: { tasks: {} },
    tasks: new Map(),
    topTasks: [],
    steps: [],
    stepsByKey: new Map(),
    running: new Map(),
    halts: [],
    merges: [],
    integrations: [],
    warnings: [],
    ignoredFiles: [],
    notes: [],
    noteIds: new Set(),
  };
  for (const entry of rest) extendView(view, entry);
  return view;
}

/** The stop or pause that is in force. */
export function currentHalt(view: RunView): Halt | undefined {
  return view.status === 'stopped' || view.status === 'paused' ? view.halts.at(-1) : undefined;
}

/** The question that the run is paused at. */
export function openQuestion(view: RunView): Question | undefined {
  return currentHalt(view)?.pause?.question;
}

/** Changes the view in place, so that following a long run costs the same for each event. */
export function extendView(view: RunView, entry: Entry): void {
  view.updatedAt = entry.at;
  if ('thread' in entry) return extendThread(view, entry);

  switch (entry.type) {
    case 'opened':
      if (view.jobs.at(-1) !== entry.job) view.jobs.push(entry.job);
      view.settings = entry.settings;
      view.config = entry.config ?? view.config;
      view.origin = { ...view.origin, ...entry.origin };
      if (view.status === 'paused') view.status = 'running';
      return;
    case 'paused':
      return halt(view, entry.at, { pause: entry.pause });
    case 'stopped':
      return halt(view, entry.at, { stop: entry.stop });
    case 'resumed': {
      const last = view.halts.at(-1);
      if (last) last.resumed = { ...last.resumed, ...entry };
      if (entry.note) view.notes.push(entry.note);
      if (entry.freshBudgets) view.spentBefore = { ...view.spent };
      if (view.status !== 'complete') view.status = 'running';
      return;
    }
    case 'noted':
      view.notes.push(entry.text);
      view.noteIds.add(entry.id);
      return;
    case 'pull-request':
      view.pull = { number: entry.number, url: entry.url };
      return;
    case 'completed':
      view.status = 'complete';
      view.completed = { ...entry, green: entry.green && view.ci?.state !== 'red' };
      return;
    case 'branch-moved':
      view.head = entry.commit;
      view.ci = undefined;
      return;
    case 'ci':
      view.ci = entry;
      return;
    case 'integrated':
      view.integrations.push(entry);
      return;
    case 'decorated':
      return decorate(view, entry);
    case 'ignored-files':
      view.ignoredFiles = entry.files;
      return;
    case 'warned':
      if (!view.warnings.includes(entry.warning)) view.warnings.push(entry.warning);
      return;
    case 'started':
      return;
  }
}

function extendThread(view: RunView, entry: ThreadEvent & Entry): void {
  const step = view.stepsByKey.get(entry.key);
  switch (entry.type) {
    case 'step-started':
      // The spread comes last: V8 is many times slower to add keys to an object that began as a copy.
      return startStep(view, {
        job: view.jobs.at(-1),
        startedAt: entry.at,
        status: 'running',
        head: entry.commit,
        ...entry,
      });
    case 'step-ended':
      if (!step) return;
      endStep(view, step, entry.at, entry.costUsd);
      step.status = entry.outcome;
      step.result = entry;
      step.head = entry.commit ?? step.head;
      return;
    case 'step-interrupted':
      if (!step) return;
      endStep(view, step, entry.at, entry.costUsd);
      step.status = 'interrupted';
      step.interruption = entry;
      if (entry.refused && step.kind === 'agent') for (const total of totalsAt(view, step.startedAt)) total.sessions--;
      return;
    case 'reworded':
      if (step) step.head = entry.commit;
      return;
    case 'task-started':
      return startTask(view, entry);
    case 'task-ended': {
      const task = view.tasks.get(entry.id);
      if (task)
        Object.assign(task, { status: entry.status, reason: entry.reason, commit: entry.commit, endedAt: entry.at });
      return;
    }
    case 'merge-derived':
      view.merges.push(entry);
      return;
    default:
      return;
  }
}

/** A task and all that enclose it, innermost first. */
export function lineage(view: RunView, id: string | undefined): TaskView[] {
  const task = id === undefined ? undefined : view.tasks.get(id);
  return task ? [task, ...lineage(view, task.parent)] : [];
}

function startStep(view: RunView, step: StepView): void {
  view.steps.push(step);
  view.stepsByKey.set(step.key, step);
  view.running.set(step.thread, step);
  if (step.kind === 'agent') for (const total of totalsAt(view, step.startedAt)) total.sessions++;

  const tasks = lineage(view, step.task);
  tasks[0]?.steps.push(step);
  // A resume reopens the tasks that the stop had ended.
  for (const task of tasks) Object.assign(task, { status: 'running', reason: undefined, endedAt: undefined });
}

function endStep(view: RunView, step: StepView, at: string, costUsd: number | undefined): void {
  step.endedAt = at;
  view.running.delete(step.thread);
  spend(view, costUsd);
}

function startTask(view: RunView, entry: TaskStarted & ThreadEvent & Entry): void {
  const { id, parent, thread, directory, file, parallel, upcoming } = entry;
  const task: TaskView = {
    id,
    name: parent === undefined ? id : id.slice(parent.length + 1),
    parent,
    thread,
    directory,
    file,
    parallel,
    upcoming,
    status: 'running',
    startedAt: entry.at,
    children: [],
    steps: [],
  };
  const siblings = view.tasks.get(parent ?? '')?.children ?? view.topTasks;
  // A task that failed before its first step is opened again under the same id.
  const earlier = view.tasks.get(id);
  if (earlier) siblings.splice(siblings.indexOf(earlier), 1);
  view.tasks.set(id, task);
  siblings.push(task);
}

function halt(view: RunView, at: string, cause: { stop: Stop } | { pause: Pause }): void {
  view.halts.push({ ...cause, number: view.halts.length + 1, at, afterSteps: view.steps.length });
  view.status = 'stop' in cause ? 'stopped' : 'paused';
  if (!('stop' in cause)) return;

  for (const task of lineage(view, cause.stop.task)) {
    if (task.status === 'running') Object.assign(task, { status: 'failed', endedAt: at });
  }
}

function decorate(view: RunView, { costUsd, summary, stopCard, about, description, objection }: Decorated): void {
  spend(view, costUsd);
  view.description = description ?? view.description;
  const step = summary && view.stepsByKey.get(summary.key);
  if (step) step.summary = summary.text;
  const coached = objection && view.stepsByKey.get(objection.key);
  if (coached) (coached.objections ??= []).push(objection.text);
  const last = view.halts.at(-1);
  if (last && stopCard) last.card = stopCard;
  if (about) {
    // A later pass names its own tasks, but the run keeps its first name.
    const { title = about.title, description: blurb = about.description } = view.about;
    view.about = { title, description: blurb, tasks: { ...view.about.tasks, ...about.tasks } };
  }
}

function spend(view: RunView, costUsd: number | undefined): void {
  if (costUsd === undefined) return;
  for (const total of totalsAt(view, view.updatedAt)) total.costUsd = (total.costUsd ?? 0) + costUsd;
}

/** The run's total, and that of the month of a ledger's time. */
function totalsAt(view: RunView, at: string): Spend[] {
  return [view.spent, (view.spentByMonth[monthOf(at)] ??= { sessions: 0 })];
}

export function monthOf(time: string | number): string {
  return (typeof time === 'string' ? time : new Date(time).toISOString()).slice(0, 'YYYY-MM'.length);
}
