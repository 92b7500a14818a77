import type { StepResult, Waiting } from '../../github/job/job-files.js';
import { findPullRequest } from '../../github/publish/pull-request.js';
import { removeWaiting } from '../../github/sync/waiting.js';
import { keyOf } from '../../github/trigger/conversation.js';
import type { CiFailed, Reviewed } from '../../github/trigger/event.js';
import { mayWrite } from '../../github/trigger/permission.js';
import { readPull } from '../../github/trigger/pull.js';
import { runsOfPull } from '../../github/trigger/thread.js';
import { decideRepeat } from '../../run/lifecycle/decide.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { type Job, openWorkspace, type SignedIn } from '../job/job.js';
import { skipped } from '../job/result.js';
import { carryOut, withHolder } from '../job/runs.js';
import { say } from '../log.js';
import { beganHere } from './plan.js';
import { answeringRefusals } from './reply.js';
import { openerOf, revise, type Subject } from './revise.js';

/** A review that asks for changes. */
export async function runReview(step: SignedIn, { sender, pull, id }: Reviewed): Promise<StepResult> {
  if (!(await mayWrite(step.github, sender))) return skipped(`${sender}, who reviewed, has no write access.`);
  return reviseOurs(await openWorkspace(step), pull, keyOf('review', id));
}

/** The sender is usually a bot. That the pull request is ours is what allows the work. */
export async function runRedCi(step: SignedIn, { branch, commit }: CiFailed): Promise<StepResult> {
  const pull = await findPullRequest(step.github, branch);
  if (pull?.state !== 'open') return skipped(`${branch} has no open pull request.`);
  return reviseOurs(await openWorkspace(step), pull.number, keyOf('ci', commit));
}

async function reviseOurs(job: Job, pull: number, key: string): Promise<StepResult> {
  const subject = await subjectOf(job, pull);
  const latest = subject.runs.at(-1);
  if (!latest || !openerOf(subject) || !subject.pull.isOpen)
    return skipped(`#${pull} is no open pull request of Gantry's.`);
  const owner = otherOwner(job, latest);
  if (owner) return skipped(`The run here belongs to ${owner}.`);

  if (latest.view.origin.revises && beganHere(job, latest))
    return carryOut(job, decideRepeat(await withHolder(job, latest)), {});
  return answeringRefusals(job, { thread: pull, slot: key }, () => revise(job, subject, { keys: [key] }));
}

/** Works on what was asked while the run that has just ended as `result` had the pull request. */
export async function runWaiting(step: SignedIn, { pull, keys }: Waiting, result: StepResult): Promise<StepResult> {
  const job = await openWorkspace(step);
  const subject = await subjectOf(job, pull);
  say(result.message);
  // Configuration comes from the base, and a session may have left some that git ignores.
  await job.checkout.removeUntracked('.gantry');
  await removeWaiting(job.remote, pull, keys);
  const asker = { thread: pull, slot: `waiting-${keys[0]}` };
  const next = subject.pull.isOpen && (await answeringRefusals(job, asker, () => revise(job, subject, { keys })));
  return next && next.status !== 'skipped' ? next : { ...result, waiting: undefined };
}

/** Every workflow hears an event, and only the one that began the latest run answers. */
export function otherOwner({ runner }: Job, latest: StoredRun | undefined): string | undefined {
  const owner = latest?.view.origin.workflow;
  return owner && owner !== runner.workflow ? owner : undefined;
}

export async function subjectOf(job: Job, number: number): Promise<Subject> {
  const pull = await readPull(job.github, number);
  return { pull, runs: await runsOfPull(job, pull) };
}
