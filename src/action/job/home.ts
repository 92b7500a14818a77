import { join } from 'node:path';
import { isLeftOver } from '../../github/job/runner.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Job } from './job.js';

/** The branch that a run starts from and is aimed at. */
export interface Home {
  readonly branch: string;
  /** Its tip on the server. */
  readonly tip: string;
  /** The commit that is checked out, which an earlier step may have chosen. */
  readonly commit: string;
}

/** Checks the home branch out. Plans, patterns and configuration are read from there, never from a run's branch. */
export async function enterHome(job: Job, wanted = job.inputs.base): Promise<Home> {
  const { storage, remote, runner, checkout } = job;
  const found = await storage.repository.checkout();
  const isFromThisJob = found.head && !isLeftOver(runner, join(storage.repository.commonDirectory, 'HEAD'));
  const current = isFromThisJob && !found.branch?.startsWith('gantry/') ? found.branch : undefined;
  const ofWorkflow = /^refs\/heads\/(.+)/.exec(runner.ref)?.[1];

  const branch = wanted ?? current ?? ofWorkflow ?? (await remote.defaultBranch());
  const tip = branch && (await remote.tip(branch));
  if (!branch || !tip) {
    throw new Refusal(`GitHub has no branch ${branch ?? 'yet'}. Push it, or name another in the \`base\` input.`);
  }

  const isChosen = branch === current || (branch === ofWorkflow && found.head === runner.sha);
  const commit = (isChosen && found.head) || tip;
  await remote.fetch(commit);
  await checkout.switchTo(commit);
  return { branch, tip, commit };
}
