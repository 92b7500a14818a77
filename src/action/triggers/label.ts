import type { StepResult } from '../../github/job/job-files.js';
import type { Labelled } from '../../github/trigger/event.js';
import { mayWrite } from '../../github/trigger/permission.js';
import { visibleText } from '../../github/trigger/visible-text.js';
import { Refusal } from '../../pattern/refusal.js';
import { openWorkspace, type SignedIn } from '../job/job.js';
import { skipped } from '../job/result.js';
import { runOnIssue } from './issue.js';
import { answeringRefusals } from './reply.js';

export async function runIssue(step: SignedIn, { sender, issue, pattern }: Labelled): Promise<StepResult> {
  if (!(await mayWrite(step.github, sender))) return skipped(`${sender}, who added the label, has no write access.`);

  return answeringRefusals(step, { thread: issue.number, slot: 'label' }, async () => {
    if (visibleText(issue.body ?? '') === '') {
      throw new Refusal(
        'The issue has no description. Say what is to be done, then remove the label and add it again.',
      );
    }
    return runOnIssue(await openWorkspace(step), { issue, askedAt: issue.updated_at, pattern });
  });
}
