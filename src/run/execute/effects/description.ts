import { join } from 'node:path';
import type { Address } from '../../../engine/effects.js';
import { writeDiff } from '../../../git/diff.js';
import { mergeBase } from '../../../git/history.js';
import { leftUndone } from '../../../ledger/left-undone.js';
import { runTitle } from '../../../ledger/queries.js';
import { changedNothing, repliesOf, sinceDescribed } from '../../../ledger/replies.js';
import { DESCRIBE_PROMPT, descriptionPrompt, parseDescription } from '../../../prompt/decorations.js';
import { readEnds } from '../../files/read-ends.js';
import { UNSHARED } from '../../store/layout.js';
import type { Driver } from '../driver.js';

const DIFF_BYTES = 128 * 1024;

/** Has the cheap model describe a complete run's pull request. Without its text, the reports quote the sessions. */
export async function describePullRequest(driver: Driver, address: Address, signal: AbortSignal): Promise<void> {
  const { run, host, decorator } = driver;
  // A run that the first release began has no such prompt among its frozen ones.
  if (!decorator.isOn || !run.bundle.prompts[DESCRIBE_PROMPT] || changedNothing(run.view)) return;
  const pull = await host.pullRequest?.();
  if (!pull) return;

  const { description: earlier, undescribed } = sinceDescribed(pull.runs);
  const replies = [
    ...undescribed.flatMap(repliesOf).map(({ by, step, text }) => `The ${by} of ${step.task ?? 'the run'}:\n${text}`),
    ...undescribed.flatMap(leftUndone).map(({ text }) => `Left undone:\n${text}`),
  ];
  const title = runTitle(pull.runs[0] ?? run.view);
  const material = { title, template: pull.template, earlier, replies, diff: await wholeDiff(driver) };
  await decorator.ask(
    address,
    {
      id: DESCRIBE_PROMPT,
      prompt: () => descriptionPrompt(run.bundle.prompts, material),
      parse: parseDescription,
      record: (description) => ({ description }),
    },
    signal,
  );
}

/** What GitHub shows as the pull request's changes, which in a revision is more than the run's own. */
async function wholeDiff({ run, host }: Driver): Promise<string> {
  const { repository } = run.storage;
  const { head, started } = run.view;
  const home = await host.homeTip();
  if (home) await host.deepen?.(head, home);

  const file = join(run.directory, UNSHARED, 'pull-request.diff');
  await writeDiff(repository, (home && (await mergeBase(repository, head, home))) ?? started.base, head, file);
  return readEnds(file, DIFF_BYTES);
}
