import type { StepResult } from '../../github/job/job-files.js';
import { addWaiting } from '../../github/sync/waiting.js';
import { keyOf } from '../../github/trigger/conversation.js';
import { explain } from '../../github/trigger/failed-checks.js';
import {
  asksForChange,
  type Feedback,
  isSettled,
  keysGivenTo,
  NO_FEEDBACK,
  recordOf,
} from '../../github/trigger/feedback.js';
import type { Pull } from '../../github/trigger/pull.js';
import { revisionPlan, updatePlan } from '../../github/trigger/revision-plan.js';
import { revisionName, runsOfPull } from '../../github/trigger/thread.js';
import type { RunOrigin } from '../../ledger/origin.js';
import { failedTasks, isHandover } from '../../ledger/queries.js';
import { currentHalt } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { code } from '../../report/markdown/text.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { nextGeneration, runId } from '../../run/store/identity.js';
import { PROJECT_GATE } from '../../run/store/layout.js';
import { enterHome } from '../job/home.js';
import type { Job } from '../job/job.js';
import { skipped } from '../job/result.js';
import { startRun, withHolder } from '../job/runs.js';
import { whyNoRepair } from './ci-repair.js';
import { type Asked, readBackground, readFeedback, redChecks, type Tips } from './feedback.js';
import { draftInJob, scriptOf } from './plan.js';
import { reply } from './reply.js';

/** An open pull request whose branch Gantry may push to, with the runs that have worked on it, oldest first. */
export interface Subject {
  readonly pull: Pull;
  readonly runs: readonly StoredRun[];
}

/** `lost` when another job was first to claim the run. */
type Outcome = StepResult | 'lost';
type Reason = NonNullable<RunOrigin['revision']>;

/**
 * Starts one run for all that is open on the pull request. Whatever is asked while another job has the branch waits
 * for that job, so only one pays at a time, and nothing is lost.
 */
export async function revise(job: Job, subject: Subject, asked: Asked): Promise<StepResult> {
  const { pull, runs } = subject;
  const latest = runs.at(-1);
  const given = keysGivenTo(runs.map(({ view }) => view));
  const keys = asked.keys.filter((key) => !given.has(key));
  if (keys.length === 0) return skipped('A run has been given this already.', latest?.view);

  const askAgain = async (): Promise<StepResult> => revise(job, { pull, runs: await runsOfPull(job, pull) }, asked);
  if (!latest || !(await isBusy(job, latest))) {
    const result = await startRevision(job, subject, { ...asked, keys });
    return result === 'lost' ? askAgain() : result;
  }

  await addWaiting(job.remote, pull.number, keys, latest.id);
  // The other job may have ended, and looked, before that arrived.
  const now = (await runsOfPull(job, pull)).at(-1);
  if (now?.id !== latest.id || !(await isBusy(job, now))) return askAgain();

  const next = `Run ${code(latest.id)} is still going. This is next, once that is complete or is resumed.`;
  if (asked.request) await reply(job, { thread: pull.number, slot: asked.request.key }, next);
  return skipped(next, latest.view);
}

/** Between two jobs of a run, nobody holds it. */
export async function isBusy(job: Job, run: StoredRun): Promise<boolean> {
  const halt = currentHalt(run.view);
  const isBetweenJobs = halt !== undefined && isHandover(halt) && halt.pause?.reason !== run.view.origin.keepsThrough;
  return isBetweenJobs || (await withHolder(job, run)).holder !== undefined;
}

/** The run that opened the pull request. Someone else's has none. */
export function openerOf({ runs: [first] }: Subject): StoredRun | undefined {
  return first?.view.origin.trigger === 'revise' ? undefined : first;
}

