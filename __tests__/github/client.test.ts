import { expect, test } from '@jest/globals';
import { connect } from '../../src/github/client.js';
import { appTokens, fixedToken } from '../../src/github/credentials.js';
import { TOKEN } from '../support/hub/hub.js';
import { stage } from '../support/staging.js';

async function connected() {
  const { hub } = await stage();
  const { octokit, repo } = connect(hub.address, fixedToken(TOKEN));
  return {
    hub,
    octokit,
    repo,
    comment: () => octokit.rest.issues.createComment({ ...repo, issue_number: 7, body: 'Hi' }),
  };
}

test.concurrent('a read is tried again, and a write that may have happened is not', async () => {
  const { hub, octokit, repo, comment } = await connected();
  hub.faults.loseReply(/GET/);
  hub.faults.loseReply(/POST/);
  expect((await octokit.rest.repos.get(repo)).data.name).toBe('app');
  await expect(comment()).rejects.toMatchObject({ status: 500 });
  expect(hub.comments).toHaveLength(1);
});

test.concurrent('a short rate limit is waited out, and a long one is not', async () => {
  const { hub, comment } = await connected();
  hub.faults.rateLimit(/POST/);
  await comment();
  hub.faults.rateLimit(/POST/, { seconds: 3600 });
  await expect(comment()).rejects.toMatchObject({ status: 403 });
  expect([hub.comments.length, hub.requests.length]).toEqual([1, 3]);
});

test.concurrent('comments are three seconds apart on a server that meters them', async () => {
  const { hub, comment } = await connected();
  hub.settings.metered = true;
  const began = Date.now();
  for (let time = 0; time < 2; time++) await comment();
  expect(Date.now() - began).toBeGreaterThan(2900);
});

test.concurrent('the token goes to no other server, wherever a link points', async () => {
  const [{ octokit }, { hub: other }] = await Promise.all([connected(), stage()]);
  await expect(octokit.request(`POST ${other.apiUrl}/graphql`)).rejects.toThrow("not this GitHub server's API");
  expect(other.requests).toEqual([]);
});

test.concurrent('an App that cannot sign in is told which input to fix', async () => {
  const { hub } = await stage();
  const signIn = (changes) => appTokens(hub.address, { ...hub.app, ...changes }, () => {});
  await expect(signIn({ privateKey: 'not a key' })).rejects.toThrow('`app-private-key` is not a private key');
  await expect(signIn({ id: '1' })).rejects.toThrow('as the key of App 1');
  hub.faults.fail(/installation$/, { status: 404 });
  await expect(signIn({})).rejects.toThrow('is not installed on acme/app');
});
