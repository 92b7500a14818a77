import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { releasedText } from '../../src/github/trigger/released-text.js';
import { willing } from '../support/scripted-agent.js';
import { commented, expectEnding, labelled, said, stage } from '../support/staging.js';

const GATE = { gate: 'true' };
const TEMPLATE = '<!-- Be brief. -->\r\n## Summary\r\n\r\n## Risk\r\n\r\n- [x] I tried it\r\n';

/** A second origin on loopback, which records what it is asked. */
async function serveFiles(project) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push([url, headers.authorization]);
    response.writeHead(200, { 'content-type': 'image/png' }).end(Buffer.from([0x89, 0x50, 0xff]));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  project.onClose(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

test.concurrent('the builder gets the comments as they stood, and the attached images', async () => {
  const execute =
    'od -An -tx1 "$(grep -o "/[^\\`]*/image-1.png" <<< "$prompt" | head -n 1)" > "$LOG/image"; touch work';
  const { project, hub } = await stage(willing({ execute }));
  const files = await serveFiles(project);
  hub.attachments.set('/user-attachments/assets/a-1', `${files.url}/signed`);
  const [before, asked, after] = ['01', '02', '03'].map((day) => `2026-01-${day}T00:00:00Z`);
  const say = (login, text, created_at = before, updated_at = created_at) =>
    Object.assign(hub.comment(7, login, text), { created_at, updated_at });
  say('reporter', `It looks like <img src="${hub.url}/user-attachments/assets/a-1">`);
  say('writer', 'The limit is 250.<!-- HIDDEN -->');
  say('stranger', `HIDDEN ![](${hub.url}/user-attachments/assets/b-2)`);
  say('reporter', 'HIDDEN, since it was edited.', before, after);
  say('reporter', 'HIDDEN, since it came later.', after);

  const body = `Like ![](${files.url}/elsewhere.png) and ![](${hub.url}/api/v3/repos/acme/app)`;
  const event = labelled({ body: 'Make it fast.', user: { login: 'reporter' }, updated_at: asked });
  say('writer', body);
  const { run } = expectEnding(await hub.job(GATE, event), 'complete');
  expect(project.prompt('execute')).toMatch(
    /It looks like[^]*limit is 250[^]*1 comment by people without write access/,
  );
  expect(project.prompt('execute')).not.toContain('HIDDEN');
  expect([project.lines('image'), files.requests]).toEqual([[' 89 50 ff'], [['/signed', undefined]]]);
  expect(said(hub, /^link$/)[0]).toContain('1 comment by people without write access');

  say('writer', 'One more thought.');
  expect(expectEnding(await hub.job(GATE, event), 'complete').run).toBe(run);
  expect(expectEnding(await hub.job(GATE, commented(hub, '/gantry restart', { on: 7 })), 'complete').run).toBe(
    `${run}-2`,
  );
  expect(project.prompt('execute', 2)).toContain(`${run}-2/_frozen/attachments/image-1.png`);
});

test.concurrent('an issue finds the run that the first release began, until it is edited', async () => {
  const { project, hub } = await stage();
  const body = 'Greet 👩\u200d💻 with `<!-- hello -->`.';
  // This gives the id that the first release gave the issue itself.
  const { run } = expectEnding(await hub.job({ pattern: 'trio' }, labelled({ body: releasedText(body) })), 'complete');
  expect(expectEnding(await hub.job({ pattern: 'trio' }, labelled({ body })), 'complete').run).toBe(run);
  expect([project.sessions().length, said(hub, /^earlier/)]).toEqual([3, []]);

  await hub.job({ pattern: 'trio' }, labelled({ body: `${body} Twice.` }));
  expect(said(hub, /^earlier/)).toEqual([expect.stringContaining('#100 is still open')]);
});

test.concurrent(
  "a model describes the pull request in the repository's template, and again after a revision",
  async () => {
    const decoration = `[ "$GANTRY_PROMPT" = describe ] || exit 1
    cat > "$LOG/describe"; printf '## Risk\\n\\nLow, after %s builds.\\n' "$(grep -c ^execute "$LOG/sessions")"`;
    const execute = 'echo "line $nth" >> work.txt; echo "I assumed $nth."';
    const { project, hub } = await stage(willing({ execute, decoration }), {
      '.github/PULL_REQUEST_TEMPLATE.md': TEMPLATE,
    });
    const inputs = { ...GATE, reviewers: '@writer, nobody\nacme/core', 'pr-labels': 'by agent, search' };
    const { text } = await hub.job(inputs, labelled());
    const [pull] = hub.pulls;
    expect(pull.body).toMatch(/## Risk\n\nLow, after 1 builds\.\n\n- \[ \] I tried it[^]*I assumed 1[^]*2 sessions/);
    expect(pull.body).not.toMatch(/Be brief|mermaid/);
    expect([pull.asked, pull.labels.map(({ name }) => name)]).toEqual([
      ['writer', 'core'],
      ['by agent', 'search'],
    ]);
    expect(text).toContain('would not ask nobody');

    expectEnding(await hub.job(GATE, commented(hub, '/gantry revise Add a line.')), 'complete');
    expect(project.lines('describe').join('\n')).toMatch(/after 1 builds[^]*I assumed 2[^]*\+line 1\n\+line 2/);
    expect(pull.body).toMatch(/Closes #7[^]*after 2 builds[^]*4 sessions.*1 revision/);

    // The first run is shown again, and takes nothing back.
    const before = JSON.stringify([pull.body, pull.asked, hub.statuses]);
    await hub.job(inputs, labelled());
    expect(JSON.stringify([pull.body, pull.asked, hub.statuses])).toBe(before);
    expect(hub.statuses.map(({ context, state }) => `${context} ${state}`)).toEqual([
      'gantry success',
      'gantry success',
    ]);
  },
);

test.concurrent('a token that may not post a status hears nothing of it', async () => {
  const { hub } = await stage();
  hub.settings.denied = ['statuses'];
  const { text } = await hub.job({ pattern: 'trio' }, labelled());
  expect([hub.statuses, hub.pulls[0].draft, text]).toEqual([[], false, expect.not.stringContaining('::warning')]);
});
