import * as core from '@actions/core';
import { nearDeadline } from '../../github/job/interrupter.js';
import { jobFile } from '../../github/job/job-files.js';
import { JobLog } from '../../report/job-log.js';
import { drive } from '../../run/execute/drive.js';
import type { Host } from '../../run/execute/host.js';
import type { Run } from '../../run/run.js';
import type { Job } from './job.js';

export type Hooks = Pick<Host, 'env' | 'settings' | 'signal' | 'homeTip' | 'land'> & Partial<Host>;

const WORKFLOW_CHANGE = 'only an App with the `workflows` permission may push a change to a workflow';

/** Drives a run in the job's workspace, with its steps in the job's log. */
export async function driveOnRunner(job: Job, run: Run, hooks: Hooks): Promise<void> {
  const { runner, record, credentials } = job;
  const log = new JobLog(run.view, core.info);
  run.onEntry((entry) => log.entry(entry));

  await drive(run, {
    job: record.id,
    deadline: record.deadline,
    withheld: job.withheld,
    remote: job.remote,
    workspace: runner.workspace,
    hidden: [jobFile(runner, 'signing-key')],
    onOutput: (key, line) => log.output(key, line),
    onNotice: (text) => log.notice(text),

    refuses: (path) =>
      path.startsWith('.github/workflows/') && !credentials.mayChangeWorkflows ? WORKFLOW_CHANGE : undefined,

    ...hooks,
    hold: (effect) => hooks.hold?.(effect) ?? nearDeadline(record, run.view, effect),
  }).finally(() => log.close());
}
