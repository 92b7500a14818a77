import type { StepResult } from '../../github/job/job-files.js';
import { amendRemoteRun, requestRemoteHalt } from '../../github/sync/sync.js';
import { HELP, splitBudgets } from '../../github/trigger/command.js';
import { keyOf, requestOf } from '../../github/trigger/conversation.js';
import type { Commented } from '../../github/trigger/event.js';
import { mayWrite } from '../../github/trigger/permission.js';
import { runsOfIssue } from '../../github/trigger/thread.js';
import { currentHalt, openQuestion } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { leaveNoteOn, newNote } from '../../run/lifecycle/notes.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { abort, approve } from '../../run/lifecycle/operator.js';
import { type Job, openWorkspace, type SignedIn } from '../job/job.js';
import { skipped } from '../job/result.js';
import { continueRun, describeBusy, showRun, withHolder } from '../job/runs.js';
import { warn } from '../log.js';
import { otherOwner, subjectOf } from './pull-events.js';
import { answeringRefusals, reply } from './reply.js';
import { runRequest, whyNotOnIssue, whyNotOnPull } from './request.js';
import { restart } from './restart.js';
import { resumeRun } from './resume.js';

/** A `/gantry` comment. Every workflow that listens to comments gets it, and only the one that owns the run answers. */
export async function runCommand(step: SignedIn, comment: Commented): Promise<StepResult> {
  const { sender, thread, command } = comment;
  const allowed = await mayWrite(step.github, sender);
  const stranger = skipped(`${sender} has no write access.`);
  // Someone who answers the run's own question should learn why that did nothing.
  if (!allowed && command.verb !== 'approve') return stranger;

  const job = await openWorkspace(step);
  const subject = comment.onPullRequest ? await subjectOf(job, thread) : undefined;
  const runs = subject?.runs ?? (await runsOfIssue(job, thread));
  const stored = runs.at(-1);
  const owner = otherOwner(job, stored);
  if (owner) return skipped(`The run here belongs to ${owner}.`);

  if (!allowed) {
    const slot = `stranger-${sender}`;
    if (stored)
      await reply(job, { thread, slot }, `Only someone with write access can answer, and \`${sender}\` has none.`);
    return stranger;
  }

  const asker = { thread, slot: keyOf('comment', comment.id) };
  const decline = async (markdown: string): Promise<StepResult> => {
    // With no run to own it, every workflow gets this far. The one whose reaction is new answers.
    if (await react(job, comment.id, 'confused')) await reply(job, asker, markdown);
    return skipped(markdown === HELP ? 'The comment is no command that Gantry knows.' : markdown);
  };
  const accept = async (work: () => Promise<StepResult>): Promise<StepResult> => {
    await react(job, comment.id, 'eyes');
    return answeringRefusals(job, asker, work);
  };

  if (command.verb === 'help') return decline(HELP);
  const request = requestOf(comment.id, sender, command, comment.at);
  if (!request) return stored ? accept(() => execute(job, stored, comment)) : decline(noRunHere(job, comment));

  const obstacle = subject ? await whyNotOnPull(job, subject) : whyNotOnIssue(comment);
  return obstacle ? decline(obstacle) : accept(() => runRequest(job, comment, request, runs, subject));
}

async function execute(job: Job, stored: StoredRun, comment: Commented): Promise<StepResult> {
  const { verb, text } = comment.command;
  const { id, view } = stored;
  const by = comment.sender;
  if (view.status === 'complete' && verb !== 'restart') {
    // It may have been finished on someone's own machine, which posts no reports.
    if (verb === 'resume') return showRun(job, stored);
    throw new Refusal(`Run ${id} is complete. To change its work, use \`/gantry revise [note]\` on its pull request.`);
  }

  if (verb === 'note') return leaveNote(job, stored, comment);

  const { holder } = await withHolder(job, stored);
  if (verb === 'pause' || verb === 'abort') return holder ? requestHalt(job, id, verb) : halt(job, stored, comment);
  if (holder) {
    throw new Refusal(`${describeBusy(id, holder)}\nWait for it, or use \`/gantry pause\` first.`);
  }

  if (verb === 'restart') return restart(job, stored);
  if (verb === 'approve') {
    if (!openQuestion(view)) throw new Refusal(`Run ${id} has asked no question. To continue, use \`/gantry resume\`.`);
    const [, value, note] = /^(\S*)\s*([^]*)$/.exec(text) ?? [];
    const answer = { value: value || undefined, note: note || undefined, by };
    return continueRun(job, stored, { byPerson: true, steer: (run) => approve(run, answer) });
  }

  return resumeRun(job, stored, { ...splitBudgets(text), by });
}

async function leaveNote(job: Job, { id }: StoredRun, comment: Commented): Promise<StepResult> {
  // With the comment's own time and id, a job that runs again leaves no second note.
  const noteId = `${Date.parse(comment.at ?? '') || 0}-${comment.id}`;
  await leaveNoteOn(job.remote, id, newNote(job.storage, comment.command.text, comment.sender, noteId));
  return { status: 'skipped', message: `Every later session of run ${id} will see the note.`, outputs: { run: id } };
}

async function requestHalt({ remote }: Job, id: string, request: 'pause' | 'abort'): Promise<StepResult> {
  await requestRemoteHalt(remote, id, request);
  const status = request === 'pause' ? 'paused' : 'stopped';
  return { status, message: `Run ${id} will be ${status} at its next boundary.`, outputs: { run: id } };
}

/** This job did what was asked of it, so its step passes. */
async function halt(job: Job, stored: StoredRun, { command, sender }: Commented): Promise<StepResult> {
  const { stop, pause } = currentHalt(stored.view) ?? {};
  const needless =
    command.verb === 'abort' ? stop?.kind === 'aborted' : pause?.question || pause?.reason === 'operator';
  if (needless) return skipped(`Run ${stored.id} is ${stored.view.status} already.`, stored.view);

  const note = `${sender} asked for it. ${command.text}`.trim();
  const amended = await amendRemoteRun(job.storage, job.remote, stored, (run) =>
    command.verb === 'abort' ? abort(run, note) : run.append({ type: 'paused', pause: { reason: 'operator', note } }),
  );
  return { ...(await showRun(job, amended)), fails: false };
}

function noRunHere({ inputs }: Job, { onPullRequest }: Commented): string {
  return onPullRequest
    ? 'Gantry has no run for this pull request. To start one, say what to do: `/gantry <a sentence>`.'
    : `Gantry has no run for this issue. To start one, add the label \`${inputs.label}\`, or say what to do: \`/gantry <a sentence>\`.`;
}

/** False when that reaction of ours was there already. */
async function react({ github }: Job, id: number, content: 'eyes' | 'confused'): Promise<boolean> {
  try {
    const { octokit, repo } = github;
    return (await octokit.rest.reactions.createForIssueComment({ ...repo, comment_id: id, content })).status === 201;
  } catch (error) {
    warn(`Gantry could not acknowledge the comment: ${(error as Error).message}`);
    return true;
  }
}
