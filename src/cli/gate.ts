import { appendFileSync } from 'node:fs';
import type { Command } from 'commander';
import { stateRef } from '../git/state-ref.js';
import { holdsText } from '../git/trees.js';
import { jobInterrupter } from '../github/job/interrupter.js';
import { type HandedGate, type JobRecord, openRunnerStorage, readJobRecord } from '../github/job/job-files.js';
import { readRunner, type Runner, trustingWorkspace } from '../github/job/runner.js';
import { valuesAddedSince } from '../github/job/step-secrets.js';
import type { Pause } from '../ledger/run-events.js';
import type { StepView } from '../ledger/run-view.js';
import { currentHalt } from '../ledger/view.js';
import { Refusal } from '../pattern/refusal.js';
import { Redactor, secretsIn } from '../process/redactor.js';
import { logText } from '../report/job-log.js';
import { proofSentence } from '../report/proof.js';
import { drive } from '../run/execute/drive.js';
import { openRun } from '../run/lifecycle/open.js';
import type { Run } from '../run/run.js';
import type { RunStorage } from '../run/store/storage.js';
import type { Context } from './context.js';

const JUDGED: Pause = {
  reason: 'gate',
  note: "The gate has run, and the workflow's next step continues from its verdict.",
};

export function mountGate(program: Command, context: Context): void {
  program
    .command('gate')
    .summary('run the gate that the action has handed to this workflow step')
    .description('Runs the gate that the action has handed to this step of a workflow, and records its verdict.')
    .addHelpText(
      'after',
      '\nIt follows a use of the action that has `gates: steps`. For such a workflow, run: gantry init',
    )
    .action(() => runHandedGate(context));
}

async function runHandedGate(context: Context): Promise<void> {
  const { env, stdout } = context;
  const runner = readRunner(env);
  const record = readJobRecord(runner);
  if (!record?.handed) throw noGateDue();

  const storage = await openRunnerStorage(runner, env, new Redactor(secretsIn(env)));
  await concealStepValues(storage, record.handed, context);
  const run = await openRun(storage, record.handed.run);
  const gates = await judge(run, runner, record, record.handed, context).finally(() => run.close());

  const red = gates.filter(({ status }) => status !== 'succeeded');
  for (const gate of gates.filter(({ status }) => status === 'succeeded'))
    stdout.write(`${gate.proof ? proofSentence(gate) : `${gate.step} is green.`}\n`);
  for (const { step, result } of red) {
    const reason = result?.reason ?? `It came to no verdict. ${currentHalt(run.view)?.pause?.note}`;
    stdout.write(`::error title=Gantry::${asCommandData(`${step} is not green. ${reason}`)}\n`);
  }
  // GitHub shows a step with `continue-on-error` as passed, so the next one's name has to tell.
  const { step, result } = red[0] ?? gates[0]!;
  const after = `Gantry, after a ${red.length > 0 ? 'red' : (result?.found ?? 'green')} ${step}`;
  if (env.GITHUB_ENV) appendFileSync(env.GITHUB_ENV, `GANTRY_AFTER_GATE=${after}\n`);
  context.setExitCode(red.length > 0 ? 1 : 0);
}

/** Drives the handed gates and nothing else: no agent may start in a step that can hold the gate's secrets. */
async function judge(
  run: Run,
  runner: Runner,
  record: JobRecord,
  handed: HandedGate,
  { env, stdout }: Context,
): Promise<StepView[]> {
  const isDue = (thread: string): boolean => handed.keys.includes(run.state.threads[thread]?.effect?.key ?? '');
  const anyDue = (): boolean => Object.keys(run.state.threads).some(isDue);
  if (!anyDue()) throw noGateDue();

  const interrupter = jobInterrupter(record.deadline);
  run.onEntry(({ type }) => type === 'step-ended' && !anyDue() && interrupter.abort(JUDGED));
  await drive(run, {
    env: trustingWorkspace(env, runner.workspace),
    withheld: [],
    settings: { ...handed.settings, decorate: false },
    job: record.id,
    signal: interrupter.signal,
    workspace: runner.workspace,
    threads: isDue,
    onOutput: (_key, line) => stdout.write(`${logText(line)}\n`),
    homeTip: () => Promise.resolve(undefined),
    land: () => Promise.resolve(JUDGED),
  });

  const gates = handed.keys.flatMap((key) => run.view.stepsByKey.get(key) ?? []);
  if (gates.length === 0) throw new Refusal(`The gate did not start. ${currentHalt(run.view)?.pause?.note}`);
  return gates;
}

/** Any variable that this step alone has may be a secret, unless the run's own files already show its value. */
async function concealStepValues(
  { repository, redactor }: RunStorage,
  handed: HandedGate,
  { env }: Context,
): Promise<void> {
  for (const value of valuesAddedSince(handed.variables, env)) {
    if (value.includes('\n') || !(await holdsText(repository, stateRef(handed.run), value))) redactor.add(value);
  }
}

function noGateDue(): Refusal {
  return new Refusal(
    "No gate is due. Give this step `if: env.GANTRY_NEXT == 'gate'`, after the action with `gates: steps`.",
  );
}

function asCommandData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}
