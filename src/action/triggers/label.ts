import type { StepResult } from '../../github/job/job-files.js';
import type { Labelled } from '../../github/trigger/event.js';
import { mayWrite } from '../../github/trigger/permission.js';
import { Refusal } from '../../pattern/refusal.js';
import { openWorkspace, type SignedIn } from '../job/job.js';
import { skipped } from '../job/result.js';
import { runPlan } from './plan.js';
import { answeringRefusals } from './reply.js';

export async function runIssue(step: SignedIn, { sender, issue, title, body, pattern }: Labelled): Promise<StepResult> {
  if (!(await mayWrite(step.github, sender))) return skipped(`${sender}, who added the label, has no write access.`);

  return answeringRefusals(step, { thread: issue, slot: 'label' }, async () => {
    if (body === '') {
      throw new Refusal(
        'The issue has no description. Say what is to be done, then remove the label and add it again.',
      );
    }
    return runPlan(await openWorkspace(step), {
      selector: pattern ?? step.inputs.pattern ?? 'task',
      source: { path: `issue-${issue}.md`, text: `# ${title}\n\n${body}\n` },
      parameters: step.inputs.parameters,
      origin: { trigger: 'label', issue },
      restart: step.inputs.restart,
    });
  });
}
