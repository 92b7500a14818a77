import type { StepResult } from '../../github/job/job-files.js';
import { messageOf } from '../../github/publish/failures.js';
import { findPullRequest, type PullRequest } from '../../github/publish/pull-request.js';
import { remoteRuns } from '../../github/sync/remote-run.js';
import { type Discussion, discussionMarkdown, readDiscussion } from '../../github/trigger/discussion.js';
import { fetchImages, type Image } from '../../github/trigger/images.js';
import { withoutInvisible } from '../../github/trigger/invisible.js';
import type { Issue } from '../../github/trigger/issue.js';
import { releasedText } from '../../github/trigger/released-text.js';
import { imagesIn, visibleText } from '../../github/trigger/visible-text.js';
import type { Origin } from '../../ledger/origin.js';
import { blocks, bullets } from '../../report/markdown/blocks.js';
import { code } from '../../report/markdown/text.js';
import { ATTACHMENTS } from '../../run/store/frozen.js';
import { parseRunId, runId } from '../../run/store/identity.js';
import { counted } from '../../text/format.js';
import type { Job } from '../job/job.js';
import { say, warn } from '../log.js';
import { runPlan, type Supplement } from './plan.js';
import { reply } from './reply.js';

export interface IssueRequest {
  readonly issue: Issue;
  /** When the label was added, or the comment written. */
  readonly askedAt?: string;
  /** What a writer asked for in a comment. Unlike other comments, it is part of the run's id. */
  readonly request?: string;
  readonly pattern?: string;
  readonly origin?: Origin;
}

const NOTHING_SAID: Discussion = { comments: [], strangers: 0, edited: 0 };

const FATES: Record<PullRequest['state'], string> = {
  open: 'is still open, and Gantry leaves it as it is. Close it if the new work replaces it',
  merged: 'was merged',
  closed: 'was closed without being merged',
};

/** The same title and description are the same run, whatever has been said below them since. */
export function runOnIssue(job: Job, asked: IssueRequest): Promise<StepResult> {
  const { issue, request } = asked;
  const [title, body] = [issue.title, issue.body ?? ''];
  const text = blocks(
    `# ${withoutInvisible(title).trim()}`,
    visibleText(body),
    request && `## The request\n\n${request}`,
  );
  const asReleased = `# ${releasedText(title)}\n\n${releasedText(body)}\n`.normalize();

  return runPlan(job, {
    selector: asked.pattern ?? job.inputs.pattern ?? 'task',
    source: { path: `issue-${issue.number}.md`, text: `${text}\n` },
    parameters: job.inputs.parameters,
    origin: { ...asked.origin, trigger: 'label', issue: issue.number },
    restart: job.inputs.restart,
    alias: request === undefined ? ({ plan, name }) => runId(plan, name, asReleased) : undefined,
    async supplement(id) {
      await tellOfEarlierWork(job, issue.number, id).catch(warnOf('look for earlier pull requests'));
      return restOfIssue(job, asked, text);
    },
  });
}

/** The comments, and the images in them and in `text`. */
async function restOfIssue(job: Job, { issue, askedAt }: IssueRequest, text: string): Promise<Supplement> {
  const alsoFrom = issue.user ? [issue.user.login] : [];
  const reading = readDiscussion(job.github, { thread: issue.number, askedAt, alsoFrom });
  const discussion = (await reading.catch(warnOf("read the issue's comments"))) ?? NOTHING_SAID;
  const { comments, strangers } = discussion;
  if (strangers > 0) say(`Left out: ${counted(strangers, 'comment')} by people without write access.`);

  const inIssue = imagesIn(text);
  const addresses = [...inIssue, ...comments.flatMap((comment) => imagesIn(comment.text))];
  const html = [inIssue.length > 0 ? await renderedIssue(job, issue) : '', ...comments.map(({ html }) => html)];
  const images = await fetchImages(job.github, addresses, html.join('\n'));
  for (const image of images) if ('problem' in image) warn(imageLine(image));

  const more = blocks(
    discussionMarkdown(discussion),
    images.length > 0 && `## Images\n\n${bullets(images.map(imageLine))}`,
  );
  return {
    text: more && `\n${more}\n`,
    attachments: Object.fromEntries(images.flatMap((image) => ('name' in image ? [[image.name, image.bytes]] : []))),
    commentsLeftOut: strangers || undefined,
  };
}

function imageLine(image: Image): string {
  return 'name' in image
    ? `${image.address} is the file ${ATTACHMENTS}/${image.name} in the orchestration directory.`
    : `The image ${image.address} was not fetched: ${image.problem}.`;
}

function renderedIssue({ github: { octokit, repo } }: Job, { number }: Issue): Promise<string | undefined> {
  return octokit.rest.issues.get({ ...repo, issue_number: number, mediaType: { format: 'full' } }).then(
    ({ data }) => data.body_html,
    () => undefined,
  );
}

/** Without this, a second pull request would appear for the issue with no word on the first. */
async function tellOfEarlierWork(job: Job, issue: number, id: string): Promise<void> {
  const runs = await remoteRuns(job.remote, `issue-${issue}-*`);
  if (runs.length === 0 || parseRunId(id)?.generation !== 1) return;

  const fates: string[] = [];
  for (const run of runs) {
    const pull = await findPullRequest(job.github, `gantry/${run}`);
    fates.push(pull ? `#${pull.number} ${FATES[pull.state]}.` : `Run ${code(run)} has opened no pull request.`);
  }
  const opening = `The issue or the request has changed, so this is a new run, ${code(id)}. Of the earlier work:`;
  await reply(job, { thread: issue, slot: `earlier-${id}` }, blocks(opening, bullets(fates)));
}

function warnOf(act: string): (error: unknown) => undefined {
  return (error) => void warn(`Gantry could not ${act}, and continues without: ${messageOf(error)}`);
}
