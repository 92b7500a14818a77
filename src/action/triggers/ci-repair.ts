import type { FailedCheck } from '../../github/trigger/failed-checks.js';
import { keysGivenTo } from '../../github/trigger/feedback.js';
import type { RunView } from '../../ledger/run-view.js';
import { blocks, bullets, link } from '../../report/markdown/blocks.js';
import { code, inline } from '../../report/markdown/text.js';
import { counted } from '../../text/format.js';

/** Why red CI starts no revision. With a `card`, a person has to be told. */
export interface NoRepair {
  readonly why: string;
  readonly card?: string;
}

/** `runs` are those of our own pull request, oldest first, and `failed` are the red checks of its `head`. */
export function whyNoRepair(
  runs: readonly RunView[],
  head: string,
  failed: readonly FailedCheck[],
  most: number,
): NoRepair | undefined {
  // Where the run itself waited for CI, the pull request is still a draft, and nothing else would say why.
  const waited = runs.at(-1)?.ci?.state === 'red';
  const card = (title: string, cause: string): NoRepair => ({ why: cause, card: ciCard(title, cause, failed) });
  const quietly = (cause: string): NoRepair => (waited ? card('CI is red', cause) : { why: cause });

  const ours = failed.filter(({ failsOnBase }) => !failsOnBase);
  if (failed.length === 0) return quietly('Gantry found no failed check to work from.');
  if (ours.length === 0)
    return quietly('The same checks fail on the base branch. Fix them there, then comment `/gantry update`.');
  if (most === 0) return quietly('`max-ci-repairs` is 0.');

  const repairs = repairsInARow(runs, head);
  if (repairs >= most) {
    return card(
      `CI is still red after ${counted(repairs, 'repair')}`,
      'That is `max-ci-repairs`, so Gantry will not try again by itself.',
    );
  }
  const given = keysGivenTo(runs);
  return ours.every(({ key }) => given.has(key))
    ? quietly('A revision has seen this failure, and changed nothing.')
    : undefined;
}

/** Anything that a person asks for or pushes begins the count afresh. */
function repairsInARow(runs: readonly RunView[], head: string): number {
  const last = runs.at(-1);
  return last?.origin.revision === 'ci' && last.head === head
    ? 1 + repairsInARow(runs.slice(0, -1), last.started.base)
    : 0;
}

function ciCard(title: string, cause: string, failed: readonly FailedCheck[]): string {
  return blocks(
    `### 🛑 ${title}`,
    cause,
    bullets(failed.slice(0, 20).map(({ name, url }) => link(inline(name, 200), url) ?? code(name, 200))),
    '**What to do.** Push a fix, or comment with this, followed by what to try. The agents get the logs too:',
    '```text\n/gantry revise\n```',
  );
}
