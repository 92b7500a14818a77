import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { cliPath, Project } from '../support/project.js';
import { willing } from '../support/scripted-agent.js';

const KEY_LINES = ['sk-ant-first-line-0a1b2c3d', 'second-line-4e5f6a7b8c9d'];
const SECRETS = {
  ANTHROPIC_API_KEY: KEY_LINES.join('\n'),
  GITHUB_TOKEN: 'ghs_0123456789abcdefghij',
  DEPLOY_TOKEN: 'deploy/9z8y+7x6w5v4u3t2s1r0',
};

const LEAK = `#!/usr/bin/env bash
env | tee "$LOG/$1.env"
printf 'base64: %s\\n' "$(printf %s "$DEPLOY_TOKEN" | base64)"
printf 'hex: %s\\n' "$(printf %s "$DEPLOY_TOKEN" | od -An -tx1 | tr -d ' \\n')" >&2
printf 'split: %s' "\${DEPLOY_TOKEN:0:9}"; sleep 0.1; echo "\${DEPLOY_TOKEN:9}"
`;

function filesUnder(directory) {
  const paths = readdirSync(directory, { recursive: true }).map((name) => join(directory, name));
  return paths.filter((path) => statSync(path).isFile());
}

test('an agent and a gate that print their environment leak nothing', async () => {
  const project = new Project({ 'plan.md': '# Greet\n', leak: LEAK });
  Object.assign(project.env, SECRETS, { LOG: project.log, COPY_OF_TOKEN: SECRETS.GITHUB_TOKEN });
  project.agent(
    willing({
      execute: './leak agent; echo hello > hello.txt; touch broken; echo "$DEPLOY_TOKEN" > notes.txt',
      'prompt:troubleshoot': 'rm broken',
      'prompt:review': 'say review_verdict complete; say review_note "I used $ANTHROPIC_API_KEY"',
      decoration: 'cat >> "$LOG/decoration.prompt"; echo "Use $DEPLOY_TOKEN"',
    }),
  );

  const run = await project.run(0, '--pattern', 'task', 'plan.md', '--gate', './leak gate; [ ! -e broken ]');

  const [agentSaw, gateSaw] = ['agent.env', 'gate.env'].map((name) => project.lines(name).join('\n'));
  expect(agentSaw).toContain(SECRETS.ANTHROPIC_API_KEY);
  expect(gateSaw).not.toContain('ANTHROPIC_API_KEY');
  expect(agentSaw + gateSaw).not.toContain(SECRETS.GITHUB_TOKEN);
  expect(project.files('main')).toEqual(['hello.txt', 'leak', 'plan.md']);

  const files = [
    // The agent's own files stay on this disk as it wrote them. All that is made from them must be clean.
    ...filesUnder(project.orchestration(run.run)).filter(
      (path) => !/review-note\.md$|left-out\/.*notes\.txt$/.test(path),
    ),
    ...filesUnder(project.log).filter((path) => path.endsWith('.prompt')),
  ];
  const records = Object.entries({
    ...Object.fromEntries(files.map((path) => [path, readFileSync(path, 'utf8')])),
    'the terminal': JSON.stringify(run),
    'the commits and the state ref': project.git('log', '--patch', '--text', '--all'),
  });
  const holding = (text) => records.filter(([, content]) => content.includes(text)).map(([name]) => name);
  const token = Buffer.from(SECRETS.DEPLOY_TOKEN);
  for (const form of [...KEY_LINES, SECRETS.DEPLOY_TOKEN, token.toString('base64'), token.toString('hex')]) {
    expect([form, holding(form)]).toEqual([form, []]);
  }
  for (const masked of ['base64: ***', 'hex: ***', 'split: ***', 'I used ***']) expect(holding(masked)).not.toEqual([]);
});

test('an agent and a gate that each print a gigabyte fit in a small heap', async () => {
  const lines = `yes '${'output '.repeat(30)}' | head -c 1000000000; echo; echo the agent is done`;
  const oneLine = `[ ! -e hello.txt ] || dd if=/dev/zero bs=1000000 count=1000 2>/dev/null; echo; echo the gate is done`;
  const project = new Project({ 'plan.md': '# Greet\n' });
  project.agent(willing({ execute: `echo hello > hello.txt; ${lines}` }));
  const args = ['--pattern', 'task', 'plan.md', '--gate', oneLine, '--agent-command', project.agentCommand, '--json'];

  const { code, stdout, stderr } = await project.spawn(process.execPath, ['--max-old-space-size=96', cliPath, ...args])
    .done;

  expect({ code, stderr: stderr.slice(-2000) }).toMatchObject({ code: 0 });
  const { run } = JSON.parse(stdout);
  const limitOf = (path) => (path.includes('/transcripts/') ? 64_000_000 : 3_000_000);
  expect(filesUnder(project.orchestration(run)).filter((path) => statSync(path).size > limitOf(path))).toEqual([]);
  expect(stderr.length).toBeLessThan(3_000_000);
  const excerpts = project.ledger(run).map(({ excerpt }) => excerpt ?? '');
  for (const end of ['the agent is done', 'the gate is done']) {
    expect(excerpts.some((excerpt) => excerpt.length > 100 && excerpt.endsWith(end))).toBe(true);
  }
});
