import type { Address } from '../../engine/effects.js';
import type { ThreadReport } from '../../ledger/thread-events.js';
import type { PlanWatch } from '../integrity/plan-watch.js';
import type { Run } from '../run.js';
import type { Decorator } from './decorator.js';
import type { GateResults } from './gate-results.js';
import type { GateTraffic } from './gate-traffic.js';
import type { MonthlySpend } from './monthly-spend.js';
import type { Services } from './services.js';
import type { SessionContext } from './session-context.js';
import type { Steering } from './steering.js';

/** What performing an effect has to work with. */
export interface Driver extends SessionContext {
  readonly plans: PlanWatch;
  readonly gateResults: GateResults;
  readonly gateTraffic: GateTraffic;
  readonly services: Services;
  readonly decorator: Decorator;
  readonly monthlySpend: MonthlySpend;
  readonly steering: Steering;
}

/** Appends what came of an effect. */
export function report(run: Run, { thread, key }: Address, event: ThreadReport, options?: { durably: boolean }): void {
  run.append({ ...event, thread, key }, options);
}

export function headOf(run: Run, { thread }: Address): string {
  return run.state.threads[thread]!.head;
}
