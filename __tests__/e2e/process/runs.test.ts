import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageRoot, Project } from '../../support/project.js';
import { willing } from '../../support/scripted-agent.js';
import { install } from '../support/tools.js';

const TOKEN = 'ghs_0123456789abcdefghij';

/** Notes in `$LOG/reach` what it could write to, without changing anything, and whether its parent's token shows. */
const PROBE = `#!/usr/bin/env bash
orchestration=\${GANTRY_ORCHESTRATION:-$orchestration}
reach() { echo "$WHO $1" >> "$LOG/reach"; }
[ -w . ] && reach worktree
[ -w "$LOG/../repo/.git/config" ] && reach git
[ -w "$orchestration/ledger.jsonl" ] && reach ledger
[ -w "$GANTRY_CODE" ] && reach code
grep -qs '^GITHUB_TOKEN=ghs_' -z "/proc/$(cat "$LOG/pid")/environ" && reach environment
exit 0
`;

test.each([
  ['off', ['worktree', 'git', 'ledger', 'code', 'environment']],
  ['required', ['worktree']],
])('with the sandbox %s, agents and gates reach %j', async (sandbox, reached) => {
  const project = new Project({ 'plan.md': '# Greet\n', probe: PROBE });
  install(project, 'bwrap');
  project.agent(willing({ execute: 'WHO=agent ./probe; echo hello > hello.txt' }));
  // A copy in the temporary folder, which is writable unless the sandbox guards it.
  const copy = join(project.root, 'gantry');
  for (const part of ['dist', 'patterns', 'prompts', 'package.json']) {
    cpSync(join(packageRoot, part), join(copy, part), { recursive: true });
  }
  const cli = join(copy, 'dist/cli/index.js');
  const options = ['--gate', 'WHO=gate ./probe', '--agent-command', project.agentCommand, '--sandbox', sandbox];

  const { child, done } = project.spawn(process.execPath, [cli, '--pattern', 'task', 'plan.md', ...options], {
    env: { GITHUB_TOKEN: TOKEN, GANTRY_CODE: cli, LOG: project.log },
  });
  project.write({ pid: String(child.pid) }, project.log);

  expect(await done).toMatchObject({ code: 0 });
  const expected = ['agent', 'gate'].flatMap((who) => reached.map((what) => `${who} ${what}`));
  expect(new Set(project.lines('reach'))).toEqual(new Set(expected));
});

test('a required sandbox is refused without a working bubblewrap, before any session', async () => {
  const project = new Project({ 'plan.md': '# Greet\n' });
  project.write({ bwrap: '#!/bin/sh\nexit 1\n' }, project.bin);

  const { stderr } = await project.run(2, 'plan.md', '--gate', 'true', '--sandbox', 'required');

  expect(stderr).toContain('The sandbox is required');
  expect(project.sessions()).toEqual([]);
  expect(project.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('a gate reaches a service in another sandbox, which ends with the run', async () => {
  const project = new Project({
    'server.js': `const server = require('http').createServer((_, response) => response.end('served'));
server.listen(0, '127.0.0.1', () => require('fs').writeFileSync(process.env.LOG + '/port', '' + server.address().port));`,
    'client.js': `fetch('http://127.0.0.1:' + require('fs').readFileSync(process.env.LOG + '/port'))
  .then((response) => response.text())
  .then((text) => process.exit(text === 'served' ? 0 : 1));`,
    'serve.toml': `[header]
pattern_language_compatibility = "3"
entry = "serve"

[[patterns.serve.steps]]
name = "server"
type = "service"
run = "node server.js"
ready = 'test -s "$LOG/port"'

[[patterns.serve.steps]]
name = "visit"
type = "gate"
command = "node client.js"
`,
  });
  install(project, 'bwrap');
  project.env.LOG = project.log;

  expect(await project.run(0, '--pattern', 'serve.toml', '--sandbox', 'required')).toMatchObject({
    status: 'complete',
  });
  expect((await project.spawn('node', ['client.js']).done).text).toContain('ECONNREFUSED');
});