async function startRevision(job: Job, subject: Subject, asked: Asked): Promise<Outcome> {
  const { pull, runs } = subject;
  const [opener, latest, views] = [openerOf(subject), runs.at(-1), runs.map(({ view }) => view)];
  const [head, base] = await Promise.all([job.remote.tip(pull.branch), job.remote.tip(pull.base)]);
  if (!head || !base) throw new Refusal(`The branch ${head ? pull.base : pull.branch} is gone. Restore it first.`);
  const tips = { head, base };

  const byPeople = asked.keys.filter((key) => !key.startsWith(keyOf('ci', '')));
  if (byPeople.length === 0 && !(asked.keys.includes(keyOf('ci', head)) && latest?.view.status === 'complete')) {
    return skipped('CI failed on a commit that is not the finished head of the pull request.');
  }
  if (opener && opener.view.status !== 'complete' && !asked.request) {
    const advice = `Run ${code(opener.id)} has halted. Comment \`/gantry resume\`, and its agents get this review.`;
    await reply(job, { thread: pull.number, slot: byPeople[0]! }, advice);
    return skipped(advice);
  }
  if (opener) insistOnFinished(opener);

  const failed = await redChecks(job, tips, opener);
  const noRepair = byPeople.length === 0 && whyNoRepair(views, head, failed, job.inputs.maxCiRepairs);
  if (noRepair) {
    if (noRepair.card) await reply(job, { thread: pull.number, slot: `ci-${latest?.id}` }, noRepair.card);
    return skipped(noRepair.why);
  }

  const open = await readFeedback(job, pull.number, views.filter(isSettled), asked);
  const updates = open.requests.filter(({ verb }) => verb === 'update');
  if (byPeople.length > 0 && byPeople.every((key) => updates.some((update) => update.key === key))) {
    return startUpdate(job, subject, tips, { ...NO_FEEDBACK, requests: updates });
  }

  const worthShowing = failed.filter(({ failsOnBase }) => byPeople.length > 0 || !failsOnBase);
  const feedback = { ...open, failures: await explain(job.github, job.workflows, worthShowing) };
  if (asksForChange(feedback))
    return start(job, subject, tips, byPeople.length > 0 ? 'request' : 'ci', feedback, byPeople);
  if (!asked.request) return skipped('Nothing on the pull request is left to work on.');
  throw new Refusal(
    'There is no open review comment and no failed check. Say what to change: `/gantry revise [note]`.',
  );
}

async function startUpdate(job: Job, subject: Subject, tips: Tips, feedback: Feedback): Promise<Outcome> {
  const { pull, runs } = subject;
  const latest = runs.at(-1);
  if (latest && openerOf(subject)) insistOnFinished(latest);

  await job.remote.connect(tips.head, tips.base);
  if (latest?.view.ci?.state === 'red' || !(await job.remote.repository.isAncestor(tips.base, tips.head))) {
    return start(job, subject, tips, 'update', feedback, []);
  }
  const upToDate = `The branch has all of ${code(pull.base)} already.`;
  await reply(job, { thread: pull.number, slot: feedback.requests.at(-1)!.key }, upToDate);
  return skipped(upToDate);
}

/** A green revision marks the pull request ready, which must not vouch for work that never was. */
function insistOnFinished({ id, view }: StoredRun): void {
  if (view.status === 'complete' && failedTasks(view).length === 0) return;
  const remedy =
    view.status === 'complete'
      ? 'Use `/gantry restart`.'
      : 'Use `/gantry resume [note]`, which passes the feedback here on to it.';
  throw new Refusal(`Run ${id} is not complete and green. ${remedy}`);
}

async function start(
  job: Job,
  subject: Subject,
  tips: Tips,
  revision: Reason,
  feedback: Feedback,
  asked: readonly string[],
): Promise<Outcome> {
  const { pull, runs } = subject;
  const [opener, latest] = [openerOf(subject), runs.at(-1)];
  const taken = recordOf(feedback, { keys: asked, threads: [] });
  const background = await readBackground(job, pull, tips, opener);
  const [selector, text] =
    revision === 'update'
      ? ['update-branch', updatePlan(background)]
      : ['revise', revisionPlan(background, feedback, taken)];

  const home = await enterHome(job, pull.base);
  const name = revisionName(pull.number);
  const draft = await draftInJob(job, { selector, source: { path: `${name}.md`, text }, parameters: {} });
  // The id follows from the runs so far and from nothing else, so that two jobs that start at once claim the same one.
  const first = runId(name, 'revise', '');
  const previous = runs.findLast(({ id }) => id.startsWith(first));
  const mergesBase = feedback.requests.some(({ verb }) => verb === 'update');
  const result = await startRun(job, draft, {
    id: previous ? nextGeneration(previous.id) : first,
    home,
    origin: {
      trigger: 'revise',
      pull: pull.number,
      revision,
      feedback: taken,
      ...(opener ? { revises: opener.id } : { foreign: true, mergesBase }),
    },
    onto: { branch: pull.branch, commit: tips.head },
    settings: latest?.view.started.settings,
    supply: latest && scriptOf(latest, PROJECT_GATE),
  });
  return result.status === 'skipped' ? 'lost' : result;
}
