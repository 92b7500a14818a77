import { createPublicKey, generateKeyPairSync, randomBytes, verify } from 'node:crypto';

/** The token that every job is given. */
export const TOKEN = 'ghs_standInJobToken0123456789abcdefghijk';

const JOB_PERMISSIONS = ['actions', 'checks', 'contents', 'issues', 'pull-requests', 'statuses'];

/** Who may call: the jobs' token, the App with its key, and the installation tokens that the App mints. */
export class Tokens {
  #issued = new Map([[TOKEN, { login: 'github-actions[bot]', expiresAt: Infinity }]]);
  #app;

  get app() {
    return (this.#app ??= {
      id: '4242',
      slug: 'acme-gantry',
      privateKey: generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
        type: 'pkcs1',
        format: 'pem',
      }),
      permissions: { actions: 'write', checks: 'write', contents: 'write', issues: 'write', pull_requests: 'write' },
      tokenLifeMs: 3_600_000,
    });
  }

  mint() {
    const { slug, permissions, tokenLifeMs } = this.app;
    const token = `ghs_${randomBytes(18).toString('hex')}`;
    const expiresAt = Date.now() + tokenLifeMs;
    const granted = Object.keys(permissions).filter((name) => permissions[name] === 'write');
    this.#issued.set(token, { login: `${slug}[bot]`, expiresAt, granted: granted.map((n) => n.replace('_', '-')) });
    return { token, expires_at: new Date(expiresAt).toISOString(), permissions };
  }

  /** A personal access token, which can do all that a job can but create checks. */
  personal(login) {
    const token = `ghp_${randomBytes(18).toString('hex')}`;
    const granted = JOB_PERMISSIONS.filter((name) => name !== 'checks');
    this.#issued.set(token, { login, expiresAt: Infinity, granted });
    return token;
  }

  /** Ends every token that exists now, the jobs' too. */
  expire() {
    for (const holder of this.#issued.values()) holder.expiresAt = 0;
  }

  /** Gives the jobs' token back its life, as a new job would. */
  revive() {
    this.#issued.get(TOKEN).expiresAt = Infinity;
  }

  identify(authorization = '', denied = []) {
    const [scheme, secret = ''] = authorization.split(' ');
    const token = /^basic$/i.test(scheme) ? Buffer.from(secret, 'base64').toString().split(':')[1] : secret;
    if (this.#signedByApp(token ?? '')) return { isApp: true, may: () => false };

    const holder = this.#issued.get(token);
    if (!holder || holder.expiresAt <= Date.now()) return undefined;
    const granted = holder.granted ?? JOB_PERMISSIONS.filter((name) => !denied.includes(name));
    return { login: holder.login, isJob: token === TOKEN, may: (permission) => granted.includes(permission) };
  }

  #signedByApp(token) {
    const [header, claims, signature] = token.split('.');
    if (!signature) return false;
    const key = createPublicKey(this.app.privateKey);
    const genuine = verify('sha256', Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, 'base64url'));
    return genuine && String(JSON.parse(Buffer.from(claims, 'base64url').toString()).iss) === this.app.id;
  }
}
