import { join } from 'node:path';
import { parseRunId } from './identity.js';
import { LEDGER } from './layout.js';
import type { RunStorage } from './storage.js';

export interface RunPaths {
  /** The orchestration directory. */
  readonly directory: string;
  readonly ledger: string;
  /** All that the run keeps on this machine alone. */
  readonly machine: string;
  readonly locks: string;
  /** Where an operator leaves a request for the process that has the run. */
  readonly request: string;
  /** Where notes wait for it. */
  readonly notes: string;
  /** Where `gantry report` writes by default. It outlives `machine`. */
  readonly report: string;
  /** The live children of that process. */
  readonly children: string;
  readonly worktrees: string;
  readonly stateIndex: string;
  /** Exists only while a process has the run, so to find it is to know that one died. */
  readonly recovery: string;
  readonly spareLedger: string;
}

export function pathsOf(storage: RunStorage, id: string): RunPaths {
  const directory = join(storage.runsDirectory(parseRunId(id)!.plan), id);
  const machine = join(storage.machineRoot, id);
  const recovery = join(machine, 'recovery');
  return {
    directory,
    ledger: join(directory, LEDGER),
    machine,
    locks: join(machine, 'locks'),
    request: join(machine, 'request'),
    notes: join(machine, 'notes'),
    report: join(storage.machineRoot, 'reports', `${id}.html`),
    children: join(machine, 'children'),
    worktrees: join(machine, 'worktrees'),
    stateIndex: join(machine, 'state-index'),
    recovery,
    spareLedger: join(recovery, LEDGER),
  };
}
