import { failedTasks, haltForPerson } from '../../ledger/queries.js';
import type { Halt, RunView } from '../../ledger/run-view.js';
import { counted } from '../../text/format.js';
import { stopCard } from '../card.js';
import { inline } from './text.js';

/** Where the run stands, in a few words. */
export function statusLine(view: RunView): string {
  const halt = haltForPerson(view);
  if (halt) return haltLine(view, halt);
  if (!view.completed) return '⏳ In progress';
  if (view.completed.green) return '✅ Complete';
  return `⚠️ Complete, but not green: ${counted(failedTasks(view).length, 'task')} failed`;
}

export function haltLine(view: RunView, halt: Halt): string {
  return `${halt.stop ? '🛑 Stopped' : '⏸️ Paused'}: ${inline(stopCard(view, halt).title)}`;
}
