import type { StepResult } from '../../github/job/job-files.js';
import type { Request } from '../../github/trigger/conversation.js';
import type { Commented } from '../../github/trigger/event.js';
import { isSettled, keysGivenTo } from '../../github/trigger/feedback.js';
import { isProtected } from '../../github/trigger/pull.js';
import { Refusal } from '../../pattern/refusal.js';
import { code } from '../../report/markdown/text.js';
import { decideRepeat } from '../../run/lifecycle/decide.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { PROMPT_PATTERN } from '../../run/lifecycle/prompt-plan.js';
import type { Job } from '../job/job.js';
import { skipped } from '../job/result.js';
import { carryOut, withHolder } from '../job/runs.js';
import { runOnIssue } from './issue.js';
import { beganHere } from './plan.js';
import { resumeRun } from './resume.js';
import { isBusy, openerOf, revise, type Subject } from './revise.js';

/** A sentence, `revise` or `update`. `runs` are those of its issue or, with a `subject`, of its pull request. */
export async function runRequest(
  job: Job,
  comment: Commented,
  request: Request,
  runs: readonly StoredRun[],
  subject?: Subject,
): Promise<StepResult> {
  const latest = runs.at(-1);
  if (latest && keysGivenTo(runs.map(({ view }) => view)).has(request.key)) {
    return beganHere(job, latest)
      ? carryOut(job, decideRepeat(await withHolder(job, latest)), {})
      : skipped('A run has been given this comment already.', latest.view);
  }

  // Words to a run that has halted halfway are for that run: to begin another would pay for its work twice.
  const isUnfinished = latest && latest.view.origin.trigger !== 'revise' && !isSettled(latest.view);
  if (isUnfinished && request.verb === 'request' && !(await isBusy(job, latest))) {
    return resumeRun(job, latest, { by: request.author, request });
  }
  if (subject) return revise(job, subject, { keys: [request.key], request });
  if (isUnfinished) {
    throw new Refusal(`Run ${latest.id} is still going. Ask on its pull request, where a request waits its turn.`);
  }

  // The workflow's other parameters are for the pattern that it names.
  const { baseline } = job.inputs.parameters;
  const inputs = { ...job.inputs, parameters: baseline ? { baseline } : ({} as Record<string, string>) };
  return runOnIssue(
    { ...job, inputs },
    {
      issue: comment.issue,
      askedAt: comment.at,
      request: request.text,
      pattern: PROMPT_PATTERN,
      origin: { feedback: { keys: [request.key], threads: [] } },
    },
  );
}

export function whyNotOnIssue({ command, issue }: Commented): string | undefined {
  if (command.verb !== 'request')
    return `\`/gantry ${command.verb}\` works only on a pull request. Here, say what to do: \`/gantry <a sentence>\`.`;
  return issue.state === 'closed' ? 'This issue is closed. Reopen it, and ask again.' : undefined;
}

export async function whyNotOnPull({ github, remote }: Job, subject: Subject): Promise<string | undefined> {
  const { isOpen, isFork, branch } = subject.pull;
  const elsewhere = 'Put the work on another branch of this repository, open a pull request from that, and ask there.';
  if (!isOpen) return 'This pull request is closed. Reopen it and ask again, or ask on an issue.';
  if (isFork)
    return `Gantry does not work on a pull request from a fork: its code would run with this repository's keys. ${elsewhere}`;
  if (openerOf(subject)) return undefined;

  if (branch === (await remote.defaultBranch()))
    return `Gantry does not push to ${code(branch)}, the default branch. ${elsewhere}`;
  return (await isProtected(github, branch))
    ? `Gantry does not push to ${code(branch)}, which is protected. ${elsewhere}`
    : undefined;
}
