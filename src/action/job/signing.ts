import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { emptyTree } from '../../git/trees.js';
import { jobFile } from '../../github/job/job-files.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Job } from './job.js';

/** `ssh-keygen` signs only with a key in a file. The file lasts as long as this step, and the sandbox hides it. */
export async function signCommits({ inputs, runner, storage: { repository } }: Job): Promise<void> {
  if (inputs.signingKey === undefined) return;

  const file = jobFile(runner, 'signing-key');
  mkdirSync(dirname(file), { recursive: true });
  process.once('exit', () => rmSync(file, { force: true }));
  // It takes no key that has CRLF, or lacks its last line end.
  writeFileSync(file, `${inputs.signingKey.replaceAll('\r', '')}\n`, { mode: 0o600 });
  repository.configure('gpg.format', 'ssh');
  repository.configure('user.signingkey', file);
  repository.configure('commit.gpgsign', 'true');

  await repository.commit(await emptyTree(repository), [], 'Try the signing key').catch((error: Error) => {
    throw new Refusal(
      `The \`ssh-signing-key\` input cannot sign. Pass a whole private key that has no passphrase.\n\n${error.message}`,
    );
  });
}
