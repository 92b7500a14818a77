import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as core from '@actions/core';
import { RemoteError } from '../git/remote-error.js';
import type { StepResult } from '../github/job/job-files.js';
import { refusalOf } from '../github/sync/push-advice.js';
import { Refusal } from '../pattern/refusal.js';
import { Redactor, secretsIn } from '../process/redactor.js';
import { refusalForGitHub } from '../report/markdown/flags.js';
import { fail, say } from './log.js';
import { runStep } from './step.js';

const env = { ...process.env };
const redactor = new Redactor(secretsIn(env));

try {
  if (process.platform === 'win32') throw new Refusal('Windows is not supported. Use a Linux or macOS runner.');
  const packageRoot = join(dirname(fileURLToPath(import.meta.url)), '..', '..');
  conclude(await runStep({ env, redactor, packageRoot }));
} catch (thrown) {
  const error = thrown instanceof RemoteError ? refusalOf(thrown) : thrown;
  fail(redactor.redact(describe(error)), error instanceof Refusal ? 2 : 1);
}

// A request that was given up on must not hold the job.
process.stdout.write('', () => process.exit());

function conclude({ status, message, fails, outputs }: StepResult): void {
  for (const [name, value] of Object.entries({ status, branches: '[]', ...outputs })) core.setOutput(name, value ?? '');
  if (fails) fail(redactor.redact(message), 1);
  else say(redactor.redact(message));
}

function describe(error: unknown): string {
  if (error instanceof Refusal) return refusalForGitHub(error.message);
  const cause = error instanceof Error ? (core.isDebug() && error.stack) || error.message : String(error);
  return `${cause}\nRun the job again: it continues from the last step that was pushed.`;
}
