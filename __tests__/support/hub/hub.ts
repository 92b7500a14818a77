import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Faults } from './faults.js';
import { PRE_RECEIVE, serveGit } from './git-http.js';
import { Job } from './job.js';
import { serveLfs } from './lfs.js';
import { checkAgainstOpenApi } from './openapi.js';
import { paged } from './paging.js';
import { account } from './replies.js';
import { answer } from './routes.js';
import { Tokens } from './tokens.js';

export { TOKEN } from './tokens.js';

/** A stand-in for the GitHub repository `acme/app` on loopback, which starts as a copy of a scratch project. */
export class Hub {
  pulls = [];
  comments = [];
  checks = [];
  /** Newest first, as GitHub lists them. */
  statuses = [];
  dispatches = [];
  reactions = [];
  reviews = [];
  reviewComments = [];
  protectedBranches = [];
  /** The logs of CI's jobs, by id. */
  logs = new Map();
  /** By an upload's path, the signed address to which it redirects. */
  attachments = new Map();
  /** Git LFS's objects, by id. */
  largeFiles = new Map();
  /** By id: `{ id, run_attempt, status, path }`. */
  workflowRuns = new Map();
  /** Every API request, as `{ method, path, line, body, status }`. `line` reads like `POST /pulls`. */
  requests = [];
  /** Every request of git's, whose `line` is `git push` or `git fetch`. */
  gitRequests = [];

  permissions = { writer: 'write', triager: 'read' };
  settings = {
    pullRequests: true,
    drafts: true,
    /** Sends rate limit headers, as github.com does, which makes a client space its writes. */
    metered: false,
    /** The permissions that the workflow did not give its token, such as `checks`. */
    denied: [],
  };
  faults = new Faults();
  tokens = new Tokens();

  #hooks = [];
  #lastId = 1000;

  static async serve(project) {
    const hub = new Hub(project);
    const server = createServer((request, response) => {
      hub.#handle(request, response).catch((error) => response.writeHead(500).end(error.stack));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    project.onClose(() => server.close().closeAllConnections());

    hub.url = `http://127.0.0.1:${server.address().port}`;
    hub.apiUrl = `${hub.url}/api/v3`;
    hub.graphqlUrl = `${hub.url}/api/graphql`;
    hub.address = { serverUrl: hub.url, apiUrl: hub.apiUrl, graphqlUrl: hub.graphqlUrl, owner: 'acme', repo: 'app' };
    return hub;
  }

  constructor(project) {
    this.project = project;
    this.base = project.git('branch', '--show-current');
    this.bare = join(project.root, 'hub/acme/app.git');
    const settings = ['http.receivepack=true', 'uploadpack.allowAnySHA1InWant=true', 'uploadpack.allowFilter=true'];
    project.git('clone', '--quiet', '--bare', '--template=', ...settings.flatMap((s) => ['-c', s]), '.', this.bare);
    project.write({ 'hooks/pre-receive': PRE_RECEIVE }, this.bare);
  }

  /** The installed App: `{ id, privateKey, permissions, tokenLifeMs }`. */
  get app() {
    return this.tokens.app;
  }

  get repository() {
    return {
      name: 'app',
      full_name: 'acme/app',
      owner: { login: 'acme' },
      default_branch: this.base,
      private: true,
      html_url: `${this.url}/acme/app`,
    };
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.bare, env: this.project.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** The commit that a revision names, if there is one. */
  resolve(revision) {
    try {
      return this.git('rev-parse', '--verify', '--quiet', `${revision}^{commit}`);
    } catch {
      return undefined;
    }
  }

  nextId() {
    return ++this.#lastId;
  }

  /** The hook is awaited before each request, git's too, is answered. */
  onRequest(hook) {
    this.#hooks.push(hook);
  }

  expireTokens() {
    this.tokens.expire();
  }

  comment(issue, login, body) {
    const id = this.nextId();
    const html_url = `${this.url}/acme/app/issues/${issue}#issuecomment-${id}`;
    this.comments.push({ id, issue, body, user: account(login), html_url, created_at: new Date().toISOString() });
    return this.comments.at(-1);
  }

  pull(number) {
    return this.pulls.find((pull) => pull.number === Number(number));
  }

  closePull(number) {
    Object.assign(this.pull(number), { state: 'closed', closed_at: new Date().toISOString() });
  }

  mergePull(number) {
    const pull = this.pull(number);
    this.#asPerson(pull.base.ref, (git) => git('merge', '--no-ff', '--no-edit', `origin/${pull.head.ref}`));
    this.closePull(number);
    Object.assign(pull, { merged: true, merged_at: pull.closed_at });
  }

  /** A person commits these files on a branch. Gives the commit. */
  pushAs(branch, files, message = 'Change by hand') {
    return this.#asPerson(branch, (git, clone) => {
      this.project.write(files, clone);
      git('add', '--all');
      git('commit', '--quiet', '--allow-empty', '--message', message);
    });
  }

  /** A job whose steps the test runs one by one. */
  openJob(options = {}) {
    return new Job(this, options);
  }

  /** A job whose only step is the action. */
  startJob(inputs, options = {}) {
    const job = this.openJob(options);
    const step = job.startAction(inputs);
    return { ...step, job, done: step.done.finally(() => job.end()) };
  }

  job(inputs, options = {}) {
    return this.startJob(inputs, options).done;
  }

  #asPerson(branch, work) {
    const clone = mkdtempSync(join(this.project.root, 'person-'));
    const git = (...args) => this.project.git('-C', clone, ...args);
    git('clone', '--quiet', '--branch', branch, this.bare, '.');
    work(git, clone);
    git('push', '--quiet', 'origin', 'HEAD');
    return git('rev-parse', 'HEAD');
  }

