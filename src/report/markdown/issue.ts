import type { RunView } from '../../ledger/run-view.js';
import { type Block, blocks, facts, link } from './blocks.js';
import type { Links } from './links.js';
import { code } from './text.js';

/** The one comment on the issue that asked for the run, once there is something to point to. */
export function issueComment(view: RunView, links: Links): Block {
  const place = whereTheWorkIs(view, links);
  return place && blocks(place, facts(`Run ${code(view.started.run)}`, !links.pullRequest && link('Job', links.job)));
}

export function whereTheWorkIs({ started, completed }: RunView, { pullRequest, compare }: Links): Block {
  if (pullRequest) return `Gantry's work is in ${pullRequest}.`;
  if (compare) {
    const open = link('Open it yourself', compare.url);
    return `Gantry's work is on ${code(started.branch)}, but it may not open the pull request. ${open}. ${compare.remedy}`;
  }
  return (
    completed?.commit === started.base && 'Gantry finished without changing anything, so there is no pull request.'
  );
}
