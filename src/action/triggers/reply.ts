import { Comments } from '../../github/publish/comments.js';
import { Refusal } from '../../pattern/refusal.js';
import { refusalForGitHub } from '../../report/markdown/flags.js';
import { quote } from '../../report/markdown/text.js';
import type { SignedIn } from '../job/job.js';
import { warn } from '../log.js';

/** Where to answer, and to what: each `slot` of a thread is answered once. */
export interface Asker {
  readonly thread: number;
  readonly slot: string;
}

export async function reply({ github }: SignedIn, { thread, slot }: Asker, markdown: string): Promise<void> {
  await new Comments(github)
    .ensure(thread, { run: 'reply', slot }, markdown)
    .catch((error: Error) => warn(`Gantry could not answer on #${thread}: ${error.message}`));
}

/** Someone who asked on an issue does not read the job's log, so a refusal goes back to them. */
export async function answeringRefusals<Result>(
  step: SignedIn,
  asker: Asker,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) {
      await reply(
        step,
        asker,
        `**Gantry did not act on this.**\n\n${quote(step.redactor.redact(refusalForGitHub(error.message)), 8000)}`,
      );
    }
    throw error;
  }
}
