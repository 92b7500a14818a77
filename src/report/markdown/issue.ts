import { changedNothing, whyNothingChanged } from '../../ledger/replies.js';
import type { RunView } from '../../ledger/run-view.js';
import { counted } from '../../text/format.js';
import { type Block, blocks, facts, link } from './blocks.js';
import type { Links } from './links.js';
import { code, quote } from './text.js';

/** The one comment on the issue that asked for the run, once there is something to point to. */
export function issueComment(view: RunView, links: Links): Block {
  const place = whereTheWorkIs(view, links);
  const { commentsLeftOut: leftOut } = view.origin;
  const footer = facts(
    `Run ${code(view.started.run)}`,
    !links.pullRequest && link('Job', links.job),
    leftOut !== undefined && `Not given to the agents: ${counted(leftOut, 'comment')} by people without write access`,
  );
  return place && blocks(place, footer);
}

export function whereTheWorkIs(view: RunView, { pullRequest, compare }: Links): Block {
  if (changedNothing(view)) {
    const why = quote(whyNothingChanged(view) ?? '', 6000);
    const outcome = `Gantry finished without changing anything${pullRequest ? '' : ', so there is no pull request'}.`;
    const silence = view.spent.sessions === 0 ? 'No session was needed.' : 'No session said why.';
    return blocks(`${outcome} ${why ? 'The agent said:' : silence}`, why);
  }
  if (pullRequest) return `Gantry's work is in ${pullRequest}.`;
  if (!compare) return undefined;
  const open = link('Open it yourself', compare.url);
  return `Gantry's work is on ${code(view.started.branch)}, but it may not open the pull request. ${open}. ${compare.remedy}`;
}
