import { repliesOf } from '../../ledger/replies.js';
import type { RunView } from '../../ledger/run-view.js';
import { blocks, link } from './blocks.js';
import { code, quote } from './text.js';

/** Where a finished run's work can be seen. */
export interface Delivered {
  /** The repository's address on the web. */
  readonly url: string;
  /** The commits that the run put on the branch, oldest first. */
  readonly pushed: readonly string[];
}

const BEFORE_THREAD = /^(?=[-*#> ]*Thread \d+\b)/im;
const THREAD_ANSWER = /^[-*#> ]*Thread (\d+)\**(?: \([^)\n]*\)|, on [^:\n]*)?\** ?[:.–—-]?\**([^]*)/i;
const REPLY_BYTES = 10_000;
const MOST_COMMITS = 5;

/** The reply in the review thread that agents knew by `number`. */
export function threadAnswer(view: RunView, number: number, delivered: Delivered): string {
  const replies = builderReplies(view);
  const text = replies.findLast(({ threads }) => threads.has(number))?.threads.get(number) ?? replies.at(-1)?.general;
  const none = 'The builder gave no answer to this. To ask again, add to this thread and comment `/gantry revise`.';
  return blocks(text ? quote(text, REPLY_BYTES) : none, whatChanged(view, delivered));
}

/** The comment that ends a revision. It is left out where the replies in the threads have said it all. */
export function revisionAnswer(view: RunView, delivered: Delivered): string | undefined {
  const { revision, feedback } = view.origin;
  if (revision === 'update') return updateAnswer(view, delivered);

  const { general = '', threads } = builderReplies(view).at(-1) ?? {};
  const isInThreads = Boolean(feedback?.threads.length) && !(general && threads?.size);
  if (revision === undefined || isInThreads) return undefined;
  return blocks(
    revision === 'ci' && '**CI was red, so Gantry worked on it from the log.**',
    quote(general, REPLY_BYTES),
    whatChanged(view, delivered),
  );
}

function updateAnswer(view: RunView, delivered: Delivered): string {
  const home = code(view.started.home ?? '');
  if (!view.merges.some(({ theirs }) => theirs))
    return `The branch has all of ${home} already. ${whatChanged(view, delivered)}`;

  const resolved = new Set(view.merges.flatMap(({ files }) => files.map(({ path }) => code(path))));
  const repaired = view.steps.some(({ stage }) => stage === 'troubleshoot');
  return blocks(
    `Merged ${home} in ${commitLinks(delivered)}. The gate is green.`,
    resolved.size > 0 && `An agent resolved conflicts in ${[...resolved].slice(0, 20).join(', ')}, so look there.`,
    repaired && 'The merge turned the gate red at first. An agent repaired that in the merge commit, so look there.',
  );
}

function whatChanged({ head, started }: RunView, delivered: Delivered): string {
  return head === started.base
    ? 'Nothing was changed.'
    : `The changes are in ${commitLinks(delivered)}, and the gate is green.`;
}

function commitLinks({ url, pushed }: Delivered): string {
  return pushed
    .slice(-MOST_COMMITS)
    .map((commit) => link(code(commit.slice(0, 7)), `${url}/commit/${commit}`))
    .join(', ');
}

interface Reply {
  /** What comes before the first thread's answer. */
  readonly general: string;
  readonly threads: ReadonlyMap<number, string>;
}

function builderReplies(view: RunView): Reply[] {
  const { steps, origin, halts } = view;
  // A run that is no revision was given its feedback when it was resumed.
  const from = origin.revision ? 0 : (halts.find(({ resumed }) => resumed?.note)?.afterSteps ?? 0);
  return repliesOf(view)
    .filter(({ step }) => step.stage === 'execute' && steps.indexOf(step) >= from)
    .map(({ text }) => splitReply(text));
}

export function splitReply(text: string): Reply {
  const parts = text.split(BEFORE_THREAD).map((part) => ({ part, found: THREAD_ANSWER.exec(part) }));
  return {
    general: parts.find(({ found }) => !found)?.part.trim() ?? '',
    threads: new Map(parts.flatMap(({ found }) => (found ? [[Number(found[1]), found[2]!.trim()]] : []))),
  };
}
