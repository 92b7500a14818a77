import { account, created, invalid, NOT_FOUND } from './replies.js';

export const REVIEW_ROUTES = {
  'GET /pulls/:number/reviews': {
    run: (hub, { number }) => ({ list: hub.reviews.filter(({ pull }) => pull === Number(number)) }),
  },
  'GET /pulls/:number/comments': {
    run: (hub, { number }) => ({ list: hub.reviewComments.filter(({ pull }) => pull === Number(number)) }),
  },
  'POST /pulls/:number/comments/:id/replies': {
    needs: ['pull-requests'],
    run(hub, { id, body, caller }) {
      const first = hub.reviewComments.find((comment) => comment.id === Number(id));
      if (!first) return NOT_FOUND;
      if (first.in_reply_to_id) return invalid('Replies to replies are not supported');
      return created(addToThread(hub, first, caller.login, body.body));
    },
  },
};

export function addToThread(hub, first, login, body) {
  hub.reviewComments.push({ ...first, id: hub.nextId(), in_reply_to_id: first.id, user: account(login), body });
  return hub.reviewComments.at(-1);
}

/** A review of the last pull request. `inline` begins a thread on each path. Gives the options of the job that hears of it. */
export function reviewed(hub, body, inline = {}, { actor = 'writer', state = 'CHANGES_REQUESTED' } = {}) {
  const pull = hub.pulls.at(-1);
  const shared = { pull: pull.number, user: account(actor) };
  const review = { ...shared, id: hub.nextId(), state, body };
  hub.reviews.push(review);
  for (const [path, text] of Object.entries(inline)) {
    const diff_hunk = `@@ -0,0 +1 @@\n+${hub.git('show', `${pull.head.ref}:${path}`).split('\n')[0]}`;
    hub.reviewComments.push({ ...shared, id: hub.nextId(), path, line: 1, diff_hunk, body: text });
  }
  // A webhook spells the state in small letters, and its job runs on the merge ref.
  const payload = { action: 'submitted', review: { ...review, state: state.toLowerCase() }, pull_request: pull };
  return { event: 'pull_request_review', actor, payload, env: { GITHUB_REF: `refs/pull/${pull.number}/merge` } };
}
