import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Hub, TOKEN } from '../../support/hub/hub.js';
import { account } from '../../support/hub/replies.js';
import { packageRoot, Project } from '../../support/project.js';
import { MODEL_KEY } from '../support/model.js';
import { install, tools } from '../support/tools.js';

/** Its tests are red while a file named `broken` exists. */
export const NODE_PROJECT = {
  'package.json': JSON.stringify({ name: 'app', scripts: { test: 'sh test.sh' } }),
  'package-lock.json': JSON.stringify({ name: 'app', lockfileVersion: 3, packages: { '': { name: 'app' } } }),
  'test.sh': '[ ! -e broken ] || { echo "the build is broken"; exit 1; }\n',
  'plan.md': '# Add search\n\nLet people find their notes.\n',
};

export const [, README_WORKFLOW] = /^```yaml\n(name: Gantry[^]*?)^```/m.exec(
  readFileSync(join(packageRoot, 'README.md'), 'utf8'),
);

const UPLOAD_ARTIFACT = `name: Upload
inputs: { name: {}, path: {} }
runs:
  using: composite
  steps:
    - shell: bash
      env: { NAME: '\${{ inputs.name }}', FROM: '\${{ inputs.path }}' }
      run: mkdir -p "$UPLOADS" && cp -R "$FROM" "$UPLOADS/$GITHUB_RUN_ID-$NAME"
`;

/** A repository on the stand-in with the workflows of `gantry init`, and `act` as its runner. */
export class Runner {
  secrets = { GITHUB_TOKEN: TOKEN, ANTHROPIC_API_KEY: MODEL_KEY };
  env = {};

  /** With `scripted`, the configuration names the project's scripted agent. `edit` changes gantry.yml as a user might. */
  static async start({ init = [], files = {}, scripted = true, edit = undefined } = {}) {
    const project = new Project({ ...NODE_PROJECT, ...files });
    const { code, text } = await project.cli('init', ...init);
    if (code !== 0) throw new Error(text);

    const workflow = '.github/workflows/gantry.yml';
    project.commit({
      ...(edit && { [workflow]: edit(readFileSync(join(project.dir, workflow), 'utf8')) }),
      ...(scripted && { '.gantry/config.toml': `agent-command = "${project.agentCommand}"\ndecorate = false\n` }),
    });

    install(project, 'node', 'bwrap');
    rmSync(join(project.bin, 'npm'));
    symlinkSync(join(dirname(tools.node), 'npm'), join(project.bin, 'npm'));
    // The workflows' first step would change this machine.
    project.write({ sudo: `#!/bin/sh\necho "$*" >> '${project.log}/sudo'\n` }, project.bin);
    project.write({ 'upload-artifact/action.yml': UPLOAD_ARTIFACT }, project.root);

    const hub = await Hub.serve(project);
    return Object.assign(new Runner(), { project, hub, action: checkOutAction(join(project.root, 'action')) });
  }

  get uploads() {
    return join(this.project.root, 'uploads');
  }

  dispatch(workflow, inputs, actor = 'writer') {
    return this.run(workflow, 'workflow_dispatch', { inputs }, actor);
  }

  /** Runs the workflows that jobs have dispatched, and those that these dispatch, until there are none. */
  async followDispatches() {
    const results = [];
    for (let next; (next = this.hub.dispatches.shift());) {
      results.push(await this.dispatch(next.workflow.split('/').at(-1), next.inputs, 'github-actions[bot]'));
    }
    return results;
  }

  /** Gives the exit code, the log, and the names of the steps that ran. */
  async run(workflow, event, payload = {}, actor = 'writer') {
    const { project, hub } = this;
    const id = hub.nextId();
    const path = `.github/workflows/${workflow}`;
    const ref = `refs/heads/${hub.base}`;
    const webhook = { ref, repository: hub.repository, sender: account(actor), ...payload };
    project.write({ 'event.json': JSON.stringify(webhook) }, project.root);

    const env = {
      GITHUB_REPOSITORY: 'acme/app',
      GITHUB_SERVER_URL: hub.url,
      GITHUB_API_URL: hub.apiUrl,
      GITHUB_GRAPHQL_URL: hub.graphqlUrl,
      GITHUB_RUN_ID: id,
      GITHUB_WORKFLOW_REF: `acme/app/${path}@${ref}`,
      SHA_REF: hub.resolve(ref),
      UPLOADS: this.uploads,
      npm_config_audit: 'false',
      npm_config_update_notifier: 'false',
      ...this.env,
    };
    const each = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
    const args = [
      ...[event, '--eventpath', join(project.root, 'event.json'), '--workflows', path, '--actor', actor],
      ...['--platform', 'ubuntu-latest=-self-hosted', '--container-daemon-socket', '-', '--action-offline-mode'],
      ...['--no-cache-server', '--cache-server-addr', '127.0.0.1', '--artifact-server-addr', '127.0.0.1'],
      ...each('--local-repository', {
        'OWNER/gantry@main': this.action,
        'OWNER/gantry@v1': this.action,
        'actions/upload-artifact@v7': join(project.root, 'upload-artifact'),
      }),
      ...each('--secret', this.secrets),
      ...each('--env', env),
    ];

    hub.workflowRuns.set(id, { id, run_attempt: 1, status: 'in_progress', path });
    const { code, text } = await project.spawn(tools.act, args, { env: { ACT_DISABLE_VERSION_CHECK: '1' } }).done;
    hub.workflowRuns.get(id).status = 'completed';
    return { id, code, text, steps: [...text.matchAll(/⭐ Run Main (.*)/g)].map(([, name]) => name) };
  }
}

/** What a runner downloads for `uses:`: the tracked files with the current bundle, and no `node_modules`. */
export function checkOutAction(directory) {
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: packageRoot, encoding: 'utf8' }).split('\0');
  const tops = new Set(['dist', ...tracked.map((path) => path.split('/')[0])]);
  for (const top of tops) {
    if (top && existsSync(join(packageRoot, top)))
      cpSync(join(packageRoot, top), join(directory, top), { recursive: true });
  }
  return directory;
}

/** Shows the log when a workflow did not end as it should. */
export function ending(expectedCode, result) {
  if (result.code !== expectedCode) throw new Error(`act exited with ${result.code}\n${result.text.slice(-6000)}`);
  return result;
}
