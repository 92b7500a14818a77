import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { packageRoot } from '../project.js';
import { account } from './replies.js';
import { TOKEN } from './tokens.js';

const RUNNER_FILES = ['GITHUB_OUTPUT', 'GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_STATE', 'GITHUB_STEP_SUMMARY'];

/** One job of a workflow run. Its steps share a workspace, and each sees what the earlier ones exported. */
export class Job {
  /** What the steps so far have written to `GITHUB_ENV`. */
  env = {};
  #path = [];
  #steps = 0;

  /** The workspace is empty unless `prepare` fills it, as a first step, or `leftOver`, as an earlier job. A `runId` that was used before makes this another job of that run. */
  constructor(
    hub,
    {
      event = 'workflow_dispatch',
      payload = {},
      actor = 'writer',
      workflow = 'gantry.yml',
      name = 'gantry',
      runId = hub.nextId(),
      attempt = 1,
      actionRoot = packageRoot,
      prepare = () => {},
      leftOver = () => {},
      env = {},
    },
  ) {
    const root = mkdtempSync(join(hub.project.root, 'job-'));
    Object.assign(this, { hub, runId, actionRoot, workspace: join(root, 'workspace'), temp: join(root, 'temp') });
    for (const directory of [this.workspace, this.temp]) mkdirSync(directory);
    leftOver(this.workspace);
    this.#stepFiles();
    prepare(this.workspace);

    const path = `.github/workflows/${workflow}`;
    hub.workflowRuns.set(runId, { id: runId, run_attempt: attempt, status: 'in_progress', path });
    hub.tokens.revive();

    const webhook = { repository: hub.repository, sender: account(actor), ...payload };
    writeFileSync(
      join(root, 'event.json'),
      JSON.stringify(event === 'schedule' ? { schedule: '17 3 * * *' } : webhook),
    );
    this.defaults = {
      CI: 'true',
      GITHUB_ACTIONS: 'true',
      RUNNER_OS: 'Linux',
      RUNNER_TEMP: this.temp,
      GITHUB_WORKSPACE: this.workspace,
      GITHUB_SERVER_URL: hub.url,
      GITHUB_API_URL: hub.apiUrl,
      GITHUB_GRAPHQL_URL: hub.graphqlUrl,
      GITHUB_REPOSITORY: 'acme/app',
      GITHUB_REPOSITORY_OWNER: 'acme',
      GITHUB_ACTOR: actor,
      GITHUB_TRIGGERING_ACTOR: actor,
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: join(root, 'event.json'),
      GITHUB_REF: `refs/heads/${hub.base}`,
      GITHUB_REF_NAME: hub.base,
      GITHUB_REF_TYPE: 'branch',
      GITHUB_SHA: hub.resolve(`refs/heads/${hub.base}`),
      GITHUB_RUN_ID: String(runId),
      GITHUB_RUN_NUMBER: String(runId),
      GITHUB_RUN_ATTEMPT: String(attempt),
      GITHUB_JOB: name,
      GITHUB_WORKFLOW: 'Gantry',
      GITHUB_WORKFLOW_REF: `acme/app/${path}@refs/heads/${hub.base}`,
      ...env,
    };
  }

  /** A `uses:` step, with the scripted agent and no sandbox unless the inputs say otherwise. */
  startAction(inputs, env = {}) {
    const manifest = parse(readFileSync(join(this.actionRoot, 'action.yml'), 'utf8'));
    const defaults = Object.entries(manifest.inputs).map(([name, input]) => [
      name,
      String(input.default ?? '').replace('${{ github.token }}', TOKEN),
    ]);
    const given = { 'agent-command': this.hub.project.agentCommand, sandbox: 'off', ...inputs };
    const variables = [...defaults, ...Object.entries(given)].map(([name, value]) => [
      `INPUT_${name.toUpperCase()}`,
      value,
    ]);
    return this.#start(process.execPath, [join(this.actionRoot, manifest.runs.main)], {
      ACTIONS_RUNTIME_TOKEN: 'runtime-token-of-the-stand-in',
      ...Object.fromEntries(variables),
      ...env,
    });
  }

  action(inputs, env = {}) {
    return this.startAction(inputs, env).done;
  }

  /** A `run:` step. Given a file, as on a runner, bash stays the parent of the last command and passes no signal on. */
  startRun(script, env = {}) {
    const file = join(this.temp, `${this.#steps}.sh`);
    writeFileSync(file, script);
    return this.#start('bash', ['-e', file], env);
  }

  run(script, env = {}) {
    return this.startRun(script, env).done;
  }

  end() {
    this.hub.workflowRuns.get(this.runId).status = 'completed';
  }

  #stepFiles() {
    const directory = join(this.temp, '_runner_file_commands');
    const step = ++this.#steps;
    const files = Object.fromEntries(RUNNER_FILES.map((name) => [name, join(directory, `${name}_${step}`)]));
    mkdirSync(directory, { recursive: true });
    for (const file of Object.values(files)) writeFileSync(file, '');
    return files;
  }

  #start(command, args, env) {
    const files = this.#stepFiles();
    const PATH = [...this.#path, this.defaults.PATH ?? this.hub.project.env.PATH].join(':');
    const started = this.hub.project.spawn(command, args, {
      cwd: this.workspace,
      env: { ...this.defaults, ...this.env, ...files, PATH, ...env },
    });
    const done = started.done.then((result) => {
      const read = (name) => readFileSync(files[name], 'utf8');
      const exported = assignments(read('GITHUB_ENV'));
      Object.assign(this.env, exported);
      this.#path.unshift(...read('GITHUB_PATH').split('\n').filter(Boolean).reverse());
      return { ...result, outputs: assignments(read('GITHUB_OUTPUT')), exported, summary: read('GITHUB_STEP_SUMMARY') };
    });
    return { ...started, done };
  }
}

/** Reads `name=value` lines, and `name<<DELIMITER` blocks. */
function assignments(text) {
  const found = text.matchAll(/^(?<name>[\w-]+)(?:=(?<line>.*)|<<(?<end>.+)\n(?<block>[^]*?)\n\k<end>)$/gm);
  return Object.fromEntries([...found].map(({ groups }) => [groups.name, groups.line ?? groups.block]));
}
