import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StepResult } from '../../github/job/job-files.js';
import { findPullRequest } from '../../github/publish/pull-request.js';
import { latestRemoteGeneration } from '../../github/sync/remote-run.js';
import type { Commented } from '../../github/trigger/event.js';
import { revisionPlan } from '../../github/trigger/revision.js';
import { revisionName } from '../../github/trigger/thread.js';
import { Refusal } from '../../pattern/refusal.js';
import { decideRepeat } from '../../run/lifecycle/decide.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { readAttachments } from '../../run/store/frozen.js';
import { nextGeneration, parseRunId } from '../../run/store/identity.js';
import { PROJECT_GATE } from '../../run/store/layout.js';
import { enterHome } from '../job/home.js';
import type { Job } from '../job/job.js';
import { carryOut, startRun } from '../job/runs.js';
import { beganHere, draftInJob, runPlan, scriptOf } from './plan.js';

/** `/gantry restart`: the plan as it now stands on the base branch, or the issue as it stood when it was labelled. */
export function restart(job: Job, { id, view, directory }: StoredRun): Promise<StepResult> {
  const { trigger = 'dispatch', issue, commentsLeftOut, selector = view.started.pattern, revises } = view.origin;
  if (revises) throw new Refusal('A revision has no branch of its own to restart. Use `/gantry revise [note]` again.');

  const { source, home } = view.started;
  const { [source?.parameter ?? '']: path, ...parameters } = view.started.parameters;
  const text = issue && source ? readFileSync(join(directory, source.path), 'utf8') : undefined;
  return runPlan(job, {
    selector,
    source: path === undefined ? undefined : { path, text },
    parameters: { ...parameters, ...job.inputs.parameters },
    origin: { trigger, issue },
    base: home,
    restart: true,
    // An issue's frozen text has its comments too, and so does not give the run's id.
    alias: issue ? () => parseRunId(id)!.first : undefined,
    supplement: () => Promise.resolve({ attachments: readAttachments(directory), commentsLeftOut }),
  });
}

/** `/gantry revise`: a run of its own, on the branch of a finished one. */
export async function revise(job: Job, stored: StoredRun, { command, thread }: Commented): Promise<StepResult> {
  const { id, view } = stored;
  const { revises } = view.origin;
  if (revises && beganHere(job, stored)) return carryOut(job, decideRepeat({ run: stored }), {});
  // A green revision marks the pull request ready, which must not vouch for work that never was.
  if (!revises && !view.completed?.green) {
    throw new Refusal(`Run ${id} is not complete and green. Use \`/gantry resume [note]\`, or \`/gantry restart\`.`);
  }

  const { branch } = view.started;
  const pull = await findPullRequest(job.github, branch);
  const head = await job.remote.tip(branch);
  if (pull?.number !== thread || pull.state !== 'open' || head === undefined) {
    throw new Refusal("`/gantry revise` works only on the run's pull request, while that is open.");
  }
  const text = await revisionPlan(job.github, { pull: thread, head, note: command.text });
  if (text === undefined) {
    throw new Refusal(
      'There is no open review comment and no failed check. Say what to change: `/gantry revise [note]`.',
    );
  }

  const home = await enterHome(job, view.started.home);
  const origin = { trigger: 'revise', revises: revises ?? id } as const;
  const source = { path: `${revisionName(thread)}.md`, text };
  const draft = await draftInJob(job, { selector: 'revise', source, parameters: {} });
  const earlier = await latestRemoteGeneration(job.remote, draft.id);
  return startRun(job, draft, {
    id: earlier === undefined ? draft.id : nextGeneration(earlier),
    home,
    origin,
    onto: { branch, commit: head },
    settings: view.started.settings,
    supply: scriptOf(stored, PROJECT_GATE),
  });
}
