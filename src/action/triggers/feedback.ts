import { mergeBase } from '../../git/history.js';
import { writeDiff } from '../../git/diff.js';
import { messageOf } from '../../github/publish/failures.js';
import { readConversation, type Request } from '../../github/trigger/conversation.js';
import { type FailedCheck, failedChecks } from '../../github/trigger/failed-checks.js';
import { type Feedback, openFeedback } from '../../github/trigger/feedback.js';
import type { Pull } from '../../github/trigger/pull.js';
import type { Background } from '../../github/trigger/revision-plan.js';
import type { RunView } from '../../ledger/run-view.js';
import { readEnds } from '../../run/files/read-ends.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { readPlan } from '../../run/lifecycle/plan-source.js';
import type { Job } from '../job/job.js';
import { warn } from '../log.js';
import { join } from 'node:path';

/** What has made a job look at a pull request. */
export interface Asked {
  /** Of comments, reviews and red commits. */
  readonly keys: readonly string[];
  /** The event's own copy of its comment, which a later edit does not change. */
  readonly request?: Request;
}

/** A pull request's two sides, as the server has them. */
export interface Tips {
  readonly head: string;
  readonly base: string;
}

const DIFF_BYTES = 30_000;

/** What people have said on the pull request that none of the `settled` runs was given. */
export async function readFeedback(
  job: Job,
  pull: number,
  settled: readonly RunView[],
  asked: Asked,
): Promise<Feedback> {
  const said = await readConversation(job.github, pull, job.inputs.trustedBots);
  const { request } = asked;
  const others = said.requests.filter(({ key }) => key !== request?.key);
  return openFeedback({ ...said, requests: request ? [...others, request] : others }, settled, asked.keys);
}

/** CI may still be running on the base's tip, so the commit that the first run began from speaks for it then. */
export function redChecks({ github, runner }: Job, { head, base }: Tips, first?: StoredRun): Promise<FailedCheck[]> {
  const began = first && !first.view.origin.foreign ? [first.view.started.base] : [];
  return failedChecks(github, { head, bases: [base, ...began] }, runner.job).catch((error: unknown) => {
    warn(`Gantry could not read the checks, and continues without: ${messageOf(error)}`);
    return [];
  });
}

/** `opener` is the run that opened the pull request, if one did. */
export async function readBackground({ remote }: Job, pull: Pull, tips: Tips, opener?: StoredRun): Promise<Background> {
  const { repository } = remote;
  await remote.connect(tips.head, tips.base);
  const file = repository.scratch(`${tips.head}.diff`);
  await writeDiff(repository, (await mergeBase(repository, tips.head, tips.base)) ?? tips.base, tips.head, file);

  const source = opener?.view.started.source;
  const plan = source && readPlan(join(opener.directory, source.path), source.path).text;
  return { pull, plan, diff: readEnds(file, DIFF_BYTES) };
}
