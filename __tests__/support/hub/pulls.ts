import { created, forbidden, invalid, NOT_FOUND, ok } from './replies.js';

const FIRST_NUMBER = 100;
const LONGEST_TITLE = 256;

export const PULL_ROUTES = {
  'GET /pulls': { run: list },
  'POST /pulls': { needs: ['pull-requests'], run: open },
  'GET /pulls/:number': { run: (hub, { number }) => ok(current(hub, hub.pull(number))) },
  'PATCH /pulls/:number': { needs: ['pull-requests'], run: edit },
  'POST /pulls/:number/requested_reviewers': { needs: ['pull-requests'], run: requestReview },
  'POST /issues/:number/labels': {
    needs: ['issues', 'pull-requests'],
    run: (hub, { number, body }) => ok((hub.pull(number).labels = body.labels.map((name) => ({ name })))),
  },
  'POST /graphql': { run: graphql },
};

function list(hub, { query }) {
  const fits = (pull) =>
    [null, `acme:${pull.head.ref}`].includes(query.get('head')) &&
    [null, pull.base.ref].includes(query.get('base')) &&
    ['all', pull.state].includes(query.get('state') ?? 'open');
  return {
    list: hub.pulls
      .filter(fits)
      .map((pull) => current(hub, pull))
      .reverse(),
  };
}

function open(hub, { body, caller }) {
  const ref = body.head.replace(/^acme:/, '');
  if (caller.isJob && !hub.settings.pullRequests) {
    return forbidden('GitHub Actions is not permitted to create or approve pull requests.');
  }
  if (!hub.resolve(`refs/heads/${ref}`)) return invalid('head is invalid');
  if (!hub.resolve(`refs/heads/${body.base}`)) return invalid('base is invalid');
  if ([...body.title].length > LONGEST_TITLE) return invalid('title is too long');
  if (hub.git('rev-list', '--count', `refs/heads/${body.base}..refs/heads/${ref}`) === '0') {
    return invalid(`No commits between ${body.base} and ${ref}`);
  }
  if (hub.pulls.some((pull) => pull.head.ref === ref && pull.state === 'open')) {
    return invalid(`A pull request already exists for acme:${ref}.`);
  }
  if (body.draft && !hub.settings.drafts) return invalid('Draft pull requests are not supported in this repository.');

  return created(addPull(hub, ref, { ...body, login: caller.login }));
}

export function addPull(
  hub,
  ref,
  { base = hub.base, title = 'A change', body = '', draft = false, login = 'writer' } = {},
) {
  const number = FIRST_NUMBER + hub.pulls.length;
  hub.pulls.push({
    number,
    node_id: `PR_${number}`,
    html_url: `${hub.url}/acme/app/pull/${number}`,
    state: 'open',
    draft: draft === true,
    merged: false,
    merged_at: null,
    title,
    body,
    user: { login },
    head: { ref, repo: hub.repository },
    base: { ref: base, repo: hub.repository },
  });
  return current(hub, hub.pulls.at(-1));
}

function edit(hub, { number, body }) {
  const pull = hub.pull(number);
  if (!pull) return NOT_FOUND;
  for (const field of ['title', 'body', 'state']) pull[field] = body[field] ?? pull[field];
  return ok(current(hub, pull));
}

function requestReview(hub, { number, body: { reviewers = [], team_reviewers: teams = [] } }) {
  if (reviewers.some((login) => !hub.permissions[login])) {
    return invalid('Reviews may only be requested from collaborators.');
  }
  const pull = hub.pull(number);
  pull.asked = [...(pull.asked ?? []), ...reviewers, ...teams];
  return created(pull);
}

/** An open pull request follows its branch. */
function current(hub, pull) {
  if (pull?.state === 'open') pull.head.sha = hub.resolve(`refs/heads/${pull.head.ref}`);
  return pull;
}

/** Knows each query by a word in it. As on GitHub, an error comes with the status 200. */
function graphql(hub, { body: { query, variables = {} }, caller }) {
  const failure = (message) => ok({ errors: [{ message }] });
  if (/\bviewer\b/.test(query)) return ok({ data: { viewer: { login: caller.login } } });
  if (query.includes('reviewThreads')) {
    const nodes = hub.reviewComments
      .filter(({ pull, in_reply_to_id }) => pull === variables.pull && !in_reply_to_id)
      .map(({ id, resolved = false }) => ({ isResolved: resolved, comments: { nodes: [{ databaseId: id }] } }));
    return ok({
      data: { repository: { pullRequest: { reviewThreads: { pageInfo: { hasNextPage: false }, nodes } } } },
    });
  }

  const [mutation] = /markPullRequestReadyForReview|convertPullRequestToDraft/.exec(query) ?? [];
  if (!mutation) return failure('The stand-in does not serve this query.');
  const pull = hub.pulls.find(({ node_id }) => Object.values(variables).includes(node_id));
  if (!pull) return failure('Could not resolve to a node with the global id');
  if (!caller.may('pull-requests') || !caller.may('contents')) return failure('Resource not accessible by integration');

  const draft = mutation === 'convertPullRequestToDraft';
  if (draft && !hub.settings.drafts) return failure('Draft pull requests are not supported in this repository.');
  pull.draft = draft;
  return ok({ data: { [mutation]: { pullRequest: { isDraft: draft } } } });
}
