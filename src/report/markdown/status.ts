import { failedTasks, haltForPerson } from '../../ledger/queries.js';
import type { Halt, RunView } from '../../ledger/run-view.js';
import { counted } from '../../text/format.js';
import { stopCard } from '../card.js';
import { link } from './blocks.js';
import { inline } from './text.js';

/** Where the run stands, in a few words. */
export function statusLine(view: RunView): string {
  const halt = haltForPerson(view);
  if (halt) return haltLine(view, halt);
  if (view.ci?.state === 'waiting') return `⏳ Waiting for ${inline(view.ci.workflow)}`;
  if (!view.completed) return '⏳ In progress';
  const ci = view.ci && link(inline(view.ci.workflow), view.ci.url);
  if (view.completed.green) return ci ? `✅ Complete, and ${ci} is green` : '✅ Complete';
  if (ci) return `⚠️ Complete, but not green: ${ci} is red`;
  return `⚠️ Complete, but not green: ${counted(failedTasks(view).length, 'task')} failed`;
}

export function haltLine(view: RunView, halt: Halt): string {
  return `${halt.stop ? '🛑 Stopped' : '⏸️ Paused'}: ${inline(stopCard(view, halt).title)}`;
}
