import { join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import type { StepResult } from '../../github/job/job-files.js';
import { findPullRequest } from '../../github/publish/pull-request.js';
import { listWaiting } from '../../github/sync/waiting.js';
import type { Request } from '../../github/trigger/conversation.js';
import { type Feedback, isSettled, NO_FEEDBACK, recordOf } from '../../github/trigger/feedback.js';
import { readPull } from '../../github/trigger/pull.js';
import { feedbackText } from '../../github/trigger/revision-plan.js';
import { runsOfPull } from '../../github/trigger/thread.js';
import type { Budgets } from '../../ledger/origin.js';
import { openQuestion } from '../../ledger/view.js';
import { Refusal } from '../../pattern/refusal.js';
import { bound } from '../../prompt/bound.js';
import { OPERATOR_NOTE_CHARS } from '../../prompt/preamble.js';
import { joinBlocks } from '../../prompt/template.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { resume } from '../../run/lifecycle/operator.js';
import type { Job } from '../job/job.js';
import { continueRun } from '../job/runs.js';
import { warn } from '../log.js';
import { readFeedback } from './feedback.js';

interface Resumption {
  readonly by: string;
  readonly note?: string;
  readonly budgets?: Budgets;
  /** The comment in plain words that resumes the run. */
  readonly request?: Request;
}

/** A person continues a run. Its agents get their note, and all that was said on its pull request meanwhile. */
export async function resumeRun(
  job: Job,
  stored: StoredRun,
  { by, note = '', budgets, request }: Resumption,
): Promise<StepResult> {
  const question = openQuestion(stored.view);
  if (question) {
    throw new Refusal(`Run ${stored.id} waits for an answer: \`/gantry approve ${question.values.join('|')} [note]\`.`);
  }

  const found = await newFeedback(job, stored, request).catch((error: Error) => {
    warn(`Gantry could not read the feedback on the pull request, and continues without: ${error.message}`);
  });
  const feedback = found ?? { ...NO_FEEDBACK, requests: request ? [request] : [] };
  const taken = recordOf(feedback, stored.view.origin.feedback);
  const text = joinBlocks([note, feedbackText(feedback, taken)]);

  return continueRun(job, stored, {
    byPerson: true,
    budgets,
    feedback: taken,
    steer(run) {
      const file = `feedback-${run.view.halts.length}.md`;
      if (text.length > OPERATOR_NOTE_CHARS) writeText(join(run.directory, file), job.redactor.redact(text));
      resume(run, { note: bound(text, OPERATOR_NOTE_CHARS, `the orchestration directory's ${file}`) || undefined, by });
    },
  });
}

/** An update is left waiting, since a builder can do nothing with it. */
async function newFeedback(job: Job, { id, view }: StoredRun, request?: Request): Promise<Feedback | undefined> {
  const pull = await findPullRequest(job.github, view.started.branch);
  if (!pull || view.origin.revision === 'update') return undefined;

  const runs = await runsOfPull(job, await readPull(job.github, pull.number));
  const settled = runs.filter((run) => run.id === id || isSettled(run.view)).map((run) => run.view);
  const keys = [...(await listWaiting(job.remote, pull.number)), ...(request ? [request.key] : [])];
  const feedback = await readFeedback(job, pull.number, settled, { keys, request });
  return { ...feedback, requests: feedback.requests.filter(({ verb }) => verb !== 'update') };
}
