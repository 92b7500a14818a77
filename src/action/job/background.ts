import { readTemplate } from '../../github/publish/template.js';
import { fetchRun, remoteRuns } from '../../github/sync/remote-run.js';
import { revisionName } from '../../github/trigger/thread.js';
import type { RunView } from '../../ledger/run-view.js';
import type { Job } from './job.js';

/** What a pull request's description is made from. */
export interface Background {
  /** The run that opened it, and then its revisions. */
  readonly runs: readonly RunView[];
  readonly template?: string;
}

export async function backgroundOf(job: Job, view: RunView, pull: number | undefined): Promise<Background> {
  const runs = [view, ...(await otherRuns(job, view, pull))].sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  return { runs, template: await templateOf(job, view).catch(() => undefined) };
}

/** The base branch's, since an agent can edit the one on the run's. */
async function templateOf({ storage, remote }: Job, { origin, started }: RunView): Promise<string | undefined> {
  const home = origin.homeTip ?? started.base;
  await remote.fetch(home);
  return readTemplate(storage.repository, home);
}

async function otherRuns({ storage, remote }: Job, view: RunView, pull: number | undefined): Promise<RunView[]> {
  const { started, origin, completed } = view;
  // Only a complete run can have been revised.
  const globs = origin.revises
    ? [origin.revises, `${started.plan}-*`]
    : completed && pull
      ? [`${revisionName(pull)}-*`]
      : [];
  if (globs.length === 0) return [];

  const others: RunView[] = [];
  for (const id of await remoteRuns(remote, ...globs)) {
    const other = id === started.run ? undefined : await fetchRun(storage, remote, id);
    if (other?.view.started.branch === started.branch) others.push(other.view);
  }
  return others;
}
