import { parse } from 'yaml';
import { CI_ROUTES } from './ci.js';
import { PULL_ROUTES } from './pulls.js';
import { created, forbidden, invalid, NOT_FOUND, ok } from './replies.js';
import { REVIEW_ROUTES } from './reviews.js';

const LONGEST_TEXT_BYTES = 65_535;

/** By method and path, where `:name` is one segment and `*name` several. `needs` lists permissions, any of which will do. */
const ROUTES = {
  ...PULL_ROUTES,
  ...REVIEW_ROUTES,
  ...CI_ROUTES,

  'GET /': { run: (hub) => ok(hub.repository) },
  'GET /user': {
    run: (hub, { caller }) => (caller.login.endsWith('[bot]') ? forbidden() : ok({ login: caller.login })),
  },
  'GET /collaborators/:login/permission': {
    run: (hub, { login }) =>
      login.endsWith('[bot]') ? NOT_FOUND : ok({ permission: hub.permissions[login] ?? 'none' }),
  },

  'GET /app': { forApp: true, run: (hub) => ok({ id: Number(hub.app.id), slug: hub.app.slug }) },
  'GET /installation': {
    forApp: true,
    run: (hub) => ok({ id: 1, app_slug: hub.app.slug, permissions: hub.app.permissions }),
  },
  'POST /app/installations/:id/access_tokens': { forApp: true, run: (hub) => created(hub.tokens.mint()) },

  'GET /issues/:number/comments': {
    run: (hub, { number }) => ({ list: hub.comments.filter(({ issue }) => issue === Number(number)) }),
  },
  'POST /issues/:number/comments': {
    run(hub, { number, body, caller }) {
      if (!caller.may(hub.pull(number) ? 'pull-requests' : 'issues')) return forbidden();
      return created(hub.comment(Number(number), caller.login, body.body));
    },
  },
  'PATCH /issues/comments/:id': {
    needs: ['issues', 'pull-requests'],
    run(hub, { id, body }) {
      const comment = hub.comments.find((each) => each.id === Number(id));
      return ok(comment && Object.assign(comment, { body: body.body }));
    },
  },
  'POST /issues/comments/:id/reactions': {
    needs: ['issues', 'pull-requests'],
    run: (hub, { id, body }) => react(hub, { comment: Number(id), content: body.content }),
  },
  'POST /issues/:number/reactions': {
    needs: ['issues', 'pull-requests'],
    run: (hub, { number, body }) => react(hub, { issue: Number(number), content: body.content }),
  },

  'POST /check-runs': {
    needs: ['checks'],
    run(hub, { body }) {
      if (!hub.resolve(body.head_sha)) return invalid(`No commit found for SHA: ${body.head_sha}`);
      hub.checks.push({ id: hub.nextId(), ...body });
      return created(hub.checks.at(-1));
    },
  },
  'GET /commits/*ref/check-runs': { needs: ['checks'], run: listChecks },
  'POST /statuses/:sha': {
    needs: ['statuses'],
    run(hub, { sha, body }) {
      if (body.description?.length > 140) return invalid('description is too long (maximum is 140 characters)');
      hub.statuses.unshift({ sha, ...body });
      return created(hub.statuses[0]);
    },
  },
  'GET /commits/:sha/statuses': {
    needs: ['statuses'],
    run: (hub, { sha }) => ({ list: hub.statuses.filter((status) => status.sha === sha) }),
  },

  'GET /actions/runs/:id': { needs: ['actions'], run: (hub, { id }) => ok(hub.workflowRuns.get(Number(id))) },
  'GET /actions/runs/:id/attempts/:attempt': {
    needs: ['actions'],
    run(hub, { id, attempt }) {
      const run = hub.workflowRuns.get(Number(id));
      const earlier = run && Number(attempt) < run.run_attempt;
      return ok(earlier ? { ...run, run_attempt: Number(attempt), status: 'completed' } : run);
    },
  },
  'POST /actions/workflows/*workflow/dispatches': { needs: ['actions'], run: dispatch },
};

const MATCHERS = Object.entries(ROUTES).map(([template, route]) => {
  const source = template.replace(/:(\w+)/g, '(?<$1>[^/]+)').replace(/\*(\w+)/g, '(?<$1>.+)');
  return { pattern: new RegExp(`^${source}$`), ...route };
});

export function answer(hub, { line, url, body = {}, caller }) {
  const route = MATCHERS.find(({ pattern }) => pattern.test(line));
  if (!route) return NOT_FOUND;
  if (Boolean(route.forApp) !== Boolean(caller.isApp)) return { status: 401, body: { message: 'Bad credentials' } };
  if (route.needs && !route.needs.some(caller.may)) return forbidden();

  const texts = [body.body, body.output?.summary, body.output?.text];
  if (texts.some((text) => Buffer.byteLength(text ?? '') > LONGEST_TEXT_BYTES)) return invalid('Body is too long');
  return route.run(hub, { ...route.pattern.exec(line).groups, query: url.searchParams, body, caller });
}

function react(hub, reaction) {
  if (hub.reactions.some((each) => JSON.stringify(each) === JSON.stringify(reaction))) return ok(reaction);
  hub.reactions.push(reaction);
  return created({ id: hub.nextId(), content: reaction.content });
}

function listChecks(hub, { ref, query }) {
  const commit = hub.resolve(ref);
  if (!commit) return invalid(`No commit found for SHA: ${ref}`);
  const all = hub.checks.filter(
    ({ head_sha, name }) => head_sha === commit && name === (query.get('check_name') ?? name),
  );
  const latest = [...new Map(all.map((check) => [check.name, check])).values()];
  return { list: (query.get('filter') === 'all' ? all : latest).toReversed(), under: 'check_runs' };
}

/** Where the repository holds the workflow's file, its trigger and inputs are checked. */
function dispatch(hub, { workflow, body }) {
  if (/^[0-9a-f]{40}$/.test(body.ref) || !hub.resolve(body.ref)) return invalid(`No ref found for: ${body.ref}`);

  const path = `.github/workflows/${workflow.split('/').at(-1)}`;
  if (hub.git('ls-tree', body.ref, path)) {
    const triggers = parse(hub.git('show', `${body.ref}:${path}`)).on;
    if (triggers.workflow_dispatch === undefined) return invalid("Workflow does not have 'workflow_dispatch' trigger");
    const unexpected = Object.keys(body.inputs ?? {}).filter((name) => !triggers.workflow_dispatch?.inputs?.[name]);
    if (unexpected.length > 0) return invalid(`Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  }
  hub.dispatches.push({ workflow, ...body });
  return { status: 204 };
}
