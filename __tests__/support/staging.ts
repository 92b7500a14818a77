import { Hub } from './hub/hub.js';
import { Project } from './project.js';

/** Three sessions and a gate: the least that has a middle for things to happen in. */
export const TRIO = pattern(
  'trio',
  `${['one', 'two', 'three'].map((name) => agentStep('trio', name)).join('')}
[[patterns.trio.steps]]
name = "judge"
type = "gate"
command = "test ! -e broken"
`,
);

/** The inputs that run it. */
export const TRIO_RUN = { plan: 'plan.md', pattern: 'trio', decorate: 'false' };

/** Each session writes a file named for its step. */
export const WRITE = 'echo done > "$GANTRY_STEP.txt"';

/** A session that says it has begun, in `$LOG/begun`, and continues once the test releases it. */
export const HELD = `touch "$LOG/begun"; await_file released; ${WRITE}`;

/** Job options with which each boundary is pushed and published at once. */
export const EAGER = { env: { GANTRY_PUSH_INTERVAL: '0.01s' } };

export function pattern(name, steps) {
  return `[header]
pattern_language_compatibility = "3"
entry = "${name}"
description = "For a test."

[[patterns.${name}.parameters]]
name = "plan_source"
kind = "path"
declared_plan_source = true
${steps}`;
}

export function agentStep(owner, name) {
  return `\n[[patterns.${owner}.steps]]\nname = "${name}"\ntype = "agent"\nprompt = "execute"\n`;
}

/** A project with a plan and the trio pattern, and a stand-in for GitHub that holds it. */
export async function stage(behaviours = {}, files = {}) {
  const project = new Project({ 'plan.md': '# Build it\n', '.gantry/patterns/trio.toml': TRIO, ...files });

  project.agent({ ...behaviours, '*': behaviours['*'] ?? WRITE });
  return { project, hub: await Hub.serve(project) };
}

export function release(project) {
  project.write({ released: '' }, project.log);
}

/** Job options for a label on issue 7. */
export function labelled({ label = 'gantry', actor = 'writer', ...changes } = {}) {
  const issue = { number: 7, title: 'Add search', body: 'Make it fast.', state: 'open', ...changes };
  return { event: 'issues', actor, payload: { action: 'labeled', label: { name: label }, issue } };
}

/** Job options for a new comment. */
export function commented(hub, body, { on = hub.pulls.at(-1).number, actor = 'writer' } = {}) {
  const issue = { number: on, ...(hub.pull(on) && { pull_request: {} }) };
  const payload = { action: 'created', comment: hub.comment(on, actor, body), issue };
  return { event: 'issue_comment', actor, payload };
}

/** Runs the job that Gantry's last dispatch asked for. */
export function continuation(hub, inputs = {}, options = {}) {
  return hub.job({ ...inputs, ...hub.dispatches.at(-1).inputs }, { actor: 'github-actions[bot]', ...options });
}

/** Gantry's own comments, without their markers. */
export function said(hub, slot = /./) {
  const marked = hub.comments.map(({ body }) => /^<!-- gantry run=\S+ slot=(\S+) -->\n([^]*)/.exec(body));
  return marked.filter((found) => found && slot.test(found[1])).map((found) => found[2]);
}

export function branches(hub) {
  return hub.git('for-each-ref', '--format=%(refname:short)', 'refs/heads/gantry').split('\n').filter(Boolean);
}

export function changedFiles(hub, branch) {
  return hub.git('diff', '--name-only', '-z', `${hub.base}...${branch}`).split('\0').filter(Boolean);
}

/** The ledger as the server has it. */
export function pushedLedger(hub, run) {
  const lines = hub.git('show', `refs/gantry/${run}/state:ledger.jsonl`).split('\n');
  return lines.map((line) => JSON.parse(line));
}

export async function until(holds) {
  while (!holds()) await new Promise((resolve) => setTimeout(resolve, 50));
}

/** What a step did, with its log when that is not what the test expects. */
export function expectEnding({ code, outputs, text }, status, expectedCode = 0) {
  if (outputs.status === status && code === expectedCode) return outputs;
  throw new Error(`The step ended ${outputs.status} with code ${code}, not ${status} with ${expectedCode}:\n${text}`);
}
