import { bound } from '../../prompt/bound.js';
import type { GitHub } from '../client.js';
import { keyOf } from './conversation.js';
import { failedSteps } from './job-log.js';

export interface FailedCheck {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly url?: string;
  /** It is a job of GitHub Actions, with the same id, and so has a log. */
  readonly isJob: boolean;
  readonly report: string;
  /** The branch did not cause it. */
  readonly failsOnBase: boolean;
}

export interface Failure extends FailedCheck {
  readonly annotations: readonly string[];
  readonly log?: string;
}

interface Commits {
  readonly head: string;
  /** Commits of the base branch, newest first. The first on which a check has ended speaks for the base. */
  readonly bases: readonly string[];
}

type Check = Awaited<ReturnType<GitHub['octokit']['rest']['checks']['listForRef']>>['data']['check_runs'][number];

/** A matrix fails in many cells for one reason, and a prompt has room for few. */
const MOST_LOGS = 4;
const LOG_CHARS = 10_000;
const MOST_ANNOTATIONS = 20;

export function isRed(conclusion: string | null | undefined): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out';
}

/** The repository's own checks that are red on `head`. Gantry's are left out, and so is its job, `ownJob`. */
export async function failedChecks(github: GitHub, { head, bases }: Commits, ownJob: string): Promise<FailedCheck[]> {
  const isOurs = ({ name }: Check): boolean => name === 'gantry' || name === ownJob || name.startsWith('gantry / ');
  const failed = (await latestChecks(github, head)).filter((check) => isRed(check.conclusion) && !isOurs(check));
  if (failed.length === 0) return [];

  const onBases = await Promise.all([...new Set(bases)].map((base) => latestChecks(github, base)));
  const verdicts = onBases.flat().filter(({ conclusion }) => conclusion === 'success' || isRed(conclusion));
  return failed.map(({ id, name, html_url, app, output }) => ({
    id,
    key: keyOf('check', id),
    name,
    url: html_url ?? undefined,
    isJob: app?.slug === 'github-actions',
    report: [output?.title, output?.summary, output?.text].filter(Boolean).join('\n\n'),
    failsOnBase: isRed(verdicts.find((check) => check.name === name)?.conclusion),
  }));
}

/** `workflows` may read Actions, which an App seldom may. What cannot be fetched, as an expired log, is left out. */
export function explain(github: GitHub, workflows: GitHub, checks: readonly FailedCheck[]): Promise<Failure[]> {
  const byBlame = checks.toSorted((a, b) => Number(a.failsOnBase) - Number(b.failsOnBase));
  return Promise.all(
    byBlame.map(async (check, index) => {
      if (index >= MOST_LOGS) return { ...check, report: '', annotations: [] };
      return {
        ...check,
        report: bound(check.report, LOG_CHARS),
        annotations: await annotationsOf(github, check.id).catch(() => []),
        log: check.isJob ? await logOf(workflows, check.id).catch(() => undefined) : undefined,
      };
    }),
  );
}

/** GitHub gives the latest of each suite, and a workflow that ran twice on a commit has two suites. */
async function latestChecks({ octokit, repo }: GitHub, ref: string): Promise<Check[]> {
  const all = await octokit.paginate(octokit.rest.checks.listForRef, { ...repo, ref, per_page: 100 });
  const isReplaced = (check: Check): boolean =>
    all.some((later) => later.name === check.name && later.id > check.id && isRed(later.conclusion));
  return all.filter((check) => !isReplaced(check));
}

async function annotationsOf({ octokit, repo }: GitHub, id: number): Promise<string[]> {
  const { data } = await octokit.rest.checks.listAnnotations({ ...repo, check_run_id: id, per_page: 100 });
  return data
    .toSorted((a, b) => Number(b.annotation_level === 'failure') - Number(a.annotation_level === 'failure'))
    .slice(0, MOST_ANNOTATIONS)
    .map(({ path, start_line, message }) => `${path}:${start_line}: ${bound(message ?? '', 500)}`);
}

async function logOf({ octokit, repo }: GitHub, id: number): Promise<string> {
  const { data } = await octokit.rest.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: id });
  return bound(failedSteps(typeof data === 'string' ? data : new TextDecoder().decode(data as ArrayBuffer)), LOG_CHARS);
}
