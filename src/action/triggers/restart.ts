import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StepResult } from '../../github/job/job-files.js';
import { Refusal } from '../../pattern/refusal.js';
import type { StoredRun } from '../../run/lifecycle/open.js';
import { readAttachments } from '../../run/store/frozen.js';
import { parseRunId } from '../../run/store/identity.js';
import type { Job } from '../job/job.js';
import { runPlan } from './plan.js';

/** `/gantry restart`: the plan as it now stands on the base branch, or the issue as it stood when it was labelled. */
export function restart(job: Job, { id, view, directory }: StoredRun): Promise<StepResult> {
  const { trigger = 'dispatch', issue, commentsLeftOut, prompted, selector = view.started.pattern } = view.origin;
  if (trigger === 'revise')
    throw new Refusal('A revision has no branch of its own to restart. Use `/gantry revise [note]` again.');

  const { source, home } = view.started;
  const { [source?.parameter ?? '']: path, ...parameters } = view.started.parameters;
  const text = (issue ?? prompted) && source ? readFileSync(join(directory, source.path), 'utf8') : undefined;
  return runPlan(job, {
    selector,
    source: path === undefined ? undefined : { path, text },
    parameters: { ...parameters, ...job.inputs.parameters },
    origin: { trigger, issue, prompted },
    base: home,
    restart: true,
    // An issue's frozen text has its comments too, and so does not give the run's id.
    alias: issue ? () => parseRunId(id)!.first : undefined,
    supplement: () => Promise.resolve({ attachments: readAttachments(directory), commentsLeftOut }),
  });
}