  async #handle(incoming, response) {
    const url = new URL(incoming.url, this.url);
    // A job's log is behind a redirect, at an address that takes no token.
    const log = url.pathname.startsWith('/blobs/') && this.logs.get(Number(url.pathname.split('/')[2]));
    if (log) return response.writeHead(200, { 'content-type': 'text/plain' }).end(log);

    const bytes = Buffer.concat(await incoming.toArray());
    const forApi = url.pathname.startsWith('/api/');
    const request = forApi ? apiRequest(incoming, url, bytes) : gitRequest(incoming, url, bytes);
    (forApi ? this.requests : this.gitRequests).push(request);

    for (const hook of this.#hooks) await hook(request);
    const fault = this.faults.take(request.line);
    const reply = fault?.reply ?? (await this.#reply(request, forApi));
    request.status = reply.status;
    if (fault?.lost) return response.destroy();

    const metering = this.settings.metered ? { 'x-ratelimit-limit': '1000' } : {};
    response.writeHead(reply.status, { 'content-type': 'application/json', ...metering, ...reply.headers });
    response.end(reply.bytes ?? JSON.stringify(reply.body));
  }

  async #reply(request, forApi) {
    request.caller = this.tokens.identify(request.headers.authorization, this.settings.denied);
    if (!request.caller) {
      return {
        status: 401,
        headers: { 'www-authenticate': 'Basic realm="hub"' },
        body: { message: 'Bad credentials' },
      };
    }
    const location = this.attachments.get(request.url.pathname);
    if (location) return { status: 302, headers: { location }, bytes: '' };
    if (request.url.pathname.includes('/info/lfs/')) return serveLfs(this, request);
    if (!forApi) return serveGit(this, request);
    checkAgainstOpenApi(request);
    return paged(answer(this, request), request.url);
  }
}

function apiRequest({ method, headers }, url, bytes) {
  const path = decodeURIComponent(url.pathname).replace(/^\/api(\/v3)?(\/repos\/acme\/app\b)?/, '');
  const body = bytes.length > 0 ? JSON.parse(bytes) : undefined;
  return { method, headers, url, path, line: `${method} ${path || '/'}`, body };
}

function gitRequest({ method, headers }, url, bytes) {
  return { method, headers, url, bytes, line: url.href.endsWith('git-receive-pack') ? 'git push' : 'git fetch' };
}
