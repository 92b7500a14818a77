import { expect, test } from '@jest/globals';
import { CiRun } from '../../support/hub/ci.js';
import { reviewed } from '../../support/hub/reviews.js';
import { willing } from '../../support/scripted-agent.js';
import { commented, labelled, said } from '../../support/staging.js';
import { ending, Runner } from './runner.js';

const BUILDER = `case $nth in
1) printf 'export const search = (notes, text) => notes.filter((note) => note.includes(text))\\n' > search.js
   echo 'I added \`search\`, which filters notes by their text. I assumed that case matters.' ;;
2) printf 'export const search = (notes, text) => notes.filter((note) => note.toLowerCase().includes(text.toLowerCase()))\\n' > search.js
   printf 'Search now ignores case.\\n\\nThread 1: The index is stale while a note is being saved, so I kept the filter.\\n' ;;
3) sed -i 's/$/;/' search.js
   echo 'The linter wants a semicolon at the end of search.js, so I added it.' ;;
esac`;

test("a pull request's whole life: label, review, answer, red CI, repair, moved base, update", async () => {
  const runner = await Runner.start();
  const { project, hub } = runner;
  project.agent(willing({ 'prompt:execute': BUILDER }));
  const play = async ({ event, payload, actor }) => {
    const result = ending(0, await runner.run('gantry.yml', event, payload, actor));
    for (const next of await runner.followDispatches()) ending(0, next);
    return result;
  };

  await play(labelled({ body: 'Let people find their notes by text.' }));
  const [pull] = hub.pulls;
  const branch = pull.head.ref;
  expect([pull.draft, pull.body]).toEqual([false, expect.stringContaining('I assumed that case matters')]);

  expect((await play(reviewed(hub, 'Nice.', {}, { state: 'COMMENTED' }))).steps).toEqual([]);
  await play(reviewed(hub, 'Case should not matter.', { 'search.js': 'Why not use the index?' }));
  expect(hub.reviewComments.map(({ body }) => body)).toEqual([
    'Why not use the index?',
    expect.stringMatching(new RegExp(`index is stale[^]*${hub.resolve(branch)}`)),
  ]);

  await play(new CiRun(hub, branch).end('failure', { printed: 'search.js:1:111 Missing semicolon (semi)' }));
  expect(project.prompt('execute', 3)).toContain('Missing semicolon');
  expect(project.prompt('execute', 3)).not.toContain('Why not use the index?');
  expect((await play(new CiRun(hub, branch).end('success'))).steps).toEqual([]);

  hub.pushAs('main', { 'news.txt': 'Moved on.\n' });
  await play(commented(hub, '/gantry update'));
  expect([hub.git('merge-base', 'main', branch), project.sessions().length]).toEqual([hub.resolve('main'), 6]);
  expect(hub.git('show', `${branch}:search.js`)).toMatch(/toLowerCase.*;$/);
  expect([hub.pulls.length, pull.draft, said(hub, /^answer/).length]).toEqual([1, false, 3]);
  expect(hub.checks.at(-1)).toMatchObject({ name: 'gantry', conclusion: 'success', head_sha: hub.resolve(branch) });
  expect(pull.body).toContain('6 sessions');
});
