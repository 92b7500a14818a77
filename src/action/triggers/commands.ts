import type { StepResult } from '../../github/job/job-files.js';
import { amendRemoteRun, requestRemoteHalt } from '../../github/sync/sync.js';
import { HELP, splitBudgets } from '../../github/trigger/command.js';
import type { Commented } from '../../github/trigger/event.js';
import { mayWrite } from '../../github/trigger/permission.js';
import { runOfThread } from '../../github/trigger/thread.js';
import { currentHalt, openQuestion } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { abort, approve, resume } from '../../run/lifecycle/operator.js';
import { type Job, openWorkspace, type SignedIn } from '../job/job.js';
import { skipped } from '../job/result.js';
import { continueRun, describeBusy, showRun, withHolder } from '../job/runs.js';
import { warn } from '../log.js';
import { answeringRefusals, reply } from './reply.js';
import { restart, revise } from './successors.js';

/** A `/gantry` comment. Every workflow that listens to comments gets it, and only the one that owns the run answers. */
export async function runCommand(step: SignedIn, comment: Commented): Promise<StepResult> {
  const { sender, thread, command } = comment;
  const allowed = await mayWrite(step.github, sender);
  const stranger = skipped(`${sender} has no write access.`);
  // Someone who answers the run's own question should learn why that did nothing.
  if (!allowed && command.verb !== 'approve') return stranger;

  const job = await openWorkspace(step);
  const stored = await runOfThread(job, comment);
  const owner = stored && stored.view.origin.workflow;
  if (owner && owner !== job.runner.workflow) return skipped(`The run here belongs to ${owner}.`);

  if (!allowed) {
    const slot = `stranger-${sender}`;
    if (stored)
      await reply(job, { thread, slot }, `Only someone with write access can answer, and \`${sender}\` has none.`);
    return stranger;
  }

  const asker = { thread, slot: `comment-${comment.id}` };
  if (command.verb === 'help' || !stored) {
    // With no run to own it, every workflow gets this far. The one whose reaction is new answers.
    const isFirst = await react(job, comment.id, 'confused');
    if (isFirst) await reply(job, asker, command.verb === 'help' ? HELP : noRunHere(job, comment));
    return skipped(stored ? 'The comment is no command that Gantry knows.' : `#${thread} has no run.`);
  }
  await react(job, comment.id, 'eyes');
  return answeringRefusals(job, asker, () => execute(job, stored, comment));
}

async function execute(job: Job, stored: StoredRun, comment: Commented): Promise<StepResult> {
  const { verb, text } = comment.command;
  const { id, view } = stored;
  const by = comment.sender;
  if (view.status === 'complete' && verb !== 'revise' && verb !== 'restart') {
    // It may have been finished on someone's own machine, which posts no reports.
    if (verb === 'resume') return showRun(job, stored);
    throw new Refusal(`Run ${id} is complete. To change its work, use \`/gantry revise [note]\` on its pull request.`);
  }

  const { holder } = await withHolder(job, stored);
  if (verb === 'pause' || verb === 'abort') return holder ? requestHalt(job, id, verb) : halt(job, stored, comment);
  if (holder) {
    throw new Refusal(`${describeBusy(id, holder)}\nWait for it, or use \`/gantry pause\` first.`);
  }

  if (verb === 'restart') return restart(job, stored);
  if (verb === 'revise') return revise(job, stored, comment);
  if (verb === 'approve') {
    if (!openQuestion(view)) throw new Refusal(`Run ${id} has asked no question. To continue, use \`/gantry resume\`.`);
    const [, value, note] = /^(\S*)\s*([^]*)$/.exec(text) ?? [];
    const answer = { value: value || undefined, note: note || undefined, by };
    return continueRun(job, stored, { byPerson: true, steer: (run) => approve(run, answer) });
  }

  const question = openQuestion(view);
  if (question)
    throw new Refusal(`Run ${id} waits for an answer: \`/gantry approve ${question.values.join('|')} [note]\`.`);
  const { budgets, note } = splitBudgets(text);
  return continueRun(job, stored, {
    byPerson: true,
    budgets,
    steer: (run) => resume(run, { note: note || undefined, by }),
  });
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
    ? 'Gantry has no run for this pull request. Start one from the Actions tab, or from a labelled issue.'
    : `Gantry has no run for this issue. To start one, add the label \`${inputs.label}\`.`;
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
