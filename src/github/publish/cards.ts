import { haltForPerson, isHandover } from '../../ledger/queries.js';
import type { Halt, RunView } from '../../ledger/run-view.js';

/**
 * The halt that should have a card now, and the slot of that card. A schedule meets the same trouble night after
 * night, so until something else happens, or a person steps in, they all share the first night's slot.
 */
export function dueCard(view: RunView): { halt: Halt; slot: string } | undefined {
  const halt = haltForPerson(view);
  if (!halt) return undefined;
  // It may never have been pushed, and then a later halt gets its number.
  if (halt.pause?.reason === 'delivery') return { halt, slot: `card-${halt.at}` };
  if (view.origin.trigger !== 'schedule') return { halt, slot: `card-${halt.number}` };
  if (halt.stop?.resume === 'entry') return undefined;

  const earlier = view.halts.filter((each) => each !== halt && !isHandover(each));
  const lastOther = earlier.findLastIndex((each) => causeOf(each) !== causeOf(halt) || each.resumed?.by !== undefined);
  return { halt, slot: `card-${(earlier[lastOther + 1] ?? halt).number}` };
}

function causeOf({ stop, pause }: Halt): string {
  return JSON.stringify(stop ? [stop.kind, stop.step, stop.task] : [pause.reason, pause.question?.key]);
}
