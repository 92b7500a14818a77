import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import * as core from '@actions/core';
import { writeText } from '../../catalog/files.js';
import type { Effect, StepEffect } from '../../engine/effects.js';
import { type HandedGate, jobFile, writeJobRecord } from '../../github/job/job-files.js';
import { variableDigests } from '../../github/job/step-secrets.js';
import type { Pause } from '../../ledger/run-events.js';
import { quoteWord } from '../../pattern/shell.js';
import { clampLine } from '../../prompt/bound.js';
import type { Job } from './job.js';

/** With `gates: steps`: holds each gate back, and hands it to the workflow's next step. */
export class GateSteps {
  readonly #held = new Map<string, string>();

  constructor(private readonly job: Job) {}

  hold(effect: Effect): Pause | undefined {
    const judges = effect.type === 'gate' || (effect.type === 'command' && effect.judges);
    if (!this.job.inputs.gatesAsSteps || !judges) return undefined;

    this.#held.set(effect.key, nameOf(effect));
    const where = this.job.inputs.lastStep
      ? 'a new job, since this one has no gate step left'
      : "the workflow's next step";
    return { reason: 'gate', note: `${nameOf(effect)} runs in ${where}.` };
  }

  /** Lets the job's next step take the run up, also if this one is killed. */
  record(handed: Omit<HandedGate, 'keys' | 'variables'>): void {
    const { runner, record, env, inputs } = this.job;
    if (!inputs.gatesAsSteps) return;
    const keys = [...this.#held.keys()];
    writeJobRecord(runner, { ...record, handed: { ...handed, keys, variables: variableDigests(env) } });
  }

  handOver(handed: Omit<HandedGate, 'keys' | 'variables'>): void {
    const { runner, record, packageRoot } = this.job;
    this.record(handed);

    if (!record.handed) {
      const program = join(jobFile(runner, 'bin'), 'gantry');
      const command = [process.execPath, join(packageRoot, 'dist', 'cli', 'index.js')].map(quoteWord).join(' ');
      writeText(program, `#!/bin/sh\nexec ${command} "$@"\n`);
      chmodSync(program, 0o755);
      core.addPath(jobFile(runner, 'bin'));
    }
    core.exportVariable('GANTRY_NEXT', 'gate');
    core.exportVariable('GANTRY_GATE', clampLine(`Gate: ${[...this.#held.values()].join(', ')}`, 120));
  }
}

function nameOf({ step, context }: StepEffect): string {
  return context.taskId === undefined ? step : `${step} of ${context.taskId}`;
}
