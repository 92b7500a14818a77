import { NOT_FOUND, ok } from './replies.js';

export const CI_ROUTES = {
  'GET /actions/workflows/:workflow/runs': {
    needs: ['actions'],
    run(hub, { workflow, query }) {
      const fits = ({ path, head_sha }) => path.endsWith(`/${workflow}`) && head_sha === query.get('head_sha');
      return { list: [...hub.workflowRuns.values()].filter(fits).reverse(), under: 'workflow_runs' };
    },
  },
  'GET /actions/jobs/:id/logs': {
    needs: ['actions'],
    run: (hub, { id }) =>
      hub.logs.has(Number(id)) ? { status: 302, headers: { location: `${hub.url}/blobs/${id}` } } : NOT_FOUND,
  },
  'GET /check-runs/:id/annotations': {
    needs: ['checks'],
    run: (hub, { id }) => ({ list: hub.checks.find((check) => check.id === Number(id)).annotations ?? [] }),
  },
  'GET /branches/*name': {
    run: (hub, { name }) =>
      ok(hub.resolve(`refs/heads/${name}`) && { protected: hub.protectedBranches.includes(name) }),
  },
};

/** A run of the repository's own CI on the tip of a branch, with one job. */
export class CiRun {
  constructor(hub, branch, event = 'pull_request') {
    const id = hub.nextId();
    this.hub = hub;
    this.run = {
      id,
      run_attempt: 1,
      name: 'CI',
      path: '.github/workflows/ci.yml',
      event,
      status: 'in_progress',
      conclusion: null,
      head_branch: branch,
      head_sha: hub.resolve(`refs/heads/${branch}`),
      head_repository: hub.repository,
      html_url: `${hub.url}/acme/app/actions/runs/${id}`,
    };
    hub.workflowRuns.set(id, this.run);
  }

  /** As on GitHub, the job's check has no output: the cause is in its log. Gives the options of the job that hears of it. */
  end(conclusion, { printed = '', annotations = [], name = 'lint' } = {}) {
    const { hub, run } = this;
    const id = hub.nextId();
    Object.assign(run, { status: 'completed', conclusion });
    hub.checks.push({
      id,
      name,
      head_sha: run.head_sha,
      conclusion,
      annotations,
      app: { slug: 'github-actions' },
      html_url: `${run.html_url}/job/${id}`,
      output: { title: null, summary: null, text: null },
    });
    const log = [
      ...['##[group]Run npm ci', 'npm ci', '##[endgroup]', 'added 312 packages'],
      ...['##[group]Run npm run lint', '\u001b[36;1mnpm run lint\u001b[0m', '##[endgroup]', printed],
      ...['##[error]Process completed with exit code 1.', 'Post job cleanup.', 'Cleaning up orphan processes'],
    ];
    hub.logs.set(id, `\uFEFF${log.join('\n').replace(/^/gm, `${new Date().toISOString()} `)}`);
    return { event: 'workflow_run', actor: 'github-actions[bot]', payload: { action: 'completed', workflow_run: run } };
  }
}
