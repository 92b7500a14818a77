import { createAppAuth } from '@octokit/auth-app';
import { Refusal } from '../pattern/refusal.js';
import { type Address, connect, statusOf, type TokenSource } from './client.js';

/** Where the token for git and the API comes from. */
export interface Credentials extends TokenSource {
  /** `job` is the workflow's own `GITHUB_TOKEN`, whose pushes and pull requests start no other workflow. */
  readonly kind: 'job' | 'personal' | 'app';
  readonly mayChangeWorkflows: boolean;
}

export interface App {
  readonly id: string;
  readonly privateKey: string;
}

/** A push or a fetch that starts with a token has this long to end. */
const RENEWAL_MARGIN_MS = 5 * 60_000;

export function fixedToken(token: string): Credentials {
  return {
    kind: token.startsWith('ghs_') ? 'job' : 'personal',
    mayChangeWorkflows: false,
    token: () => Promise.resolve(token),
    renew: () => false,
  };
}

/** Installation tokens for this one repository, each replaced before its hour is over. `onToken` sees every one. */
export async function appTokens(
  address: Address,
  app: App,
  onToken: (token: string) => void,
  send?: typeof fetch,
): Promise<Credentials> {
  const sign = createAppAuth({ appId: app.id, privateKey: app.privateKey });
  const asApp = connect(address, { token: async () => (await sign({ type: 'app' })).token, renew: () => false }, send);

  try {
    await sign({ type: 'app' });
  } catch {
    throw new Refusal("`app-private-key` is not a private key. Pass the whole .pem file from the App's settings page.");
  }

  const installation = await asApp.octokit.rest.apps.getRepoInstallation(asApp.repo).catch((error: unknown) => {
    throw explained(error, address, app);
  });

  const mint = async (): Promise<{ token: string; renewAt: number; workflows: boolean }> => {
    const { data } = await asApp.octokit.rest.apps.createInstallationAccessToken({
      installation_id: installation.data.id,
      repositories: [address.repo],
    });
    onToken(data.token);
    const renewAt = Date.parse(data.expires_at) - RENEWAL_MARGIN_MS;
    return { token: data.token, renewAt, workflows: data.permissions?.workflows === 'write' };
  };

  let current = await mint();
  let minting: Promise<typeof current> | undefined;
  return {
    kind: 'app',
    mayChangeWorkflows: current.workflows,
    async token() {
      if (Date.now() >= current.renewAt) current = await (minting ??= mint().finally(() => (minting = undefined)));
      return current.token;
    },
    renew() {
      current.renewAt = 0;
      return true;
    },
  };
}

function explained(error: unknown, { owner, repo }: Address, app: App): unknown {
  switch (statusOf(error)) {
    case 401:
      return new Refusal(`GitHub does not accept \`app-private-key\` as the key of App ${app.id}. Check both inputs.`);
    case 404:
      return new Refusal(
        `App ${app.id} is not installed on ${owner}/${repo}. Install it from the App's settings page.`,
      );
    default:
      return error;
  }
}
