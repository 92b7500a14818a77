import * as core from '@actions/core';
import { defaults } from '@actions/github/lib/utils';
import { JobCheckout, type Server } from '../../git/job-checkout.js';
import { Remote } from '../../git/remote.js';
import { connect, type GitHub } from '../../github/client.js';
import { appTokens, type Credentials, fixedToken } from '../../github/credentials.js';
import { type JobRecord, openRunnerStorage } from '../../github/job/job-files.js';
import type { Runner } from '../../github/job/runner.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Environment } from '../../process/child.js';
import type { Redactor } from '../../process/redactor.js';
import type { RunStorage } from '../../run/store/storage.js';
import type { Inputs } from '../inputs.js';

export interface Process {
  readonly env: Environment;
  readonly redactor: Redactor;
  /** The action's own folder, which holds `patterns/` and `prompts/`. */
  readonly packageRoot: string;
}

export interface Step extends Process {
  readonly runner: Runner;
  readonly inputs: Inputs;
  readonly record: JobRecord;
}

/** A step that can use the API, and has not touched the workspace. */
export interface SignedIn extends Step {
  readonly credentials: Credentials;
  readonly github: GitHub;
  /** For the routes about workflows, to which an App seldom has a right. */
  readonly workflows: GitHub;
  /** The secrets that no child may see. */
  readonly withheld: readonly string[];
}

/** A step that has a repository, though perhaps no files yet. */
export interface Job extends SignedIn {
  readonly storage: RunStorage;
  readonly remote: Remote;
  readonly checkout: JobCheckout;
}

/** It goes through the runner's proxy, if there is one. */
const send = defaults.request?.fetch as typeof fetch;

export async function signIn(step: Step): Promise<SignedIn> {
  const { runner, inputs, redactor } = step;
  const { token, app, signingKey } = inputs;
  const withheld = [token, app?.privateKey, signingKey].filter((secret) => secret !== undefined);
  for (const secret of [...withheld, ...Object.values(inputs.modelKeys)]) redactor.add(secret);

  const conceal = (minted: string): void => {
    redactor.add(minted);
    core.setSecret(minted);
  };
  const plain = token === undefined ? undefined : fixedToken(token);
  const credentials = app ? await appTokens(runner.address, app, conceal, send) : plain;
  if (!credentials) throw new Refusal('The `github-token` input is empty. Leave it out, or check the secret it names.');

  const github = connect(runner.address, credentials, send);
  const workflows = app && plain ? connect(runner.address, plain, send) : github;
  return { ...step, credentials, github, workflows, withheld };
}

export async function openWorkspace(step: SignedIn): Promise<Job> {
  const { runner, inputs, credentials, github } = step;
  const env = { ...step.env, ...UNPROMPTED, ...(!inputs.checkout.lfs && { GIT_LFS_SKIP_SMUDGE: '1' }) };
  const header = `http.${runner.address.serverUrl}/.extraheader`;
  // Headers add up, and an empty one drops those that were set before it.
  const headers = async (): Promise<string[]> => [
    '',
    `Authorization: ${basicAuthorization(await credentials.token())}`,
  ];

  const server: Server = {
    url: runner.address.serverUrl,
    credentials: async () => (await headers()).map((value) => [header, value]),
  };
  const checkout = new JobCheckout(runner.workspace, server, inputs.checkout, env);
  if (!step.record.handed) await checkout.prepare(github.url);

  const storage = await openRunnerStorage(runner, env, step.redactor);
  const { repository } = storage;
  repository.configure('credential.helper', '');
  if (repository.setting('user.email') === undefined) {
    repository.configure('user.name', 'github-actions[bot]');
    repository.configure('user.email', '41898282+github-actions[bot]@users.noreply.github.com');
  }

  const remote = new Remote(repository, github.url, {
    refresh: async () => repository.configure(header, ...(await headers())),
    renew: () => credentials.renew(),
    uploadPack: async (body) =>
      send(`${github.url}.git/git-upload-pack`, {
        method: 'POST',
        headers: { ...UPLOAD_PACK_HEADERS, authorization: basicAuthorization(await credentials.token()) },
        body,
        signal: AbortSignal.timeout(STALL_SECONDS * 1000),
      }),
  });
  return { ...step, storage, remote, checkout };
}

const STALL_SECONDS = 120;

const UPLOAD_PACK_HEADERS = {
  'git-protocol': 'version=2',
  'content-type': 'application/x-git-upload-pack-request',
  accept: 'application/x-git-upload-pack-result',
  // The next request may be an hour away.
  connection: 'close',
};

/** Git asks nobody for anything, and gives up on a connection that has stalled. */
const UNPROMPTED = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  GIT_HTTP_LOW_SPEED_LIMIT: '1',
  GIT_HTTP_LOW_SPEED_TIME: String(STALL_SECONDS),
  LC_ALL: 'C',
};

function basicAuthorization(token: string): string {
  return `Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`;
}
